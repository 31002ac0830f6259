"""What workers do with one document."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from io import BufferedReader
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, cast

from docsort.errors import BlankError, DocumentError
from docsort.features.pages import PageFeatures, page_features
from docsort.methods import Extractor, Model, Opinion
from docsort.ocr import engine
from docsort.reading import limits
from docsort.reading.document import Document, open_document
from docsort.reading.picture import draw
from docsort.reading.sources import Input, as_input
from docsort.reading.thumbnail import thumbnail
from docsort.results import Candidate, Explanation, Result, Status
from docsort.workers.pool import Pool

if TYPE_CHECKING:
    from docsort.model import ModelFolder
    from docsort.sorter.rule_evaluator import RuleEvaluator


BLANK = Result(status=Status.BLANK, reason="Every page is blank.")


@dataclass(frozen=True)
class ReadSettings[Extracting: Extractor]:
    """How documents are read and compared."""

    method: Extracting
    ocr: str

    @property
    def extractor(self) -> str:
        return f"{self.method.version} {engine.fingerprint(self.ocr)}"

    @property
    def worker_files(self) -> list[Path]:
        """The files that a cluster's workers must have on their own disks."""
        return engine.own_files(self.ocr)


@dataclass(frozen=True)
class Snapshot:
    ocr: str
    model: Model
    taught: Mapping[str, str] = field(default_factory=dict)  # Each example's type, by its id.
    rule_evaluator: RuleEvaluator | None = None  # Where the model has rules.
    least_confidence: float = 0.0  # To accept, where the audit has tightened it.
    edition: str = ""  # Differs after any change.
    extractor: str = ""  # Whose features the model can decide on.

    @property
    def worker_files(self) -> list[Path]:
        """The files that a cluster's workers must have on their own disks."""
        return engine.own_files(self.ocr) + (self.rule_evaluator.programs if self.rule_evaluator else [])


@dataclass(frozen=True)
class Extracted:
    id: str
    features: bytes


def warm(pool: Pool, ocr: str, count: int) -> None:
    pool.warm(count, partial(engine.load, ocr))


def extract_all(
    pool: Pool, recipe: ReadSettings[Extractor], inputs: Iterable[Input], cache: ModelFolder | None = None
) -> Iterator[Extracted | DocumentError]:
    """A document whose features are in the cache is not read again."""
    extractor, seconds = recipe.extractor, limits.MAX_SECONDS
    if cache and pool.cluster is not None:  # Its workers cannot see the model folder.
        known = partial(_cached, extractor, cache)
        return pool.map(_extract, (recipe, extractor, None), inputs, seconds=seconds, known=known)
    return pool.map(_extract, (recipe, extractor, cache), inputs, seconds=seconds)


def classify_all(
    pool: Pool, snapshot: Snapshot, inputs: Iterable[Input], eager: bool = True
) -> Iterator[Result]:
    paths = deque[str | None]()

    def noted(item: Input) -> Input:
        paths.append(item.path)
        return item

    for found in pool.map(_classify, snapshot, map(noted, inputs), seconds=limits.MAX_SECONDS, eager=eager):
        yield replace(failure(found) if isinstance(found, DocumentError) else found, path=paths.popleft())


def explain(pool: Pool, snapshot: Snapshot, item: Input, picture: bool) -> Explanation:
    [reply] = pool.map(_explain, snapshot, [(item, picture)], seconds=limits.MAX_SECONDS)
    found = Explanation(failure(reply)) if isinstance(reply, DocumentError) else reply
    return replace(found, result=replace(found.result, path=item.path))


def failure(error: DocumentError) -> Result:
    return Result(status=Status.ERROR, reason=f"The file {error}")


def content_id(item: Input) -> str:
    with item.open() as file:
        return hashlib.file_digest(cast("BufferedReader", file), "sha256").hexdigest()


