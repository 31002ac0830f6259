"""Writing the groups as folders that `learn` takes as they are."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docsort import disk
from docsort.archive import transfer
from docsort.archive.documents import SHEETS, TRAYS, folder_for
from docsort.discovery.found import Discovery, Group
from docsort.errors import DocumentError, UsageError
from docsort.methods.grouping.naming import folded
from docsort.names import folder_name, is_variant, type_of_folder
from docsort.reading.files import find_files, plain_files
from docsort.results import Result, Status
from docsort.sorter import jobs as work


def check_places(into: Path | None, sheets: Path | None, model: Path | None) -> None:
    """Refuse places that cannot be written, before the reading takes its hours."""
    for place in filter(None, [into, sheets]):
        nearest = next(each for each in (place, *place.absolute().parents) if os.path.lexists(each))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise UsageError(f"{nearest}: is not a folder that can be written to. Name another place.")
        if model and disk.parts_below(place, model) is not None:
            raise UsageError(f"{place}: is in the model's folder. Name another place.")
    if into and sheets and _top(sheets, into)[:1] not in ("", "_"):
        raise UsageError(f"{sheets}: `learn` would take the sheets for examples. Use {into / SHEETS}.")


def entries(folder: Path) -> list[Path]:
    """Return what a folder holds, if it is there."""
    return sorted(folder.iterdir()) if folder.is_dir() else []


class Output:
    """Writes groups into a folder, beside what it held before. `known` are a model's types."""

    def __init__(self, folder: Path, known: Iterable[str], pile: Iterable[Path]) -> None:
        self.folder, self._known = folder, set(map(folded, known))
        sources = {_top(place, folder) for place in {file.parent for file in pile}}
        # What lies in these counts as filed. With `inbox --into .`, the inbox must not be among them.
        self._types = {
            name: entry
            for entry in entries(folder)
            if entry.is_dir() and folder_name(name := type_of_folder(entry.name)) == entry.name
            if entry.name not in sources
            or folded(name) in self._known
            or (folder / SHEETS / f"{entry.name}.jpg").exists()
        }

    def with_earlier_names(self, groups: Sequence[Group]) -> tuple[Group, ...]:
        """Give a group the name of the folder that is mostly its files, so that a later run adds to that.

        A type that the model knows gets nothing added, so all of the group must be there already.
        """
        shared = [(number, group) for number, group in enumerate(groups) if self._types and not group.loner]
        owners = {work.identity(path): number for number, group in shared for path in group.paths}
        sizes, counts = (
            {disk.size(path) for _, group in shared for path in group.paths},
            Counter(owners.values()),
        )
        names: dict[int, str] = {}
        for name, folder in self._types.items():
            files = list(find_files([folder]))
            ids = [work.identity(file) for file in files if disk.size(file) in sizes]
            for number, count in Counter(owners[id] for id in ids if id in owners).items():
                adds = sum(owners.get(id) == number for id in set(ids)) < counts[number]
                if 2 * count > len(files) and not (adds and folded(name) in self._known):
                    names.setdefault(number, name)
        return tuple(
            replace(group, name=names.get(number, group.name)) for number, group in enumerate(groups)
        )

    def file(self, found: Discovery) -> Discovery:
        """Copy each file to its group's folder. One that waits in this folder's own trays moves there."""
        failures, kept, filed = list(found.failures), [], defaultdict[int | None, list[Path]](list)
        for folder in [*self._types.values(), *(self.folder / tray for tray in TRAYS.values())]:
            for path in plain_files(folder):
                filed[disk.size(path)].append(path)
        for path, result in _results(found):
            home = self.folder / folder_for(result.status, result.type)
            try:
                with transfer.filing_in(home):
                    destination = self._place(path, home, filed[disk.size(path)])
            except DocumentError as error:
                if result.status is not Status.ERROR:
                    failures.append(replace(work.failure(error), path=str(path)))
                continue
            if destination.parent != home and not self._is_in_tray(destination):
                kept.append(destination)
        homes = {
            group: self.folder / folder_for(Status.UNKNOWN, _result(group).type) for group in found.groups
        }
        groups = tuple(
            replace(group, folder=home) if home.is_dir() else group for group, home in homes.items()
        )
        return replace(found, groups=groups, failures=tuple(failures), kept=tuple(kept))

    def _place(self, source: Path, home: Path, same_size: list[Path]) -> Path:
        """Return where a file is once it is filed. It counts as filed if one of `same_size` is its copy."""
        content = disk.content_hash(source)
        copies = (
            each
            for each in same_size
            if is_variant(each.name, source.name) and disk.content_hash(each) == content
        )
        earlier = source if self._is_in_tray(source) else next(copies, None)
        if earlier in same_size:
            same_size.remove(earlier)
        if earlier and not (self._is_in_tray(earlier) and home.name not in TRAYS.values()):
            return earlier
        disk.make_folder(home)
        target = home / transfer.free_name(source.name, lambda name: os.path.lexists(home / name))
        file = earlier or source
        transfer.transfer(file, transfer.checked_version(file, content), target, move=bool(earlier))
        return target

    def _is_in_tray(self, file: Path) -> bool:
        return _top(file.parent, self.folder) in TRAYS.values()


def _results(found: Discovery) -> Iterator[tuple[Path, Result]]:
    yield from ((path, _result(group)) for group in found.groups for path in group.paths)
    yield from ((path, work.BLANK) for path in found.blank)
    yield from ((Path(str(result.path)), result) for result in found.failures)


def _result(group: Group) -> Result:
    if group.loner:
        return Result(status=Status.UNKNOWN, reason="")
    return Result(status=Status.ACCEPTED, type=group.name, reason="")


def _top(path: Path, folder: Path) -> str:
    """Return the first step from the folder down to the path, if it lies there."""
    return (disk.parts_below(path, folder) or [""])[0]
