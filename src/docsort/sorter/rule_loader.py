"""Loads a model's rule file whenever it changes. Without that file, `docsort.rules` is not imported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from docsort.model import Example
from docsort.reading.sources import Input, as_input

if TYPE_CHECKING:
    from docsort.rules.file import RuleFile
    from docsort.sorter.rule_evaluator import RuleEvaluator


class RuleLoader:
    """Holds the latest valid version of a model's rule file. It runs none of the user's code."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rules: RuleFile | None = None
        self.edition: object = None  # Differs after a change to the file, its logos, code or permission.

    @property
    def types(self) -> list[str]:
        """The sorted names of the types that the rules describe."""
        return sorted(self._rules.has) if self._rules else []

    def refresh(self) -> None:
        """Read the rule file again if anything has changed. After a RuleError, the earlier rules stay."""
        own = _state(self._path)
        if (own, self._other_states()) != self.edition:
            rules = None
            if os.path.lexists(self._path):  # A broken link is a mistake to report.
                from docsort.rules.file import read_rules

                rules = read_rules(self._path)
            self._rules = rules
            self.edition = own, self._other_states()

    def rule_evaluator(self, examples: Iterable[Example], ocr: str) -> RuleEvaluator | None:
        """Return an evaluator of the rules beside these examples, or None if they describe no type."""
        if not (self._rules and self._rules.has):
            return None
        from docsort.sorter.rule_evaluator import RuleEvaluator

        by_type: dict[str, list[Input]] = {}
        for example in examples:
            by_type.setdefault(example.type, []).append(as_input(example.path))
        return RuleEvaluator(self._rules, by_type, ocr)

    def _other_states(self) -> list[object]:
        if not self._rules:
            return []
        from docsort.rules.permission import permission_files

        return [(path, _state(path)) for path in (*self._rules.files, *permission_files(self._rules))]


def _state(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
