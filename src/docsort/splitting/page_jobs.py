"""What workers do with some pages of a batch."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError
from docsort.features import pages as page_features
from docsort.features.blanks import Content, Neighbour, examine, printed_pages
from docsort.features.page_summary import TOP_BUDGET, summarise_page
from docsort.features.separators import PATCHT, is_separator
from docsort.methods.cutting import PageEvidence, Samples
from docsort.methods.cutting.samples import LONGEST
from docsort.methods.cutting.signs import is_worth_asking
from docsort.reading.document import Document, opened
from docsort.reading.excerpts import open_pages, write_pages
from docsort.reading.files import writing_in
from docsort.reading.page import Page
from docsort.reading.sources import Input
from docsort.results import Cutting, Lines, ReadLine, Result
from docsort.sorter import jobs as work


class Unprinted(Enum):
    """A page that has no say in where documents start."""

    SEPARATOR = auto()
    BLANK = auto()
    OTHER = auto()


@dataclass(frozen=True)
class EarlyBack:
    """The back of a sheet that was scanned before its front, and so belongs with the page after it."""

    kind: Unprinted


PageFinding = PageEvidence | Unprinted | EarlyBack | DocumentError


@dataclass(frozen=True)
class CuttingModel:
    """What a worker compares a batch's pages with: the model, and its examples' pages."""

    snapshot: work.Snapshot
    samples: Samples


def count(ocr: str, item: Input) -> int:
    """Return how many pages a file has."""
    with opened(item, ocr) as document:
        return len(document)


def look_at(
    known: CuttingModel, request: tuple[tuple[Input, Cutting], Sequence[int]]
) -> list[tuple[PageFinding, list[ReadLine]]]:
    """Return what each page says about the cuts, with the lines that were read of it."""
    (item, cutting), numbers = request
    found: list[tuple[PageFinding, list[ReadLine]]] = []
    with opened(item, known.snapshot.ocr) as document:
        page_at = lru_cache(3)(document.page)  # A back is compared with the pages on both sides.
        for number in numbers:
            before, after = (partial(_neighbour, page_at, len(document), number + step) for step in (-1, 1))
            try:
                finding = _finding(known, document, page_at(number), (before, after), cutting)
            except DocumentError as error:
                finding = error.with_traceback(None)
            found.append((finding, page_at(number).known_lines()))
    return found


def classify(snapshot: work.Snapshot, request: tuple[Input, Sequence[Lines]]) -> list[tuple[Result, Lines]]:
    """Return each part's result and lines. A part is given as its pages, with what was read of them."""
    item, parts = request
    found = []
    with opened(item, snapshot.ocr, {page: own for part in parts for page, own in part.items()}) as document:
        for part in parts:
            numbers, seen = [*part], list[Page]()
            result = work.answer_on(snapshot, document.part(numbers), "", False, seen).result
            found.append((result, {numbers[page.number - 1]: page.known_lines() for page in seen}))
    return found


def later_pages(ocr: str, request: tuple[Input, int, int]) -> bytes:
    """Return the features of an example's pages that follow those which its method keeps."""
    item, last, kept = request
    with opened(item, ocr) as document:
        printed = printed_pages(map(document.page, range(last + 1, len(document) + 1)))
        pages = map(page_features.features_of_page, printed)
        return page_features.dump((page, TOP_BUDGET) for page in islice(pages, max(0, LONGEST - kept)))


def write(_: None, request: tuple[Path, Sequence[tuple[str, Sequence[tuple[Path, int]]]]]) -> list[Path]:
    """Write a file in the folder for each stem, with the pages that it gets."""
    folder, parts = request
    with ExitStack() as stack:
        paths = {path for _, pages in parts for path, _ in pages}
        sources, written = {path: stack.enter_context(open_pages(path)) for path in paths}, []
        for stem, pages in parts:
            written.append(target := folder / f"{stem}{sources[pages[0][0]].suffix}")
            with writing_in(folder.parent):
                write_pages([(sources[path], number) for path, number in pages], target)
                target.chmod(pages[0][0].stat().st_mode & 0o666 | 0o600)  # As private as the original.
                disk.sync(target)
    return written


def _finding(
    known: CuttingModel, document: Document, page: Page, sides: tuple[Neighbour, Neighbour], cutting: Cutting
) -> PageFinding:
    if is_separator(page, {PATCHT, *cutting.separators}):
        return Unprinted.SEPARATOR
    content, front_follows = examine(page, *sides)
    if content is not Content.PRINT:
        kind = Unprinted.BLANK if content is Content.BLANK else Unprinted.OTHER
        return EarlyBack(kind) if front_follows else kind
    if cutting.only_separators or not (features := next(page_features.page_features([page]), None)):
        return Unprinted.OTHER
    near = known.samples.resemblance(seen := summarise_page(page, features))
    if not (known.snapshot.rule_evaluator or is_worth_asking(seen, near)):
        return PageEvidence(seen, near, None)
    return PageEvidence(
        seen, near, work.answer_on(known.snapshot, document.part([page.number], page), "", False).result
    )


def _neighbour(page_at: Callable[[int], Page], count: int, number: int) -> Page | None:
    return page_at(number) if 1 <= number <= count else None
