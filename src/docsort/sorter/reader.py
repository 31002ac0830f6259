"""Documents that wait for a person. Each is read once, and then decided again after every change."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, tee
from typing import TYPE_CHECKING

from docsort.errors import DocumentError, GoneError
from docsort.features.pages import load, page_features
from docsort.methods import Method
from docsort.model import Change, ModelFolder, Study
from docsort.reading import limits, viewing
from docsort.reading.sources import Input
from docsort.reading.thumbnail import thumbnail
from docsort.results import Explanation
from docsort.sorter import jobs as work
from docsort.sorter.snapshots import Snapshots
from docsort.sorter.teaching.learning import keep
from docsort.workers.pool import Pool, Rank

if TYPE_CHECKING:
    from docsort.methods.grouping import Proposal


class Studies:
    """Threads may share it."""

    def __init__(
        self,
        store: ModelFolder,
        pool: Pool,
        snapshots: Snapshots,
        recipe: Callable[[], work.ReadSettings[Method]],
        settings: Callable[[], dict[str, str]],
    ) -> None:
        self._store, self._pool, self._snapshots = store, pool, snapshots
        self._recipe, self._settings = recipe, settings

    def model(self) -> work.Snapshot:
        return self._snapshots.current(self._pool.jobs)

    def warm(self) -> None:
        work.warm(self._pool, self.model().ocr, self._pool.jobs)

    def read(self, items: Iterable[Input], rank: Rank) -> Iterator[Study | DocumentError]:
        return self._pool.map(_read, self._recipe(), items, seconds=limits.MAX_SECONDS, rank=rank)

    def decide(
        self, model: work.Snapshot, cases: Iterable[tuple[Input, Study]], rank: Rank, grounds: bool = False
    ) -> Iterator[Explanation]:
        requests = ((item, study, grounds) for item, study in cases)
        for found in self._pool.map(_decide, model, requests, seconds=limits.MAX_SECONDS, rank=rank):
            yield Explanation(work.failure(found)) if isinstance(found, DocumentError) else found

    def teach(self, type: str, item: Input, study: Study) -> Change:
        read = work.Extracted(study.id, study.features)
        return keep(self._store, self._settings(), study.extractor, type, item, read)

    def page(self, item: Input, number: int, pixels: int = viewing.PIXELS) -> bytes:
        return self._awaited(_page, self._recipe().ocr, (item, number, pixels))

    def thumbnail(self, item: Input) -> bytes | None:
        return self._awaited(work.thumbnail_of, self._recipe().ocr, item)

    def group(self, features: Sequence[bytes], taken: Sequence[str]) -> list[Proposal]:
        return self._awaited(_group, None, (features, taken))

    def _awaited[State, Item, Answer](
        self, function: Callable[[State, Item], Answer], state: State, item: Item
    ) -> Answer:
        [found] = self._pool.map(function, state, [item], seconds=limits.MAX_SECONDS, rank=Rank.AWAITED)
        if isinstance(found, DocumentError):
            raise found
        return found


def marks(study: Study, found: Explanation) -> list[viewing.Mark]:
    return [
        mark
        for page, places in json.loads(study.outlines).items()
        for mark in viewing.marks([line for line in found.lines if line.page == int(page)], places)
    ]


def _read(recipe: work.ReadSettings[Method], item: Input) -> Study:
    id = work.content_id(item)
    with work.opened(item, recipe.ocr) as document:
        pages, again = tee(page_features(document))
        features = work.features_of(pages, recipe.method)
        kept = [page.source for page in islice(again, len(load(features))) if page.source]
        outlines = json.dumps({page.number: viewing.outlines(page) for page in kept})
        return Study(id, recipe.extractor, len(document), features, outlines, thumbnail(kept) or b"")


def _decide(snapshot: work.Snapshot, request: tuple[Input, Study, bool]) -> Explanation:
    item, study, grounds = request
    if snapshot.rule_evaluator or study.extractor != snapshot.extractor:  # Rules look at the document itself.
        return work.answer(snapshot, item, grounds)
    model, pages = snapshot.model, load(study.features)
    found = model.explain(pages) if grounds else Explanation(model.decide(pages).result)
    return work.completed(found, snapshot, study.pages, study.id)


def _page(ocr: str, request: tuple[Input, int, int]) -> bytes:
    item, number, pixels = request
    with work.opened(item, ocr) as document:
        if not 1 <= number <= len(document):
            raise GoneError(f"There is no page {number}. The last is {len(document)}.")
        return viewing.render_jpeg(document.page(number), pixels)


def _group(_: None, request: tuple[Sequence[bytes], Sequence[str]]) -> list[Proposal]:
    from docsort.methods.grouping import propose

    return propose(*request)
