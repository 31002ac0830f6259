"""Cutting batches into files, and filing each as `sort` would."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError
from docsort.model.cuts import Cut, Cuts
from docsort.model.filings import ORIGINALS, TRAYS
from docsort.names import family
from docsort.reading.files import find_files
from docsort.reading.sources import as_input
from docsort.results import Batch, Cutting, Part, Progress, Result, Status
from docsort.sorter.jobs import identity
from docsort.sorter.sorter import Sorter
from docsort.splitting.batches import failed
from docsort.splitting.spans import Span
from docsort.workflows.bench import Bench, Numbers, open_bench, piece_of
from docsort.workflows.sorting import Filed, StrPath, files_to_sort, filing
from docsort.workflows.transfer import Version, version_of

File = Callable[[Path, Result], Filed]


def split_files(
    sorter: Sorter,
    paths: StrPath | Iterable[StrPath],
    into: StrPath,
    *,
    drop_blank: bool = False,
    separators: str | Iterable[str] = (),
    only_separators: bool = False,
) -> list[Batch]:
    """Write each document of each file to its folder under `into`. The files themselves stay as they are."""
    files = files_to_sort(sorter, paths, Path(into))
    return list(split_each(sorter, files, Path(into), Cutting.of(drop_blank, separators, only_separators)))


def split_each(
    sorter: Sorter, files: list[Path], into: Path, cutting: Cutting, progress: Progress = lambda *_: None
) -> Iterator[Batch]:
    if files:
        with filing(sorter, files, into) as file:
            for source in files:
                yield cut_into(sorter, source, into, cutting, file, progress)


def cut_into(
    sorter: Sorter,
    source: Path,
    into: Path,
    cutting: Cutting,
    file: File,
    progress: Progress = lambda *_: None,
) -> Batch:
    """A file that is one document, or cannot be read, is itself what is filed."""
    version, id = _version(source), identity(source)
    key = hashlib.sha256(ascii((id, family(source.name), *vars(cutting).values())).encode()).hexdigest()
    with open_bench(sorter, into, key) as bench:
        if cut := _earlier(bench.cuts, key, source):
            spans = [Span(piece.pages, piece.doubts) for piece in cut.pieces]
            batch = Batch(str(source), sorter.batches.judge(as_input(source), spans, {}), tuple(cut.dropped))
        else:
            batch = sorter.batches.cut(as_input(source), cutting, progress, id)
            cut = Cut(key, source.name, [], list(batch.dropped))
        # Not if a person has joined its parts into a file of their own.
        if _is_one(batch) and all(piece.id == id for piece in cut.pieces):
            [part] = batch.documents
            if part.status is not Status.ERROR:
                bench.cuts.save(replace(cut, pieces=[piece_of(source, part.page_numbers, id=id)]))
            return _filed_whole(batch, source, file)
        try:
            files = _recorded(bench, cut, batch, source, version)
        except DocumentError as error:
            return _filed_whole(failed(str(source), error), source, file)

        def placed(part: Part) -> Part:
            path = files[part.page_numbers]
            moves = path.parent == bench.folder or (part.type and path.parent.name in TRAYS.values())
            return _filed(file(path, part) if moves else Filed(part, path), part)

        return replace(batch, documents=tuple(map(placed, batch.documents)))


def _is_one(batch: Batch) -> bool:
    return len(batch.documents) == 1 and not batch.dropped and not batch.documents[0].doubts


def _recorded(
    bench: Bench, cut: Cut, batch: Batch, source: Path, version: Version | None
) -> dict[Numbers, Path]:
    """Each part's file: where it was filed before, or a draft. After a kill, the next run cuts alike."""
    pieces = {tuple(piece.pages): piece for piece in cut.pieces}
    filed = {pages: place for pages, piece in pieces.items() if (place := bench.cuts.place(piece))}
    new = {part.page_numbers: part for part in batch.documents if part.page_numbers not in filed}
    drafts = bench.drafts(source.name, [*new], {page: (source, page) for pages in new for page in pages})
    if _version(source) != version:
        raise DocumentError("changed while it was being cut. Split it again once it is complete.")
    pieces |= {pages: piece_of(drafts[pages], pages, part.doubts) for pages, part in new.items()}
    bench.cuts.save(replace(cut, pieces=[*pieces.values()]))
    return filed | drafts


def _filed_whole(batch: Batch, source: Path, file: File) -> Batch:
    [part] = batch.documents
    return replace(batch, documents=(_filed(file(source, part), part),))


def _earlier(cuts: Cuts, key: str, source: Path) -> Cut | None:
    """It stands as long as one of its documents is in the folder, wherever a person has moved it."""
    if not (cut := cuts.find(key)) or any(map(cuts.place, cut.pieces)):
        return cut
    sizes, ids = {piece.size for piece in cut.pieces}, {piece.id for piece in cut.pieces}
    files = find_files([cuts.tree], [source, cuts.tree / ORIGINALS])
    return cut if any(disk.size(path) in sizes and identity(path) in ids for path in files) else None


def _version(path: Path) -> Version | None:
    with suppress(OSError):
        return version_of(path)
    return None


def _filed(filed: Filed, part: Part) -> Part:
    destination = str(filed.destination) if filed.destination else None
    return replace(replace(part, **vars(filed.result)), destination=destination)
