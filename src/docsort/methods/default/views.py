"""How much of a document is read at each stage. Examples are cut the same way, so like meets like."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from docsort.features import text
from docsort.features.pages import LEADING_PAGES, PageFeatures

# What each stage may read of the first page, in units of about two characters: from a shop's name and
# street to most of a form. Each nearly doubles the last, so that stopping one stage late wastes little.
BUDGETS = (16, 40, 72, 140, 320)
LATER_BUDGET = 40  # The last stage adds so much of each later page.
FIRST_PAGE, LAST_STAGE = len(BUDGETS) - 1, len(BUDGETS)
HEADING_STAGE = 1  # It reads as much as is read of a later page.
STAGES = range(LAST_STAGE + 1)
TOP_WEIGHT = 2.0  # What the first two stages read counts double from then on: names and titles stand there.
STAGE_WEIGHTS = np.array([TOP_WEIGHT if stage <= 1 else 1 for stage in STAGES])

# Verifying may read this much more of the first page, the shortest lines first: a title is short.
VERIFYING_BUDGET = 500
COVER_LENGTH = 320  # About a hundred words.
SHORTEST_WORD = 2.5  # The cost of a line of four narrow letters.

Terms = NDArray[np.uint32]


@dataclass(frozen=True)
class LinesRead:
    """What has been read of a document by one stage."""

    lines: tuple[tuple[int, list[str]], ...]  # By page number.

    @property
    def texts(self) -> list[str]:
        """The text of every line that was read, page after page."""
        return [line for _, read in self.lines for line in read]


@dataclass(frozen=True)
class View(LinesRead):
    """The lines that have been read of a document by one stage, with their grams and words."""

    grams: Terms
    gram_weights: NDArray[np.float64]  # For each gram.
    words: Terms
    unread: float  # The logarithm of the first page's length, without its scraps, over the length read.


def budgeted(pages: Iterable[PageFeatures], stage: int = LAST_STAGE) -> Iterator[tuple[PageFeatures, float]]:
    """Yield each page that a stage reads, with its budget for reading."""
    budgets = [BUDGETS[stage]] if stage < LAST_STAGE else [BUDGETS[-1], *[LATER_BUDGET] * LEADING_PAGES]
    return zip(islice(pages, len(budgets)), budgets, strict=False)


def whole_pages(pages: Sequence[PageFeatures]) -> list[PageFeatures]:
    """Return the pages that may be read whole: the first, and those behind no more than a cover sheet."""
    before = accumulate((sum(page.costs) for page in pages), initial=0.0)
    return [page for page, length in zip(pages, before, strict=False) if length <= COVER_LENGTH]


def verifiable(page: PageFeatures) -> list[int]:
    """Return the indices of the lines of a whole page that may be read. An example keeps just these."""
    leading = page.within(BUDGETS[-1])
    rest = [index for index in range(len(leading), len(page.costs)) if page.costs[index] >= SHORTEST_WORD]
    rest.sort(key=page.costs.__getitem__)
    count = np.count_nonzero(np.cumsum([page.costs[index] for index in rest]) <= VERIFYING_BUDGET)
    return [*leading, *sorted(rest[:count])]


def top_grams(page: PageFeatures) -> frozenset[int]:
    """Return the grams of as much of a page as is read of a later one."""
    return frozenset[int]().union(*map(text.grams, page.lines(LATER_BUDGET)))


def reading(pages: Sequence[PageFeatures], stage: int) -> LinesRead:
    """Read a document as far as a stage allows, and return those lines."""
    read = tuple((page.number, page.lines(budget)) for page, budget in budgeted(pages, stage))
    return LinesRead(read)


def view(pages: Sequence[PageFeatures], stage: int) -> View:
    """Read a document as far as a stage allows, and return those lines with their terms."""
    read, costs = reading(pages, stage), pages[0].costs[: pages[0].affordable(sum(pages[0].costs))]
    unread = float(np.log((sum(costs) + 5) / (sum(costs[: len(read.lines[0][1])]) + 5)))
    grams = _union(map(text.grams, read.texts))
    top = _union(map(text.grams, read.texts[: pages[0].affordable(BUDGETS[1])]))
    gram_weights = np.ones(len(grams))
    gram_weights[np.searchsorted(grams, top)] = TOP_WEIGHT
    return View(read.lines, grams, gram_weights, _union(map(text.words, read.texts)), unread)


def _union(sets: Iterable[frozenset[int]]) -> Terms:
    return np.sort(np.fromiter(frozenset[int]().union(*sets), np.uint32))
