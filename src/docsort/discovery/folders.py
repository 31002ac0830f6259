"""Writing the groups as folders that `learn` takes as they are."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docsort import disk
from docsort.discovery.found import Discovery, Group
from docsort.errors import DocumentError, UsageError
from docsort.methods.grouping.naming import folded
from docsort.model.filings import SHEETS, TRAYS, mark_unsorted
from docsort.names import folder_name, type_of_folder
from docsort.reading.files import find_files
from docsort.results import Result, Status
from docsort.sorter import jobs as work
from docsort.workflows.filing import Filer
from docsort.workflows.transfer import steps


def check_places(into: Path | None, sheets: Path | None, model: Path | None) -> None:
    """Before the reading, which may take hours."""
    for place in filter(None, [into, sheets]):
        nearest = next(each for each in (place, *place.absolute().parents) if os.path.lexists(each))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise UsageError(f"{nearest}: is not a folder that can be written to. Name another place.")
        if model and steps(place, model) is not None:
            raise UsageError(f"{place}: is in the model's folder. Name another place.")
    if into and sheets and _top(sheets, into)[:1] not in ("", "_"):
        raise UsageError(f"{sheets}: `learn` would take the sheets for examples. Use {into / SHEETS}.")


def entries(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []


class Output:
    """The folder to write into, as it was before this run. `known` are a model's types."""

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
        """A group that most of a folder belongs to takes its name, so that a later run adds to the folder.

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
        """Copies, but what waits in one of this folder's own trays moves out to its group."""
        filer = Filer(self.folder, {*self._types, *(group.name for group in found.groups if not group.loner)})
        failures, kept = list(found.failures), []
        if any(not result.type for _, result in _results(found)):
            mark_unsorted(self.folder)
        for path, result in _results(found):
            if not result.type and _top(path.parent, self.folder) in TRAYS.values():
                continue  # Its tray still says why it waits.
            try:
                destination = filer.file(path, result)
            except DocumentError as error:
                if result.status is not Status.ERROR:
                    failures.append(replace(work.failure(error), path=str(path)))
                continue
            if destination.parent != filer.folder_for(result):
                kept.append(destination)
        homes = {group: filer.folder_for(_result(group)) for group in found.groups}
        groups = tuple(
            replace(group, folder=home) if home.is_dir() else group for group, home in homes.items()
        )
        return replace(found, groups=groups, failures=tuple(failures), kept=tuple(kept))


def _results(found: Discovery) -> Iterator[tuple[Path, Result]]:
    yield from ((path, _result(group)) for group in found.groups for path in group.paths)
    yield from ((path, work.BLANK) for path in found.blank)
    yield from ((Path(str(result.path)), result) for result in found.failures)


def _result(group: Group) -> Result:
    if group.loner:
        return Result(status=Status.UNKNOWN, reason="")
    return Result(status=Status.ACCEPTED, type=group.name, reason="")


def _top(path: Path, folder: Path) -> str:
    """The first step from the folder down to the path, if it lies there."""
    return (steps(path, folder) or [""])[0]