def identity(path: Path) -> str:
    """The content's id. A file that cannot be read equals no other, and reading it will name the cause."""
    with suppress(DocumentError, OSError):
        return content_id(as_input(path))
    return str(path)


@contextmanager
def opened(item: Input, ocr: str) -> Iterator[Document]:
    with item.open() as file, open_document(file, engine.load(ocr)) as document:
        yield document


def unless_blank(pages: Iterator[PageFeatures]) -> Iterator[PageFeatures] | None:
    first = next(pages, None)
    return chain([first], pages) if first else None


def _cached(extractor: str, cache: ModelFolder, item: Input) -> Extracted | None:
    with suppress(DocumentError, OSError):  # Sending it will name the cause.
        if features := cache.features(id := content_id(item), extractor):
            return Extracted(id, features)
    return None


def _extract(state: tuple[ReadSettings[Extractor], str, ModelFolder | None], item: Input) -> Extracted:
    (recipe, extractor, cache), id = state, content_id(item)
    if cache and (features := cache.features(id, extractor)):
        return Extracted(id, features)
    with opened(item, recipe.ocr) as document:
        return Extracted(id, features_of(page_features(document), recipe.method))


def features_of(pages: Iterator[PageFeatures], method: Extractor) -> bytes:
    """Return what a method keeps of a document."""
    if (features := unless_blank(pages)) is None:
        raise BlankError("is blank, so there is nothing to learn from it.")
    return method.extract(features)


def thumbnail_of(ocr: str, item: Input) -> bytes | None:
    with opened(item, ocr) as document:
        return thumbnail(page.source for page in page_features(document) if page.source)


def _classify(snapshot: Snapshot, item: Input) -> Result:
    return answer(snapshot, item, grounds=False).result


def _explain(snapshot: Snapshot, request: tuple[Input, bool]) -> Explanation:
    item, picture = request
    found = answer(snapshot, item, grounds=True)
    if not picture:
        return found
    with opened(item, snapshot.ocr) as document:
        return replace(found, picture=draw(document, found))


def answer(snapshot: Snapshot, item: Input, grounds: bool) -> Explanation:
    with opened(item, snapshot.ocr) as document:
        return answer_on(snapshot, document, content_id(item) if snapshot.taught else "", grounds)


def answer_on(snapshot: Snapshot, document: Document, id: str, grounds: bool) -> Explanation:
    model, rule_evaluator = snapshot.model, snapshot.rule_evaluator
    subject = rule_evaluator.subject(document) if rule_evaluator else None
    opinion, found = Opinion(BLANK, {None: 1.0}), Explanation(BLANK)
    if pages := unless_blank(page_features(subject.pages() if subject else document)):
        pages, again = tee(pages)
        opinion = model.decide(pages)
        found = model.explain(again) if grounds else Explanation(opinion.result)
    if rule_evaluator and subject:
        found = rule_evaluator.joined(subject, opinion, found if grounds else None)
    return completed(found, snapshot, len(document), id)


def _tightened(result: Result, least: float) -> Result:
    if result.status is not Status.ACCEPTED or result.confidence >= least:
        return result
    reason = (
        f"It matches {result.type} with a confidence of {result.confidence:.2%}, but filing takes "
        f"{least:.2%} since the audit found too many mistakes."
    )
    return replace(result, status=Status.REVIEW, type=None, reason=reason)


def completed(found: Explanation, snapshot: Snapshot, pages: int, id: str) -> Explanation:
    """What a person said of this very file stands, however unlike the rest of its type it is."""
    result, type = _tightened(found.result, snapshot.least_confidence), snapshot.taught.get(id)
    if type is not None and type != result.type:
        sure, reason = (Candidate(type, 1.0, 1.0),), f"It was taught as an example of {type}."
        result = Result(
            status=Status.ACCEPTED, type=type, best=type, confidence=1.0, candidates=sure, reason=reason
        )
    return replace(found, result=replace(result, pages=pages))
