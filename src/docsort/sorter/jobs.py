"""What workers do with one document."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from io import BufferedReader
from itertools import chain, tee
from typing import cast

from docsort.errors import DocumentError
from docsort.features.pages import PageFeatures, page_features
from docsort.methods import Method, Model
from docsort.ocr import engine
from docsort.reading import limits
from docsort.reading.document import open_document
from docsort.reading.picture import draw
from docsort.results import Candidate, Explanation, Result, Status
from docsort.sorter.pool import Pool
from docsort.sorter.sources import Input

BLANK = Result(status=Status.BLANK, reason="Every page is blank.")


@dataclass(frozen=True)
class Recipe:
    """How documents are read and compared."""

    method: Method
    ocr: str

    @property
    def extractor(self) -> str:
        return f"{self.method.version} {engine.fingerprint(self.ocr)}"


@dataclass(frozen=True)
class Snapshot:
    ocr: str
    models: Sequence[Model]  # An evaluation has one for each draw, and they share each document's reading.
    taught: Mapping[str, str] = field(default_factory=dict)  # Each example's type, by its id.


@dataclass(frozen=True)
class Extracted:
    id: str
    features: bytes | None  # None for a document that was known already.


def warm(pool: Pool, ocr: str, count: int) -> None:
    pool.warm(count, partial(engine.load, ocr))


def extract_all(
    pool: Pool, recipe: Recipe, inputs: Iterable[Input], known: frozenset[str] = frozenset()
) -> Iterator[Extracted | DocumentError]:
    return pool.map(_extract, (recipe, known), inputs, seconds=limits.MAX_SECONDS)


def classify_all(pool: Pool, snapshot: Snapshot, inputs: Iterable[Input]) -> Iterator[list[Result]]:
    """For each input, each model's result."""
    paths = deque[str | None]()

    def noted(item: Input) -> Input:
        paths.append(item.path)
        return item

    for answer in pool.map(_classify, snapshot, map(noted, inputs), seconds=limits.MAX_SECONDS):
        results = [failure(answer)] * len(snapshot.models) if isinstance(answer, DocumentError) else answer
        path = paths.popleft()
        yield [replace(result, path=path) for result in results]


def explain(pool: Pool, snapshot: Snapshot, item: Input, picture: bool) -> Explanation:
    [answer] = pool.map(_explain, snapshot, [(item, picture)], seconds=limits.MAX_SECONDS)
    found = Explanation(failure(answer)) if isinstance(answer, DocumentError) else answer
    return replace(found, result=replace(found.result, path=item.path))


def failure(error: DocumentError) -> Result:
    return Result(status=Status.ERROR, reason=f"The file {error}")


def content_id(item: Input) -> str:
    with item.open() as file:
        return hashlib.file_digest(cast("BufferedReader", file), "sha256").hexdigest()


@contextmanager
def _pages(item: Input, ocr: str) -> Iterator[tuple[Iterator[PageFeatures] | None, int]]:
    """The pages that are not blank, or None if there are none, and the count of all."""
    with item.open() as file, open_document(file, engine.load(ocr)) as document:
        pages = page_features(document)
        first = next(pages, None)
        yield chain([first], pages) if first else None, len(document)


def _extract(state: tuple[Recipe, frozenset[str]], item: Input) -> Extracted:
    recipe, known = state
    if (id := content_id(item)) in known:
        return Extracted(id, None)
    with _pages(item, recipe.ocr) as (pages, _):
        if pages is None:
            raise DocumentError("is blank, so there is nothing to learn from it.")
        return Extracted(id, recipe.method.extract(pages))


def _classify(snapshot: Snapshot, item: Input) -> list[Result]:
    models = snapshot.models
    with _pages(item, snapshot.ocr) as (pages, count):
        copies = zip(models, tee(pages or (), len(models)), strict=True)
        results = [model.decide(copy).result if pages else BLANK for model, copy in copies]
    return [_completed(result, count, snapshot.taught, item) for result in results]


def _completed(result: Result, pages: int, taught: Mapping[str, str], item: Input) -> Result:
    """What a person said of this very file stands, however unlike the rest of its type it is."""
    type = taught.get(content_id(item)) if taught else None
    if type is not None and type != result.type:
        sure, reason = (Candidate(type, 1.0, 1.0),), f"It was taught as an example of {type}."
        result = Result(
            status=Status.ACCEPTED, type=type, best=type, confidence=1.0, candidates=sure, reason=reason
        )
    return replace(result, pages=pages)


def _explain(snapshot: Snapshot, request: tuple[Input, bool]) -> Explanation:
    item, picture = request
    with _pages(item, snapshot.ocr) as (pages, count):
        found = snapshot.models[0].explain(pages) if pages else Explanation(BLANK)
    found = replace(found, result=_completed(found.result, count, snapshot.taught, item))
    if not picture:
        return found
    with item.open() as file, open_document(file, engine.load(snapshot.ocr)) as document:
        return replace(found, picture=draw(document, found))
