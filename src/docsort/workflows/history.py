"""What one run of `sort` writes into its output folder's record, and what it concludes from it."""

import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from docsort.model import ModelFolder
from docsort.model.filings import TRAYS, UNSORTED, Record, looks_sorted
from docsort.model.memory import Memory, recall
from docsort.names import composed, families, family, folder_name
from docsort.reading.files import find_files, subfolders
from docsort.workflows.transfer import digest_of, real, steps


class History:
    def __init__(self, into: Path, model: Path, types: Iterable[str]) -> None:
        self.record, self._model = Record(into), model
        self._into, self._types = into, set(map(folder_name, types))
        # With the folders of types that were renamed or forgotten since.
        self.folders = {*TRAYS.values(), *self._types, *self.record.folders()}
        self._inboxes = self.record.inboxes() - self.folders

    def begin(self, files: Iterable[Path], dry_run: bool) -> None:
        self._inboxes |= set(filter(None, map(self.top, {file.parent for file in files}))) - self.folders
        if not dry_run:
            if not self.record.exists:
                self.record.begin(self._older())
            self.record.add_inboxes(self._inboxes)
            self.record.add_types(self._types)

    def top(self, folder: Path) -> str | None:
        """The name of the tree's own subfolder that this one is, or lies in."""
        below = steps(folder, self._into)
        return composed(below[0]) if below else None

    def placed_by_hand(self, file: Path) -> bool:
        """Whether this is an earlier filing, in a folder of the tree that a person made for it."""
        if self.record.exists and (top := self.top(file.parent)) and top not in self._inboxes:
            with suppress(OSError):
                filings = self.record.of(digest_of(file)) if file.is_file() else []
                return any(each.folder in self.folders for each in filings)
        return False

    def overruled(self, id: str, place: str, folder: str) -> bool:
        """Whether moving the file from this place to that folder would undo a person's move."""
        homes, seen = {each.folder for each in self.record.of(id)}, self._memory.sightings.get(id, {})
        if seen.get(folder):
            return not seen.get(place)
        trays = set(TRAYS.values())
        undone = folder in homes or (bool(homes) and homes <= trays and place not in trays)
        return undone and place not in homes and not ModelFolder(self._model).find(id)

    def stray(self, source: Path, id: str, taken: set[Path]) -> Path | None:
        """The source's earlier filing, if a person has renamed it or moved it where no twin is looked for."""
        filings = self.record.of(id)
        own = [each for each in filings if family(composed(source.name)) in families(each.name)]
        if all(self._into / each.folder / each.name in taken for each in own):
            return None
        others = {self._into / each.folder / each.name for each in filings if each not in own}
        for path in self._by_size.get(source.stat().st_size, ()):
            with suppress(OSError):
                free = path not in taken and path not in others and not path.samefile(source)
                if free and digest_of(path) == id:
                    return path
        return None

    @cached_property
    def _memory(self) -> Memory:
        return recall(self._model, self.record.token)

    @cached_property
    def _by_size(self) -> dict[int, list[Path]]:
        found = defaultdict(list)
        for path in self._files(each for each in subfolders(self._into) if not each.name.startswith("_")):
            with suppress(OSError):
                if stat.S_ISREG((status := path.lstat()).st_mode):
                    found[status.st_size].append(path)
        return found

    def _older(self) -> Iterator[tuple[str, str, Path]]:
        """What an earlier release may have filed, which must never pass for a person's decision."""
        if (self._into / UNSORTED).exists():
            return
        sorted_before = looks_sorted(self._into)
        for folder in subfolders(self._into):
            if sorted_before or composed(folder.name) in self.folders:
                for path in self._files([folder]):
                    with suppress(OSError):
                        if path.is_file():
                            yield digest_of(path), folder.name, path

    def _files(self, folders: Iterable[Path]) -> Iterator[Path]:
        own = (each for each in folders if composed(each.name) not in self._inboxes)
        return find_files((each for each in own if real(each) != real(self._model)), [self._model])
