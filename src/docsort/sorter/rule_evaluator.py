"""Applies a model's rules to documents, and where necessary to the model's examples."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from docsort.errors import DocumentError, RuleError
from docsort.evidence import Base
from docsort.methods import Opinion
from docsort.reading.document import opened
from docsort.reading.sources import Input
from docsort.results import Evidence, Explanation, Measurement
from docsort.rules.characteristics import Python
from docsort.rules.combining import CombinedEvidence
from docsort.rules.document import DocumentMeasurer
from docsort.rules.file import RuleFile
from docsort.rules.findings import CLEAR_LEAD, PRESENT, Findings, used_characteristics
from docsort.rules.joining import join
from docsort.rules.permission import with_permission

EXAMPLES_MEASURED = 5  # Of each type, to learn whether it shares another type's characteristics.


class RuleEvaluator:
    """Measures a model's rules on a document, and joins them with the method's opinion."""

    subject = DocumentMeasurer  # So that a worker imports it only with a model that has rules.

    def __init__(self, rules: RuleFile, examples: Mapping[str, Sequence[Input]], ocr: str) -> None:
        spellings = {type.casefold(): type for type in examples}
        for type in rules.has.keys() - examples.keys():
            if taught := spellings.get(type.casefold()):
                raise RuleError(
                    f"{rules.path}: types.{type}: the model spells it otherwise. Did you mean {taught!r}?"
                )
        self._rules = rules.prepared(used_characteristics(rules))
        self._base, self._ocr = Base(rules.has, rules.may), ocr
        self._examples = {type: own[:EXAMPLES_MEASURED] for type, own in examples.items()}
        self._seen: dict[tuple[Input, str], float] = {}

    def __getstate__(self) -> dict[str, object]:
        """Return the state to send to a worker, or raise RuleError if the rules' code is not allowed.

        Only workers measure, so this stops all work that would run the code, and no other use of the model.
        """
        return vars(self) | {"_rules": with_permission(self._rules, used_characteristics(self._rules))}

    @property
    def programs(self) -> list[Path]:
        """The paths of the Python files that the rules name. Unlike logos, they are not sent to workers."""
        needed = (self._rules.characteristics[name] for name in used_characteristics(self._rules))
        return [each.file for each in needed if isinstance(each, Python) and each.file]

    def joined(self, subject: DocumentMeasurer, opinion: Opinion, found: Explanation | None) -> Explanation:
        """Return the answer of the examples and the rules. Given an explanation, it adds the rules' part."""
        measured = {
            name: subject.measure(name, self._rules.characteristics[name])
            for name in used_characteristics(self._rules)
        }
        findings = Findings(self._rules, self._base, {name: each.value for name, each in measured.items()})
        evidence = CombinedEvidence(
            findings, opinion, self._examples.keys(), partial(self._shows, findings.values)
        )
        result = join(evidence)
        if found is None:
            return Explanation(result)
        types: Iterable[str | None] = [*(each.type for each in result.candidates), None]
        weights = (Evidence("rules", type, round(0.0 - evidence.against[type], 2)) for type in types)
        values = (
            Measurement(name, each.value, each.note, findings.effect(name)) for name, each in measured.items()
        )
        return replace(found, result=result, evidence=(*found.evidence, *weights), rules=tuple(values))

    def _shows(self, values: Mapping[str, float], type: str, names: frozenset[str]) -> bool:
        """Return whether an example of a type has all these, about as clearly as the document."""
        least = {name: max(values[name] - CLEAR_LEAD, PRESENT) for name in names}
        return any(self._has(example, least) for example in self._examples.get(type, ()))

    def _has(self, example: Input, least: Mapping[str, float]) -> bool:
        if new := [name for name in least if (example, name) not in self._seen]:
            self._seen |= {(example, name): 0.0 for name in new}
            # An example that was forgotten meanwhile is not the fault of the document in hand.
            with suppress(DocumentError), opened(example, self._ocr) as document:
                subject = DocumentMeasurer(document)
                for name in new:
                    self._seen[example, name] = subject.measure(name, self._rules.characteristics[name]).value
        return all(self._seen[example, name] >= value for name, value in least.items())
