"""A model folder's rule file, read again whenever it changes. Without one, nothing of rules is imported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from docsort.sorter.sources import Input, as_input
from docsort.store import Example

if TYPE_CHECKING:
    from docsort.rules.file import RuleFile
    from docsort.sorter.referee import Referee


class Rulebook:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._rules: RuleFile | None = None
        self.edition: object = None  # Differs after a change to the file, or to a logo or code that it names.

    @property
    def types(self) -> list[str]:
        return sorted(self._rules.has) if self._rules else []

    def refresh(self) -> None:
        own = _state(self._path)
        if (own, self._named()) != self.edition:
            rules = None
            if os.path.lexists(self._path):  # A broken link is a mistake to report.
                from docsort.rules.file import read_rules

                rules = read_rules(self._path)
            self._rules = rules
            self.edition = own, self._named()

    def referee(self, examples: Iterable[Example], ocr: str) -> Referee | None:
        if not (self._rules and self._rules.has):
            return None
        from docsort.sorter.referee import Referee

        by_type: dict[str, list[Input]] = {}
        for example in examples:
            by_type.setdefault(example.type, []).append(as_input(example.path))
        return Referee(self._rules, by_type, ocr)

    def _named(self) -> list[object]:
        return [_state(path) for path in self._rules.files] if self._rules else []


def _state(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
