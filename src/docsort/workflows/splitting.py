"""Cutting batches into files, and filing each as `sort` would."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError, FolderError
from docsort.names import family, part_stem
from docsort.reading.files import find_files
from docsort.results import Batch, Cutting, Part, Result, Status
from docsort.sorter.batches import Progress, failed
from docsort.sorter.jobs import identity
from docsort.sorter.sorter import Sorter
from docsort.sorter.sources import as_input
from docsort.sorter.spans import Span
from docsort.store.cuts import Cut, Cuts, Piece
from docsort.store.filings import ORIGINALS, TRAYS
from docsort.workflows.sorting import Filed, StrPath, files_to_sort, filing
from docsort.workflows.transfer import digest_of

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
    id = identity(source)
    key = hashlib.sha256(ascii((id, family(source.name), *vars(cutting).values())).encode()).hexdigest()
    with scratch(into, key) as folder, closing(Cuts(into)) as cuts:
        if earlier := _earlier(cuts, key, source):
            spans = [Span(piece.pages, piece.doubts) for piece in earlier.pieces]
            parts = sorter.batches.judge(as_input(source), spans, {})
            batch, pieces = Batch(str(source), parts, tuple(earlier.dropped)), earlier.pieces
        else:
            batch, pieces = sorter.batches.cut(as_input(source), cutting, progress), []
        # Not if a person has joined its parts into a file of their own.
        if len(batch.documents) == 1 and not batch.dropped and {piece.id for piece in pieces} <= {id}:
            [part] = batch.documents
            if not part.doubts:
                if part.status is not Status.ERROR:
                    cuts.save(Cut(key, source.name, [piece_of(source, part.page_numbers)], []))
                return replace(batch, documents=(_filed(file(source, part), part),))
        known = {tuple(piece.pages): piece for piece in pieces}
        places = {pages: place for pages, piece in known.items() if (place := cuts.place(piece))}
        new = {part.page_numbers: part for part in batch.documents if part.page_numbers not in places}
        try:
            wanted = [(pages, [(source, number) for number in pages]) for pages in new]
            drafts = dict(zip(new, written(sorter, folder, source.name, wanted), strict=True))
            if identity(source) != id:
                raise DocumentError("changed while it was being cut. Split it again once it is complete.")
        except DocumentError as error:
            [part] = failed(str(source), error).documents
            return Batch(str(source), (_filed(file(source, part), part),))
        known |= {pages: piece_of(drafts[pages], pages, part.doubts) for pages, part in new.items()}
        cuts.save(Cut(key, source.name, list(known.values()), list(batch.dropped)))

        def placed(part: Part) -> Part:
            place = places.get(part.page_numbers)
            stays = place and not (part.type and place.parent.name in TRAYS.values())
            return _filed(
                Filed(part, place) if stays else file(place or drafts[part.page_numbers], part), part
            )

        return replace(batch, documents=tuple(map(placed, batch.documents)))


def written(
    sorter: Sorter, folder: Path, name: str, parts: Sequence[tuple[Sequence[int], Sequence[tuple[Path, int]]]]
) -> list[Path]:
    """For each part: its page numbers in the batch of this name, and where those pages now are."""
    return sorter.batches.write(folder, [(part_stem(name, numbers), pages) for numbers, pages in parts])


def piece_of(file: Path, pages: Sequence[int], doubts: Sequence[int] = ()) -> Piece:
    return Piece(list(pages), list(doubts), file.name, digest_of(file), file.stat().st_size)


def _earlier(cuts: Cuts, key: str, source: Path) -> Cut | None:
    """It stands as long as one of its documents is in the folder, wherever a person has moved it."""
    if not (cut := cuts.find(key)) or any(map(cuts.place, cut.pieces)):
        return cut
    sizes, ids = {piece.size for piece in cut.pieces}, {piece.id for piece in cut.pieces}
    files = find_files([cuts.tree], [source, cuts.tree / ORIGINALS])
    return cut if any(disk.size(path) in sizes and identity(path) in ids for path in files) else None


@contextmanager
def scratch(into: Path, key: str) -> Iterator[Path]:
    """It is named after its batch, so that the next try clears away what a kill has left."""
    folder = into / f".docsort-parts-{key[:16]}"
    try:
        folder.mkdir(0o700, exist_ok=True)
        with disk.locked(folder):
            folder.mkdir(0o700, exist_ok=True)  # A racing run may have just finished.
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise FolderError(
            f"{into}: cannot be written ({error.strerror}). Check its permissions and free space."
        ) from error


def _filed(filed: Filed, part: Part) -> Part:
    destination = str(filed.destination) if filed.destination else None
    return replace(replace(part, **vars(filed.result)), destination=destination)
