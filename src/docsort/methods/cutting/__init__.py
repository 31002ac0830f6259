"""Finding where the documents of a batch start."""

import math
from collections.abc import Callable, Collection
from itertools import pairwise

import numpy as np

from docsort.methods.cutting import sequence, signs
from docsort.methods.cutting.samples import LONGEST, Nearness, Samples
from docsort.methods.cutting.sequence import State
from docsort.methods.cutting.signs import PageEvidence, Signs
from docsort.results import Status

__all__ = ["DOUBT", "PageEvidence", "Run", "Samples"]

DOUBT = 0.1  # A cut whose chance is further than this from both 0 and 1 needs a person.
# Somebody who lays separator sheets means the rest to stay together, which takes this off a cut's log odds.
# That does not hold if near-certain cuts show that many documents have no sheet.
SEPARATED, CERTAIN, UNSEPARATED = 5.0, 0.998, 0.25
COUNTED_UP = 3.0  # What two page numbers in a row add to the log odds that pages are in the right order.


class Run:
    """The printed pages of a batch, in order, among which cuts are sought.

    It keeps only a few numbers for each.
    """

    def __init__(self, samples: Samples) -> None:
        self.types: list[str | None] = []  # Of a document that would start at each.
        self._samples = samples
        self._last: PageEvidence | None = None
        self._sizes: list[tuple[float, float]] = []
        self._later: list[dict[str, Nearness]] = []
        self._signs: list[Signs] = []
        self._signs_reversed: list[Signs] = []  # Of each page but the last, were it to follow the next one.
        self._numbers: list[int | None] = []
        # How many pages a numbered one says there are before it. After a last page, no count would do.
        self.preceded: dict[int, float] = {}

    def add(self, sight: PageEvidence) -> None:
        """Append a page, and work out the signs of a cut between it and the page before."""
        if self._last:
            self._signs.append(own := signs.signs(self._last, sight))
            if own.later_number and (stated := sight.summary.numbering):
                self.preceded[len(self.types)] = math.inf if own.was_last else stated.page - 1
            self._signs_reversed.append(signs.signs(sight, self._last))
        self._numbers.append(sight.summary.numbering.page if sight.summary.numbering else None)
        self._last, result = sight, sight.result
        self.types.append(result.best if result and result.status is not Status.UNKNOWN else None)
        self._sizes.append(sight.summary.size)
        self._later.append(sight.resemblance.later)

    def reversed(self) -> Run:
        """Return the same pages from the last to the first. No page can be added to the result."""
        other = Run(self._samples)
        other.types, other._sizes, other._later = self.types[::-1], self._sizes[::-1], self._later[::-1]
        other._signs, other._numbers = self._signs_reversed[::-1], self._numbers[::-1]
        return other

    def log_likelihood(self) -> float:
        """Return how well the pages go together in this order, as a logarithm."""
        numbers = pairwise(self._numbers)
        counted_up = sum(1 for first, second in numbers if first and second == first + 1)
        return sequence.log_likelihood(self.types, self._odds((), 0), LONGEST) + COUNTED_UP * counted_up

    def _odds(self, separated: Collection[int], less: float) -> sequence.Odds:
        at = self.signs()

        def odds(index: int, state: State) -> float:
            return math.inf if index in separated else float(np.dot(at(index, state), signs.WORTH)) - less

        return odds

    def signs(self) -> Callable[[int, State], Signs]:
        """Return a function that gives the signs of a cut before a page, given the document so far."""
        fixed = signs.with_sizes(self._signs, self._sizes)

        def at(index: int, state: State) -> Signs:
            own, ending = self._later[index].get(state[0] or "", Nearness()), self._samples.ending(*state)
            return fixed[index - 1]._replace(ending=ending, own_text=own.text, own_look=own.look)

        return at

    def chances(self, separated: Collection[int] = ()) -> list[float]:
        """Return the chance of a cut before each page.

        Those at the `separated` places follow a separator sheet.
        """
        if not self.types:
            return []

        def decoded(less: float) -> list[float]:
            return sequence.chances(self.types, self._odds(separated, less), LONGEST)

        found = decoded(0)
        others = sum(chance > CERTAIN for k, chance in enumerate(found) if k and k not in separated)
        if others >= UNSEPARATED * len(separated):
            return found
        if UNSEPARATED * len(separated) >= 1:
            return decoded(SEPARATED)
        # So few sheets show no habit, and settle no doubt.
        return [max(less, min(plain, 0.5)) for less, plain in zip(decoded(SEPARATED), found, strict=True)]
