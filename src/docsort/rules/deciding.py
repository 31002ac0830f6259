"""What the rules alone make of a document's values.

The published fusions choose among the described types, and cannot say "none of these". So a type is filed
only if it also matches: the document has all that the type must have.
"""

import math
from collections.abc import Iterable, Mapping

from docsort.evidence import Base
from docsort.names import listed
from docsort.rules.file import RuleFile

PRESENT = 0.5
CLEAR_LEAD = 0.3  # A form's small print may mention another's title, which then has a value of 0.6.
TRUST = 0.99  # In one measurement. Short of 1, so that evidence which contradicts it can still be weighed.


class Findings:
    def __init__(self, rules: RuleFile, base: Base, values: Mapping[str, float]) -> None:
        self._rules, self._values = rules, values
        self.types = list(rules.has)
        self.ruling = base.decide(values, rules.fusion, rules.decision, rules.thresholds)
        self.refused = self.ruling.type is None and not self.ruling.tied
        self.present = frozenset(name for name in used(rules) if values[name] >= PRESENT)
        whole = {type: shown for type in self.types if (shown := self.shown(type)) and not self.missing(type)}
        # A type gives way to one that has its characteristics and more, and to one whose are much clearer.
        clarity = {
            type: min(values[name] for name in shown)
            for type, shown in whole.items()
            if not any(shown < other for other in whole.values())
        }
        self.matched = [type for type in clarity if clarity[type] > max(clarity.values()) - CLEAR_LEAD]

    @property
    def choice(self) -> str | None:
        """The one type that matches, unless the fusion refuses or the rest of the page points elsewhere."""
        if len(self.matched) != 1 or self.refused:
            return None
        [type] = self.matched
        return type if self.ruling.type == type or self.present == self.shown(type) else None

    def shown(self, type: str) -> frozenset[str]:
        return self.present.intersection([*self._rules.has.get(type, ()), *self._rules.may.get(type, ())])

    def missing(self, type: str) -> list[str]:
        return [name for name in self._rules.has.get(type, ()) if name not in self.present]

    def identifying(self, names: Iterable[str]) -> bool:
        return any(self._rules.characteristics[name].identifies for name in names)

    def against(self, type: str) -> float:
        """The weight of what a described type must have and lacks, and of what is there but not its own."""
        absent = sum(_weight(1 - self._values[name]) for name in self.missing(type))
        return absent + self.weight(self.present - self.shown(type))

    def weight(self, present: Iterable[str]) -> float:
        return math.fsum(_weight(self._values[name]) for name in present)

    def effect(self, name: str) -> str:
        must = [type for type in self.types if name in self._rules.has[type]]
        owners = [type for type in self.types if type in must or name in self._rules.may[type]]
        if not owners:
            return "no type has it"
        if name in self.present:
            return f"for {listed(owners)}"
        return f"against {listed(must)}" if must else "none"


def used(rules: RuleFile) -> list[str]:
    """The characteristics that some type has or may have. No other is measured."""
    named = {name for own in (*rules.has.values(), *rules.may.values()) for name in own}
    return [name for name in rules.characteristics if name in named]


def _weight(support: float) -> float:
    return -math.log1p(-TRUST * support)
