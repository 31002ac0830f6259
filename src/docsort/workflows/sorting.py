"""Classifying files and filing each one."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from docsort.errors import DocumentError, UsageError
from docsort.model.cuts import Cuts
from docsort.model.filings import ORIGINALS
from docsort.model.memory import note_output
from docsort.names import folder_name
from docsort.reading.files import find_files
from docsort.results import Result, Status
from docsort.sorter.jobs import failure, identity
from docsort.sorter.sorter import Sorter
from docsort.workflows.filing import Filer
from docsort.workflows.history import History
from docsort.workflows.transfer import real

StrPath = str | os.PathLike[str]

DOUBTFUL_CUT = "It may have been cut in the wrong place. Check that with `docsort serve`."


@dataclass(frozen=True)
class Filed:
    result: Result
    destination: Path | None  # None if the file had to stay where it was.


def files_to_sort(sorter: Sorter, paths: StrPath | Iterable[StrPath], into: Path) -> list[Path]:
    """Leaves out the model and what has been filed, even where the output lies among the input."""
    named = list(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))
    history = History(into, sorter.folder, _types(sorter))
    with closing(history.record):
        filed = (into / name for name in {*history.folders, ORIGINALS})
        files = find_files(named, [sorter.folder, into, *filed])
        if not any(real(path) == real(into) for path in named):
            return list(files)
        asked = {history.top(path) for path in named}
        return [
            file for file in files if history.top(file.parent) in asked or not history.placed_by_hand(file)
        ]


def sort_files(
    sorter: Sorter,
    paths: StrPath | Iterable[StrPath],
    into: StrPath,
    *,
    move: bool = False,
    dry_run: bool = False,
) -> list[Filed]:
    """Copy or move each file to its type's folder under `into`, or to one of the underscore folders."""
    return list(file_each(sorter, files_to_sort(sorter, paths, Path(into)), Path(into), move, dry_run))


def file_each(sorter: Sorter, files: list[Path], into: Path, move: bool, dry_run: bool) -> Iterator[Filed]:
    if files or into.exists():
        with filing(sorter, files, into, move, dry_run) as file:
            held = _doubtful_parts(into)
            for source, result in zip(files, sorter.classify_many(files), strict=True):
                if held and result.type and real(source) in held and held[real(source)] == identity(source):
                    result = replace(result, status=Status.REVIEW, type=None, reason=DOUBTFUL_CUT)
                    yield Filed(result, source)
                else:
                    yield file(source, result)


def _doubtful_parts(into: Path) -> dict[Path, str]:
    """With their ids. However clear its type, each may hold another document's pages."""
    with closing(Cuts(into)) as cuts:
        pieces = (piece for cut in cuts.doubted() for piece in cut.pieces)
        return {real(path): piece.id for piece in pieces if (path := cuts.waiting(piece))}


@contextmanager
def filing(
    sorter: Sorter, files: list[Path], into: Path, move: bool = False, dry_run: bool = False
) -> Iterator[Callable[[Path, Result], Filed]]:
    """One run, which takes its input from these files."""
    if into.exists() and not into.is_dir():
        raise UsageError(f"{into}: is a file. Name a folder to sort into.")
    history = History(into, sorter.folder, types := _types(sorter))
    with closing(history.record):
        history.record.check()
        history.begin(files, dry_run)
        if not dry_run:
            note_output(sorter.folder, into)
        filer = Filer(into, types, move, dry_run, history)

        def file(source: Path, result: Result) -> Filed:
            try:
                destination = filer.file(source, result)
            except DocumentError as error:
                unfiled = replace(failure(error), path=result.path, pages=result.pages)
                return Filed(result if result.status is Status.ERROR else unfiled, None)
            # What was filed before may have been looked over since, and is no fair sample.
            if filer.placed:
                sorter.audit.offer(destination, result)
            return _noting_earlier_filing(result, destination, into)

        yield file


def _types(sorter: Sorter) -> set[str]:
    return {*sorter.types(), *sorter.described_types()}


def _noting_earlier_filing(result: Result, destination: Path, into: Path) -> Filed:
    """A person may have put it where it is, so it stays there. But the difference must show."""
    folder = destination.relative_to(into).parts[0]
    if result.type and folder != folder_name(result.type):
        result = replace(result, reason=f"It matches {result.type}, but was filed under {folder} before.")
    return Filed(result, destination)
