"""Doubtful cuts. The documents on both sides wait in the trays, but out of the queue, for a person."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from docsort.errors import GoneError, UsageError
from docsort.model.cuts import Cut, Cuts, Piece
from docsort.results import Part, Result
from docsort.sorter.sorter import Sorter
from docsort.splitting.spans import Span
from docsort.workflows.bench import Bench, Numbers, open_bench, piece_of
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
        with closing(Cuts(into)) as cuts:
            for cut in cuts.doubted():
                if cut.spare:  # A kill has left them.
                    _clear(cuts, cut)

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
        """Cut it before these pages, and file each document."""
        key = self.get(id).cut.key
        with open_bench(self._sorter, self._into, key) as bench:
            cut = bench.cuts.find(key)
            if not (strip := cut and next((s for s in _strips(bench.cuts, cut) if s.id == id), None)):
                raise GoneError(GONE)
            parts = self._refile(bench, strip, _groups(list(strip.pages), starts))
        self.scan()
        return parts

    def _refile(self, bench: Bench, strip: Strip, groups: list[Numbers]) -> list[Part]:
        """The old files may be the pages' only copy, so they go once the new ones are filed and recorded."""
        old = {tuple(piece.pages): path for piece, path in strip.files}
        drafts = bench.drafts(strip.cut.source, [pages for pages in groups if pages not in old], strip.pages)
        files = {pages: drafts.get(pages) or old[pages] for pages in groups}
        pieces = {pages: piece_of(file, pages) for pages, file in files.items()}
        asked = time.monotonic()
        results = dict(zip(groups, self._sorter.classify_many([*files.values()]), strict=True))
        others = [piece for piece in strip.cut.pieces if tuple(piece.pages) not in old]
        settled, filed = sorted([*others, *pieces.values()], key=lambda piece: piece.pages), {}
        spent = [piece for piece, _ in strip.files if tuple(piece.pages) not in files]
        bench.cuts.save(cut := replace(strip.cut, spare=[pieces[pages] for pages in drafts]))
        try:
            for pages, draft in drafts.items():
                filed[pages] = self._take(draft, results[pages], asked)
            bench.cuts.save(done := replace(cut, pieces=settled, spare=spent))
            cut = done
        finally:
            _clear(bench.cuts, cut)
        filed |= {pages: self._take(old[pages], results[pages], asked) for pages in groups if pages in old}
        return [
            replace(Span(list(pages)).part(result, strip.cut.source), destination=str(filed[pages]))
            for pages, result in results.items()
        ]


def _clear(cuts: Cuts, cut: Cut) -> None:
    """Remove each spare file that nobody has edited, if all its pages are in other files."""
    safe = {page for piece in cut.pieces if cuts.place(piece) for page in piece.pages}
    spare = [(piece, path) for piece in cut.spare if safe >= {*piece.pages} and (path := cuts.place(piece))]
    removed = [(piece, path) for piece, path in spare if digest_of(path) == piece.id]
    for _, path in removed:  # First, since that needs no free space.
        path.unlink()
    for piece, path in removed:
        cuts.strike(piece.id, path.parent.name, path.name)
    cuts.save(replace(cut, spare=[]))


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


def _groups(pages: list[int], starts: Collection[int]) -> list[Numbers]:
    if strays := set(starts) - set(pages):
        raise UsageError(f"Page {min(strays)} is not among these. Name pages from {pages[0]} to {pages[-1]}.")
    cuts = [k for k, page in enumerate(pages) if not k or page in starts]
    return [tuple(pages[start:end]) for start, end in pairwise([*cuts, len(pages)])]
