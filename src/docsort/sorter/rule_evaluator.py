"""A model's rules at work, on the document in hand and, where they must, on the examples."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from docsort.errors import DocumentError, RuleError
from docsort.evidence import Base
from docsort.methods import Opinion
from docsort.reading.sources import Input
from docsort.results import Evidence, Explanation, Measurement
from docsort.rules.characteristics import Python
from docsort.rules.deciding import CLEAR_LEAD, PRESENT, Findings, used
from docsort.rules.file import RuleFile
from docsort.rules.joining import join
from docsort.rules.permission import with_permission
from docsort.rules.subject import Subject
from docsort.rules.weighing import Weighing
from docsort.sorter.jobs import opened

EXAMPLES = 5  # Of a type, that are measured to learn whether it shares another's characteristics.


class RuleEvaluator:
    subject = Subject  # So that a worker imports it only with a model that has rules.

    def __init__(self, rules: RuleFile, examples: Mapping[str, Sequence[Input]], ocr: str) -> None:
        spellings = {type.casefold(): type for type in examples}
        for type in rules.has.keys() - examples.keys():
            if taught := spellings.get(type.casefold()):
                raise RuleError(
                    f"{rules.path}: types.{type}: the model spells it otherwise. Did you mean {taught!r}?"
                )
        self._rules, self._base, self._ocr = rules.prepared(used(rules)), Base(rules.has, rules.may), ocr
        self._examples = {type: own[:EXAMPLES] for type, own in examples.items()}
        self._seen: dict[tuple[Input, str], float] = {}

    def __getstate__(self) -> dict[str, object]:
        """Return the state to send to a worker, or raise RuleError if the rules' code is not allowed.

        Only workers measure, so this stops all work that would run the code, and no other use of the model.
        """
        return vars(self) | {"_rules": with_permission(self._rules, used(self._rules))}

    @property
    def programs(self) -> list[Path]:
        """The user's Python files, which run where they lie. Logos are loaded already."""
        needed = (self._rules.characteristics[name] for name in used(self._rules))
        return [each.file for each in needed if isinstance(each, Python) and each.file]

    def joined(self, subject: Subject, opinion: Opinion, found: Explanation | None) -> Explanation:
        """The answer of both sources. Given the method's explanation, it adds the rules' part."""
        measured = {
            name: subject.measure(name, self._rules.characteristics[name]) for name in used(self._rules)
        }
        findings = Findings(self._rules, self._base, {name: each.value for name, each in measured.items()})
        both = Weighing(findings, opinion, self._examples.keys(), partial(self._shows, findings.values))
        result = join(both)
        if found is None:
            return Explanation(result)
        types: Iterable[str | None] = [*(each.type for each in result.candidates), None]
        weights = (Evidence("rules", type, round(0.0 - both.against[type], 2)) for type in types)
        values = (
            Measurement(name, each.value, each.note, findings.effect(name)) for name, each in measured.items()
        )
        return replace(found, result=result, evidence=(*found.evidence, *weights), rules=tuple(values))

    def _shows(self, values: Mapping[str, float], type: str, names: frozenset[str]) -> bool:
        """Whether one of the type's examples has all these, about as clearly as the document."""
        least = {name: max(values[name] - CLEAR_LEAD, PRESENT) for name in names}
        return any(self._has(example, least) for example in self._examples.get(type, ()))

    def _has(self, example: Input, least: Mapping[str, float]) -> bool:
        if new := [name for name in least if (example, name) not in self._seen]:
            self._seen |= {(example, name): 0.0 for name in new}
            # An example that was forgotten meanwhile is not the fault of the document in hand.
            with suppress(DocumentError), opened(example, self._ocr) as document:
                subject = Subject(document)
                for name in new:
                    self._seen[example, name] = subject.measure(name, self._rules.characteristics[name]).value
        return all(self._seen[example, name] >= value for name, value in least.items())
