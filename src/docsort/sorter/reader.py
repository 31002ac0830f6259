"""Reads a document in full, so that it can be decided again, shown and learned with no further OCR."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, tee
from typing import TYPE_CHECKING

from docsort.errors import DocumentError, GoneError
from docsort.features.pages import load, page_features
from docsort.methods import Method
from docsort.reading import limits, viewing
from docsort.reading.document import opened
from docsort.reading.sources import Input
from docsort.reading.thumbnail import thumbnail
from docsort.results import Explanation, Lines, Reading
from docsort.sorter import jobs as work
from docsort.sorter.snapshots import Snapshots
from docsort.workers.pool import Pool
from docsort.workers.tasks import Rank

if TYPE_CHECKING:
    from docsort.methods.grouping import Proposal


class Reader:
    """Has the workers read, decide and draw single documents. Thread-safe."""

    def __init__(
        self, pool: Pool, snapshots: Snapshots, settings: Callable[[], work.ReadSettings[Method]]
    ) -> None:
        self._pool, self._snapshots, self._settings = pool, snapshots, settings

    def model(self) -> work.Snapshot:
        """Return the model as it is now."""
        return self._snapshots.current(self._pool.jobs)

    def warm(self) -> None:
        """Fit the model, and start all workers."""
        work.warm(self._pool, self.model().ocr, self._pool.jobs)

    def read(
        self, items: Iterable[tuple[Input, Lines]], rank: Rank
    ) -> Iterator[tuple[Reading, Lines] | DocumentError]:
        """Yield each document's reading and its lines. The lines that come with it are not read again."""
        return self._pool.map(_read, self._settings(), items, seconds=limits.MAX_SECONDS, rank=rank)

    def decide(
        self, model: work.Snapshot, cases: Iterable[tuple[Input, Reading]], rank: Rank, grounds: bool = False
    ) -> Iterator[Explanation]:
        """Yield a model's answer for each document, from its reading."""
        requests = ((item, reading, grounds) for item, reading in cases)
        for found in self._pool.map(_decide, model, requests, seconds=limits.MAX_SECONDS, rank=rank):
            yield Explanation(work.failure(found)) if isinstance(found, DocumentError) else found

    def page(self, item: Input, number: int, pixels: int = viewing.PIXELS) -> bytes:
        """Return a page as a JPEG."""
        return self._awaited(_page, self._settings().ocr, (item, number, pixels))

    def thumbnail(self, item: Input) -> bytes | None:
        """Return a small JPEG of a document, unless it is blank."""
        return self._awaited(work.thumbnail_of, self._settings().ocr, item)

    def group(self, features: Sequence[bytes], taken: Sequence[str]) -> list[Proposal]:
        """Return groups of alike documents, under names that are not `taken`."""
        return self._awaited(_group, None, (features, taken))

    def _awaited[State, Item, Answer](
        self, function: Callable[[State, Item], Answer], state: State, item: Item
    ) -> Answer:
        [found] = self._pool.map(function, state, [item], seconds=limits.MAX_SECONDS, rank=Rank.AWAITED)
        if isinstance(found, DocumentError):
            raise found
        return found


def marks(reading: Reading, found: Explanation) -> list[viewing.Mark]:
    """Return where an explanation's lines and words are on the pictures of the pages."""
    return [
        mark
        for page, places in json.loads(reading.outlines).items()
        for mark in viewing.marks([line for line in found.lines if line.page == int(page)], places)
    ]


def _read(settings: work.ReadSettings[Method], request: tuple[Input, Lines]) -> tuple[Reading, Lines]:
    item, known = request
    content = item.content_hash()
    with opened(item, settings.ocr, known) as document:
        pages, again = tee(page_features(document))
        features = work.features_of(pages, settings.method)
        kept = [page.source for page in islice(again, len(load(features))) if page.source]
        outlines = json.dumps({page.number: viewing.outlines(page) for page in kept})
        reading = Reading(
            content, settings.extractor, len(document), features, outlines, thumbnail(kept) or b""
        )
        return reading, {page.number: page.known_lines() for page in kept}


def _decide(snapshot: work.Snapshot, request: tuple[Input, Reading, bool]) -> Explanation:
    item, reading, grounds = request
    if (
        snapshot.rule_evaluator or reading.extractor != snapshot.extractor
    ):  # Rules look at the document itself.
        return work.answer(snapshot, item, grounds)
    model, pages = snapshot.model, load(reading.features)
    found = model.explain(pages) if grounds else Explanation(model.decide(pages).result)
    return work.completed(found, snapshot, reading.pages, reading.content)


def _page(ocr: str, request: tuple[Input, int, int]) -> bytes:
    item, number, pixels = request
    with opened(item, ocr) as document:
        if not 1 <= number <= len(document):
            raise GoneError(f"There is no page {number}. The last is {len(document)}.")
        return viewing.render_jpeg(document.page(number), pixels)


def _group(_: None, request: tuple[Sequence[bytes], Sequence[str]]) -> list[Proposal]:
    from docsort.methods.grouping import propose

    return propose(*request)
