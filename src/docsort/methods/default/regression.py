"""Kernel ridge regression on the examples, and what it shows of them when each is left out in turn."""

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.methods.default.kernel import TOTAL, Kernel
from docsort.methods.default.views import FIRST_PAGE

RIDGE = 0.02
# An example is a suspect when two of another type are nearer, by this much, than any of its own. It may be
# mislabelled, or be a correction, so it still counts, but for about half.
SUSPECT_MARGIN, SUSPECT_RIDGE = 0.05, 1.0


class Regression:
    """Scores types by kernel ridge regression, and finds the examples that may be mislabelled.

    It does not depend on the order of the examples.
    """

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, labels, count = kernel, kernel.labels, len(kernel.types)
        self._duals: dict[int, Vector] = {}
        own = np.eye(count, dtype=bool)[labels]
        self._targets = own - 1 / count
        sizes = np.bincount(labels)

        self.likeness = kernel.among(FIRST_PAGE) / TOTAL
        np.fill_diagonal(self.likeness, 0)
        padded = (
            np.c_[each, np.zeros(len(labels))] for each in np.hsplit(self.likeness, sizes.cumsum()[:-1])
        )
        second, nearest = np.array([np.sort(each)[:, -2:] for each in padded]).T  # By example and type.
        self.rival: Vector = np.where(own, 0, second)
        odd = self.rival.max(axis=1) > nearest[own] + SUSPECT_MARGIN
        # Only a majority can overrule an example.
        self.suspect = odd & (2 * np.bincount(labels, odd) < sizes)[labels]

        inverse = self._inverse(FIRST_PAGE)
        left_out = self._targets - inverse @ self._targets / inverse.diagonal()[:, None]
        tried, named = sizes[labels] > 1, left_out.argmax(axis=1)
        wrong = tried & (named != labels)
        # For each type, the share of wrong answers: among all, or among those that name it if that is more.
        as_each = np.bincount(named, wrong & ~self.suspect, count) / (np.bincount(named, tried, count) + 1)
        self.confusion: Vector = np.maximum(wrong.sum() / (tried.sum() + 1), as_each)
        # The least that a left-out example scores for its own type, from about 0 to 1.
        self.weakest = float((left_out[own] + 1 / count)[tried & ~self.suspect].min(initial=1))

    def dual(self, stage: int) -> Vector:
        """Return a stage's dual coefficients, which turn likenesses to examples into scores for types."""
        if stage not in self._duals:
            self._duals[stage] = self._inverse(stage) @ self._targets
        return self._duals[stage]

    def _inverse(self, stage: int) -> Vector:
        # The added 1 is an intercept, which keeps a type with many examples from drawing in strangers.
        ridge = np.diag(np.where(self.suspect, SUSPECT_RIDGE, RIDGE))
        return np.asarray(np.linalg.inv(self._kernel.among(stage) + 1 + ridge), np.float64)
