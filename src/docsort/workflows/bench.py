"""Where a batch's parts are written before they are filed, whether docsort or a person has cut it."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from docsort import disk
from docsort.model.cuts import Cuts, Piece
from docsort.names import part_stem
from docsort.reading.files import writing_in
from docsort.sorter.sorter import Sorter
from docsort.workflows.transfer import digest_of

Numbers = tuple[int, ...]  # A part's pages, as the batch counts them.


@dataclass(frozen=True)
class Bench:
    sorter: Sorter
    folder: Path
    cuts: Cuts

    def drafts(
        self, name: str, parts: Sequence[Numbers], places: Mapping[int, tuple[Path, int]]
    ) -> dict[Numbers, Path]:
        """A file for each part of the batch of this name. `places` says where each page now is."""
        wanted = [(part_stem(name, pages), [places[page] for page in pages]) for pages in parts]
        return dict(zip(parts, self.sorter.batches.write(self.folder, wanted), strict=True))


@contextmanager
def open_bench(sorter: Sorter, into: Path, key: str) -> Iterator[Bench]:
    """For one run at a time. It is named after its batch, so the next try clears away what a kill left."""
    folder = into / f".docsort-parts-{key[:16]}"
    with writing_in(into):
        folder.mkdir(0o700, exist_ok=True)
        with disk.locked(folder), closing(Cuts(into)) as cuts:
            folder.mkdir(0o700, exist_ok=True)  # A racing run may have just finished.
            try:
                yield Bench(sorter, folder, cuts)
            finally:
                shutil.rmtree(folder, ignore_errors=True)


def piece_of(file: Path, pages: Numbers, doubts: Numbers = (), id: str = "") -> Piece:
    return Piece(list(pages), list(doubts), file.name, id or digest_of(file), file.stat().st_size)
