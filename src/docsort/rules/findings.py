"""Works out which types the rules alone allow, from a document's measured values.

The published fusions choose among the described types, and cannot say "none of these". So a type is filed
only if it also matches: the document has all that the type must have.
"""

import math
from collections.abc import Iterable, Mapping

from docsort.evidence import Base
from docsort.names import listed
from docsort.rules.characteristics import PageCount, PageSize
from docsort.rules.file import RuleFile

PRESENT = 0.5
MIN_MATCH_VALUE = 0.6  # What a type matches on must be more than a mention, which has a value of 0.5.
CLEAR_LEAD = 0.3
RELIABILITY = (
    0.99  # In one measurement. Short of 1, so that evidence which contradicts it can still be weighed.
)


class Findings:
    """The characteristics that a document has, the types that it matches, and the fusion's decision."""

    def __init__(self, rules: RuleFile, base: Base, values: Mapping[str, float]) -> None:
        self._rules, self.values, self.types = rules, values, list(rules.has)
        self.present = frozenset(name for name in used_characteristics(rules) if values[name] >= PRESENT)
        self.matched = self._matching()
        owned = frozenset[str]().union(*map(self.shown, self.matched))
        # People list a page size for one type and not for the next. That must not undo the next one's logo.
        unrelated = {
            name for name in self.present - owned if self.identifying(owned) and not self.identifying([name])
        }
        self.present -= unrelated
        settings = rules.fusion, rules.decision, rules.thresholds
        self.published = base.decide(values, *settings)
        self.ruling = (
            base.decide({**values, **dict.fromkeys(unrelated, 0.0)}, *settings)
            if unrelated
            else self.published
        )
        self.refused = self.ruling.type is None and not self.ruling.tied

    def _matching(self) -> list[str]:
        """Return the types that match. Each gives way to one with more, or much clearer, characteristics."""
        whole = {type: self.shown(type) for type in self.types if not self.missing(type)}
        clarity = {type: self._clarity(type) for type in whole}
        clear = [type for type in whole if clarity[type] >= MIN_MATCH_VALUE]
        widest = [type for type in clear if not any(whole[type] < whole[other] for other in clear)]
        best = max((clarity[type] for type in widest), default=0)
        return [type for type in widest if clarity[type] >= best - CLEAR_LEAD]

    def _clarity(self, type: str) -> float:
        """Return the value of a type's faintest required telling characteristic, or else of its clearest."""
        needed = [self.values[name] for name in self._rules.has[type] if self.identifying([name])]
        return min(needed, default=max((self.values[name] for name in self.shown(type)), default=0))

    @property
    def choice(self) -> str | None:
        """The one type that matches, unless the fusion refuses or the rest of the page points elsewhere."""
        if len(self.matched) != 1 or self.refused:
            return None
        [type] = self.matched
        return type if self.ruling.type == type or self.present == self.shown(type) else None

    @property
    def printed(self) -> bool:
        """Whether anything was found in ink. A page that counts as blank may bear a small barcode or logo."""
        return any(
            not isinstance(self._rules.characteristics[name], PageSize | PageCount) for name in self.present
        )

    def shown(self, type: str) -> frozenset[str]:
        """Return the characteristics of a type that the document has."""
        return self.present.intersection([*self._rules.has.get(type, ()), *self._rules.may.get(type, ())])

    def missing(self, type: str) -> list[str]:
        """Return the characteristics that a type must have and the document lacks."""
        return [name for name in self._rules.has.get(type, ()) if name not in self.present]

    def identifying(self, names: Iterable[str]) -> bool:
        """Return whether any of these characteristics is telling."""
        return any(self._rules.characteristics[name].identifies for name in names)

    def against(self, type: str) -> float:
        """Return the weight against a type, from what the document lacks and what is not the type's."""
        absent = sum(_weight(1 - self.values[name]) for name in self.missing(type))
        return absent + self.weight(self.present - self.shown(type))

    def weight(self, present: Iterable[str]) -> float:
        """Return the total weight of evidence of these characteristics."""
        return math.fsum(_weight(self.values[name]) for name in present)

    def effect(self, name: str) -> str:
        """Return a phrase that says which types a characteristic speaks for or against."""
        must = [type for type in self.types if name in self._rules.has[type]]
        owners = [type for type in self.types if type in must or name in self._rules.may[type]]
        if not owners:
            return "no type has it"
        if self.values[name] >= PRESENT:
            return f"for {listed(owners)}"
        return f"against {listed(must)}" if must else "none"


def used_characteristics(rules: RuleFile) -> list[str]:
    """Return the names of the characteristics that some type lists. A model measures no others."""
    named = {name for own in (*rules.has.values(), *rules.may.values()) for name in own}
    return [name for name in rules.characteristics if name in named]


def _weight(support: float) -> float:
    return -math.log1p(-RELIABILITY * support)
