"""Doubtful cuts. The documents on both sides wait in the trays, but out of the queue, for a person."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from docsort.errors import GoneError, UsageError
from docsort.results import Part, Result
from docsort.sorter.sorter import Sorter
from docsort.sorter.spans import Span
from docsort.store.cuts import Cut, Cuts, Piece
from docsort.workflows.splitting import piece_of, scratch, written
from docsort.workflows.transfer import Version, digest_of, version_of

FILING_SECONDS = 3600  # After which a batch with no doubtful part in a tray is not waited for.
GONE = "Those pages no longer wait. Somebody has cut them, or moved their files."


@dataclass(frozen=True)
class Strip:
    """Documents that follow one another in a batch, with a doubt between each two."""

    cut: Cut
    files: list[tuple[Piece, Path]]

    @property
    def id(self) -> str:
        return f"{self.cut.key[:16]}-{min(self.pages)}-{max(self.pages)}"

    @property
    def pages(self) -> dict[int, tuple[Path, int]]:
        """By its number in the batch, where each is now."""
        return {page: (path, k) for piece, path in self.files for k, page in enumerate(piece.pages, 1)}


class Strips:
    def __init__(self, sorter: Sorter, into: Path, take: Callable[[Path, Result, float], Path]) -> None:
        self._sorter, self._into, self._take = sorter, into, take
        self.waiting: dict[str, Strip] = {}

    def scan(self) -> set[Path]:
        """Returns the files that wait."""
        found = []
        with closing(Cuts(self._into)) as cuts:
            for cut in cuts.doubted():
                found += (own := list(_strips(cuts, cut)))
                if not own:
                    cuts.close_case(cut.key, time.time() - FILING_SECONDS)
        self.waiting = {strip.id: strip for strip in found}
        return {path for strip in found for _, path in strip.files}

    def get(self, id: str) -> Strip:
        if strip := self.waiting.get(id):
            return strip
        raise GoneError(GONE)

    def settle(self, id: str, starts: Collection[int]) -> list[Part]:
        """Cut it before these pages, and file each document. The old files go once the new ones are safe."""
        key = self.get(id).cut.key
        with scratch(self._into, key) as folder, closing(Cuts(self._into)) as cuts:
            cut = cuts.find(key)
            if not (strip := cut and next((each for each in _strips(cuts, cut) if each.id == id), None)):
                raise GoneError(GONE)
            groups, places = _groups(list(strip.pages), starts), strip.pages
            old = {tuple(piece.pages): path for piece, path in strip.files}
            new = [(pages, [places[page] for page in pages]) for pages in groups if pages not in old]
            drafts = iter(written(self._sorter, folder, strip.cut.source, new))
            files = [old.pop(pages) if pages in old else next(drafts) for pages in groups]
            pieces = [*map(piece_of, files, groups)]
            asked, results = time.monotonic(), list(self._sorter.classify_many(files))
            others = [piece for piece in strip.cut.pieces if piece.pages[0] not in places]
            settled, taken = sorted([*others, *pieces], key=lambda piece: piece.pages), dict[Path, Path]()
            with ExitStack() as undo:  # Or after a failure, pages would be both filed and on the strip.
                for file, piece, result in zip(files, pieces, results, strict=True):
                    if file.parent == folder:
                        taken[file] = self._take(file, result, asked)
                        undo.callback(_remove, cuts, piece, taken[file])
                cuts.save(replace(strip.cut, pieces=settled))
                undo.pop_all()
            for piece, path in strip.files:
                if tuple(piece.pages) in old:
                    _remove(cuts, piece, path)
            filed = [
                taken.get(file) or self._take(file, result, asked)
                for file, result in zip(files, results, strict=True)
            ]
        self.scan()
        parts = (
            Span(list(pages)).part(each, strip.cut.source)
            for pages, each in zip(groups, results, strict=True)
        )
        return [replace(part, destination=str(path)) for part, path in zip(parts, filed, strict=True)]


def _remove(cuts: Cuts, piece: Piece, path: Path) -> None:
    path.unlink(missing_ok=True)
    cuts.strike(piece.id, path.parent.name, path.name)


def _strips(cuts: Cuts, cut: Cut) -> Iterator[Strip]:
    files: list[tuple[Piece, Path]] = []
    for piece in cut.pieces:
        path = _waiting(cuts, piece)
        if files and not (path and piece.pages[0] in files[-1][0].doubts):
            yield Strip(cut, files)
            files = []
        if path:
            files.append((piece, path))
    if files:
        yield Strip(cut, files)


def _waiting(cuts: Cuts, piece: Piece) -> Path | None:
    """A file that somebody has edited is theirs, and no longer a part to be cut up."""
    with suppress(OSError):
        if (path := cuts.waiting(piece)) and _digest(path, version_of(path)) == piece.id:
            return path
    return None


@lru_cache(10_000)
def _digest(path: Path, _: Version) -> str:
    return digest_of(path)


def _groups(pages: list[int], starts: Collection[int]) -> list[tuple[int, ...]]:
    if strays := set(starts) - set(pages):
        raise UsageError(f"Page {min(strays)} is not among these. Name pages from {pages[0]} to {pages[-1]}.")
    cuts = [k for k, page in enumerate(pages) if not k or page in starts]
    return [tuple(pages[start:end]) for start, end in pairwise([*cuts, len(pages)])]
