"""How much of a document is read at each stage. Examples are cut the same way, so like meets like."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from docsort.features import text
from docsort.features.pages import PageFeatures

# What each stage may read of the first page, in units of about two characters: from a shop's name and
# street to most of a form. Each nearly doubles the last, so that stopping one stage late wastes little.
BUDGETS = (16, 40, 72, 140, 320)
LATER_PAGES = 2  # The last stage adds the top of so many more pages,
LATER_BUDGET = 40  # this far each.
FIRST_PAGE, JOINED = len(BUDGETS) - 1, len(BUDGETS)
STAGES = range(JOINED + 1)
TOP_STRESS = 2.0  # What the first two stages read counts double from then on: names and titles stand there.
STRESS = np.array([TOP_STRESS if stage <= 1 else 1 for stage in STAGES])

Terms = NDArray[np.uint32]


@dataclass(frozen=True)
class Reading:
    """What has been read of a document by one stage."""

    lines: tuple[tuple[int, list[str]], ...]  # By page number.
    titles: list[str]

    @property
    def texts(self) -> list[str]:
        return [line for _, read in self.lines for line in read]


@dataclass(frozen=True)
class View(Reading):
    grams: Terms
    stress: NDArray[np.float64]  # For each gram.
    words: Terms
    unread: float  # The logarithm of the first page's length, without its scraps, over the length read.


def budgeted(pages: Iterable[PageFeatures], stage: int = JOINED) -> Iterator[tuple[PageFeatures, float]]:
    budgets = [BUDGETS[stage]] if stage < JOINED else [BUDGETS[-1], *[LATER_BUDGET] * LATER_PAGES]
    return zip(islice(pages, len(budgets)), budgets, strict=False)


def reading(pages: Sequence[PageFeatures], stage: int) -> Reading:
    read = tuple((page.number, page.lines(budget)) for page, budget in budgeted(pages, stage))
    first = read[0][1]
    return Reading(read, [first[index] for index in pages[0].titles if index < len(first)])


def view(pages: Sequence[PageFeatures], stage: int) -> View:
    read, costs = reading(pages, stage), pages[0].costs[: pages[0].affordable(sum(pages[0].costs))]
    unread = float(np.log((sum(costs) + 5) / (sum(costs[: len(read.lines[0][1])]) + 5)))
    grams = _union(map(text.grams, read.texts))
    top = _union(map(text.grams, read.texts[: pages[0].affordable(BUDGETS[1])]))
    stress = np.ones(len(grams))
    stress[np.searchsorted(grams, top)] = TOP_STRESS
    return View(read.lines, read.titles, grams, stress, _union(map(text.words, read.texts)), unread)


def _union(sets: Iterable[frozenset[int]]) -> Terms:
    return np.sort(np.fromiter(frozenset[int]().union(*sets), np.uint32))
