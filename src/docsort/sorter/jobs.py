"""What workers do with one document."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING

from docsort import disk
from docsort.errors import BlankError, DocumentError
from docsort.features.pages import PageFeatures, page_features
from docsort.methods import Extractor, Model, Opinion
from docsort.ocr import engine
from docsort.reading import limits
from docsort.reading.document import Document, opened
from docsort.reading.page import Page
from docsort.reading.picture import draw
from docsort.reading.sources import Input
from docsort.reading.thumbnail import thumbnail
from docsort.results import Candidate, Classified, Explanation, Lines, Result, Status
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
        """Differs whenever these settings might give other features."""
        return f"{self.method.version} {engine.fingerprint(self.ocr)}"

    @property
    def worker_files(self) -> list[Path]:
        """The files that a cluster's workers must have on their own disks."""
        return engine.own_files(self.ocr)


@dataclass(frozen=True)
class Snapshot:
    """The model at one moment, as a worker holds it."""

    ocr: str
    model: Model
    taught: Mapping[str, str] = field(default_factory=dict)  # Each example's type, by its id.
    rule_evaluator: RuleEvaluator | None = None  # Where the model has rules.
    least_confidence: float = 0.0  # To accept, where the audit has tightened it.
    edition: str = ""  # Differs after any change.
    extractor: str = ""  # Whose features the model can decide on.
    revision: str = ""  # Of the model folder.

    @property
    def worker_files(self) -> list[Path]:
        """The files that a cluster's workers must have on their own disks."""
        return engine.own_files(self.ocr) + (self.rule_evaluator.programs if self.rule_evaluator else [])


@dataclass(frozen=True)
class Extracted:
    """A file's hash, and the features that a method keeps of it."""

    id: str
    features: bytes


def warm(pool: Pool, ocr: str, count: int) -> None:
    """Start so many workers, and have them load the OCR engine."""
    pool.warm(count, partial(engine.load, ocr))


def extract_all(
    pool: Pool, recipe: ReadSettings[Extractor], inputs: Iterable[Input], cache: ModelFolder | None = None
) -> Iterator[Extracted | DocumentError]:
    """Yield the features of each document. One whose features are in the cache is not read again."""
    extractor, seconds = recipe.extractor, limits.MAX_SECONDS
    if cache and pool.cluster is not None:  # Its workers cannot see the model folder.
        known = partial(_cached, extractor, cache)
        return pool.map(_extract, (recipe, extractor, None), inputs, seconds=seconds, known=known)
    return pool.map(_extract, (recipe, extractor, cache), inputs, seconds=seconds)


def classify_all(
    pool: Pool, snapshot: Snapshot, inputs: Iterable[Input], eager: bool = True, keep_lines: bool = False
) -> Iterator[Classified]:
    """Yield the result of each document, in order, and with `keep_lines` the lines that were read for it."""
    paths = deque[str | None]()

    def request(item: Input) -> tuple[Input, bool]:
        paths.append(item.path)
        return item, keep_lines

    for found in pool.map(_classify, snapshot, map(request, inputs), seconds=limits.MAX_SECONDS, eager=eager):
        result, lines = (failure(found), {}) if isinstance(found, DocumentError) else found
        yield Classified(replace(result, path=paths.popleft()), lines, snapshot.revision, snapshot.extractor)


def explain(pool: Pool, snapshot: Snapshot, item: Input, picture: bool) -> Explanation:
    """Return one document's result with its grounds."""
    [reply] = pool.map(_explain, snapshot, [(item, picture)], seconds=limits.MAX_SECONDS)
    found = Explanation(failure(reply)) if isinstance(reply, DocumentError) else reply
    return replace(found, result=replace(found.result, path=item.path))


def failure(error: DocumentError) -> Result:
    """Return the result for a file that cannot be read or filed."""
    return Result(status=Status.ERROR, reason=f"The file {error}")


def result_of(error: DocumentError) -> Result:
    """Return the result for a file that gives no reading, since it is blank or cannot be read."""
    return BLANK if isinstance(error, BlankError) else failure(error)


def identity(path: Path) -> str:
    """Return a file's hash, or its path if it cannot be read, so that it equals no other file."""
    return disk.content_hash(path) or str(path)


def unless_blank(pages: Iterator[PageFeatures]) -> Iterator[PageFeatures] | None:
    """Return the pages, or None if there are none."""
    first = next(pages, None)
    return chain([first], pages) if first else None


def _cached(extractor: str, cache: ModelFolder, item: Input) -> Extracted | None:
    with suppress(DocumentError, OSError):  # Sending it will name the cause.
        if features := cache.features(id := item.content_hash(), extractor):
            return Extracted(id, features)
    return None


def _extract(state: tuple[ReadSettings[Extractor], str, ModelFolder | None], item: Input) -> Extracted:
    (recipe, extractor, cache), id = state, item.content_hash()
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
    """Return a small JPEG of a document's first page with print."""
    with opened(item, ocr) as document:
        return thumbnail(page.source for page in page_features(document) if page.source)


def _classify(snapshot: Snapshot, request: tuple[Input, bool]) -> tuple[Result, Lines]:
    (item, keep_lines), seen = request, list[Page]()
    with opened(item, snapshot.ocr) as document:
        result = answer_on(
            snapshot, document, item.content_hash() if snapshot.taught else "", False, seen
        ).result
        return result, {page.number: page.known_lines() for page in seen if keep_lines}


def _explain(snapshot: Snapshot, request: tuple[Input, bool]) -> Explanation:
    item, picture = request
    found = answer(snapshot, item, grounds=True)
    if not picture:
        return found
    with opened(item, snapshot.ocr) as document:
        return replace(found, picture=draw(document, found))


def answer(snapshot: Snapshot, item: Input, grounds: bool) -> Explanation:
    """Open a document and return its answer."""
    with opened(item, snapshot.ocr) as document:
        return answer_on(snapshot, document, item.content_hash() if snapshot.taught else "", grounds)


def answer_on(
    snapshot: Snapshot, document: Document, id: str, grounds: bool, seen: list[Page] | None = None
) -> Explanation:
    """Return the answer for an open document whose hash is `id`. Each page that is judged joins `seen`."""

    def noted(page: PageFeatures) -> PageFeatures:
        if seen is not None and page.source:
            seen.append(page.source)
        return page

    model, rule_evaluator = snapshot.model, snapshot.rule_evaluator
    subject = rule_evaluator.subject(document) if rule_evaluator else None
    opinion, found = Opinion(BLANK, {None: 1.0}), Explanation(BLANK)
    if pages := unless_blank(map(noted, page_features(subject.pages() if subject else document))):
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
    """Apply the audit's threshold to an answer. A file that was taught always gets its type."""
    result, type = _tightened(found.result, snapshot.least_confidence), snapshot.taught.get(id)
    if type is not None and type != result.type:
        sure, reason = (Candidate(type, 1.0, 1.0),), f"It was taught as an example of {type}."
        result = Result(
            status=Status.ACCEPTED, type=type, best=type, confidence=1.0, candidates=sure, reason=reason
        )
    return replace(found, result=replace(result, pages=pages))
