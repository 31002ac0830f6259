"""Support vector machines with Platt's probabilities.

scikit-learn and SciPy are imported where they train, since workers only decide and start faster without them.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docsort.ocr.runtime import Floats

Numbers = NDArray[np.float64]
Labels = NDArray[np.intp]  # Each example's type, counted from 0.

FOLDS = 5
TUNING_EXAMPLES = 80  # At most, so that the search takes no longer in a large model.
FLATTEST = 0.1  # The sigmoid always rises, so the likeliest type is the one that the SVM scores highest.


class Setting(NamedTuple):
    """The cost and the kernel of an SVM."""

    cost: float
    gamma: float | None = None  # Of the RBF kernel. Without one, the kernel is linear.

    def kernel(self, these: Floats, those: Floats) -> Numbers:
        """Return the kernel's value for each pair of rows."""
        products = (these @ those.T).astype(np.float64)
        if self.gamma is None:
            return products
        squares = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * products
        return np.asarray(np.exp(-self.gamma * squares))


LINEAR = Setting(cost=1)  # libsvm's default cost. On genres, 10 does worse.
# Two histograms lie at a squared distance of 0 to 2, so these run from nearly linear to nearly local.
RBF_GRID = [Setting(cost, gamma) for cost, gamma in product((10, 1), (0.5, 0.125, 2))]


@dataclass(frozen=True)
class Svm:
    """An SVM for each type against the rest."""

    setting: Setting
    examples: Floats
    weights: Numbers  # A column for each type.
    offsets: Numbers

    @classmethod
    def train(cls, setting: Setting, examples: Floats, labels: Labels) -> Svm:
        """Return the SVMs that these labelled examples give."""
        return cls(setting, examples, *_solve(setting.kernel(examples, examples), labels, setting.cost))

    def scores(self, vectors: Floats) -> Numbers:
        """Return each type's score for each row of vectors."""
        return self.setting.kernel(vectors, self.examples) @ self.weights + self.offsets


@dataclass(frozen=True)
class Platt:
    """Turns SVM scores into chances, by Platt's scaling.

    All types share one sigmoid, since five examples are too few to give each its own.
    """

    slope: float
    offset: float

    @classmethod
    def fit(cls, scores: Numbers, labels: Labels) -> Platt:
        """Return the rising sigmoid that best fits these scores to their labels."""
        from scipy.optimize import minimize

        own = labels[:, None] == np.arange(scores.shape[1])
        targets = np.where(own, (own.sum() + 1) / (own.sum() + 2), 1 / ((~own).sum() + 2))

        def loss(line: Numbers) -> float:
            odds = line[0] * scores + line[1]
            return float((np.logaddexp(0, odds) - targets * odds).sum())

        return cls(*minimize(loss, (1, 0), bounds=[(FLATTEST, None), (None, None)]).x.tolist())

    def __call__(self, scores: Numbers) -> Numbers:
        """Return each type's chance, from the scores of each document."""
        each = np.exp(-np.logaddexp(0, -(self.slope * scores + self.offset)))
        return np.asarray(each / each.sum(axis=1, keepdims=True))


def held_out(setting: Setting, examples: Floats, labels: Labels) -> Numbers:
    """Return each example's scores from an SVM that has not seen it, unless it is its type's only one."""
    kernel, folds = setting.kernel(examples, examples), _places(labels) % FOLDS
    alone = np.bincount(labels)[labels] == 1
    scores = np.empty((len(labels), labels.max() + 1))
    for fold in np.unique(folds):
        seen = (folds != fold) | alone
        weights, offsets = _solve(kernel[np.ix_(seen, seen)], labels[seen], setting.cost)
        scores[folds == fold] = kernel[np.ix_(folds == fold, seen)] @ weights + offsets
    return scores


def tuned(examples: Floats, labels: Labels) -> Setting:
    """Return the RBF setting that cross-validation finds best. The examples must come type by type."""
    of_each = max(FOLDS, TUNING_EXAMPLES // (int(labels.max()) + 1))
    few = np.flatnonzero(_places(labels) < of_each)[:TUNING_EXAMPLES]

    def right(setting: Setting) -> int:
        return int((held_out(setting, examples[few], labels[few]).argmax(axis=1) == labels[few]).sum())

    return max(RBF_GRID, key=right)


def _places(labels: Labels) -> Labels:
    """Return how many examples of its own type come before each example."""
    return np.asarray(np.tril(labels[:, None] == labels, -1).sum(axis=1))


def _solve(kernel: Numbers, labels: Labels, cost: float) -> tuple[Numbers, Numbers]:
    from sklearn import config_context
    from sklearn.svm import SVC

    count = labels.max() + 1
    weights, offsets = np.zeros((len(labels), count)), np.zeros(count)
    # Unbalanced, the SVM gives up on a type that has a look-alike, and scores every page the same.
    svm = SVC(C=cost, kernel="precomputed", class_weight="balanced", random_state=0)
    # The checks take longer than solving problems this small.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for label in range(count if count > 1 else 0):
            solved = svm.fit(kernel, labels == label)
            weights[solved.support_, label], offsets[label] = solved.dual_coef_[0], solved.intercept_[0]
    return weights, offsets
