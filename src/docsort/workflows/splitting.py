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
from docsort.store.filings import TRAYS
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
        earlier = cuts.find(key)
        places = [cuts.place(piece) for piece in earlier.pieces] if earlier else []
        if earlier and (any(places) or _strayed(earlier, into, source)):
            spans = [Span(piece.pages, piece.doubts) for piece in earlier.pieces]
            batch = Batch(
                str(source), sorter.batches.judge(as_input(source), spans, {}), tuple(earlier.dropped)
            )
        else:
            batch = sorter.batches.cut(as_input(source), cutting, progress)
            earlier, places = None, [None] * len(batch.documents)
        whole = len(batch.documents) == 1 and not (batch.dropped or batch.documents[0].doubts)
        if whole and (not earlier or earlier.pieces[0].id == id):  # Else, a person has joined its parts.
            [part] = batch.documents
            if part.status is not Status.ERROR:
                piece = Piece(list(part.page_numbers), [], source.name, id, disk.size(source) or 0)
                cuts.save(Cut(key, source.name, [piece], []))
            return replace(batch, documents=(_filed(file(source, part), part),))
        new = [part for part, place in zip(batch.documents, places, strict=True) if not place]
        try:
            wanted = [(part.page_numbers, [(source, number) for number in part.page_numbers]) for part in new]
            drafts = dict(zip(new, written(sorter, folder, source.name, wanted), strict=True))
            if identity(source) != id:
                raise DocumentError("changed while it was being cut. Split it again once it is complete.")
        except DocumentError as error:
            [part] = failed(str(source), error).documents
            return Batch(str(source), (_filed(file(source, part), part),))
        kept = {tuple(piece.pages): piece for piece in earlier.pieces} if earlier else {}
        fresh = {part.page_numbers: piece_of(drafts[part], part.page_numbers, part.doubts) for part in new}
        pieces = [*(kept | fresh).values()]
        cuts.save(Cut(key, source.name, pieces, list(batch.dropped)))
        parts = []
        for part, place in zip(batch.documents, places, strict=True):
            stays = place and not (part.type and place.parent.name in TRAYS.values())
            parts.append(_filed(Filed(part, place) if stays else file(place or drafts[part], part), part))
        return replace(batch, documents=tuple(parts))


def written(
    sorter: Sorter, folder: Path, name: str, parts: Sequence[tuple[Sequence[int], Sequence[tuple[Path, int]]]]
) -> list[Path]:
    """For each part: its page numbers in the batch of this name, and where those pages now are."""
    return sorter.batches.write(folder, [(part_stem(name, numbers), pages) for numbers, pages in parts])


def piece_of(file: Path, pages: Sequence[int], doubts: Sequence[int] = ()) -> Piece:
    return Piece(list(pages), list(doubts), file.name, digest_of(file), file.stat().st_size)


def _strayed(cut: Cut, into: Path, source: Path) -> bool:
    """Whether a person has renamed one of its documents, or moved it within the folder."""
    sizes, ids = {piece.size for piece in cut.pieces}, {piece.id for piece in cut.pieces}
    return any(disk.size(path) in sizes and identity(path) in ids for path in find_files([into], [source]))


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
