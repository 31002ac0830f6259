"""When not to answer. The paper always does, so this rule is docsort's own, and never changes the best type."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docsort.methods.bags.fusion import Part
from docsort.methods.bags.histograms import VisualWords, Words
from docsort.methods.bags.svm import Labels, Numbers
from docsort.ocr.runtime import Floats
from docsort.results import Status


class Bounds(NamedTuple):
    """Of likeness to a type, as a share of what is usual among its own examples."""

    far: float
    near: float
    least_usual: float  # Examples that have little in common must not let everything in.


BOUNDS = {Words.source: Bounds(0.55, 0.85, 0.5), VisualWords.source: Bounds(0.8, 0.95, 0.5)}
SURE = 0.9
STEEPNESS = 5  # The chance of "new to me" is a half at `far`, and under 1% at `near`.


class Nearness:
    """How near a page is to each type: below 0 it is a stranger, and from 1 it is like the examples."""

    def __init__(self, parts: Sequence[Part], labels: Labels) -> None:
        self._starts = np.unique(labels, return_index=True)[1]
        groups = [np.split(part.examples, self._starts[1:]) for part in parts]
        usual = np.array([[_usual(group) for group in each] for each in groups])
        far, near, least = np.array([BOUNDS[part.bag.source] for part in parts]).T
        self._usual = np.maximum(usual, least[:, None])
        # A type of pictures is judged without words, where the method has something else to go by.
        filled = np.array([[group.any() for group in each] for each in groups])
        self._counts = filled | ~filled.any(axis=0)
        self._far, self._near = far @ self._counts, near @ self._counts

    def __call__(self, likeness: Floats) -> Numbers:
        """From each part's likeness of the page to each example."""
        shares = np.maximum.reduceat(likeness, self._starts, axis=1) / self._usual
        return np.asarray(((shares * self._counts).sum(axis=0) - self._far) / (self._near - self._far))


def _usual(examples: Floats) -> float:
    """An example's likeness to the nearest other. A lone one has only itself to go by."""
    if len(examples) == 1:
        return 1.0
    likeness = examples @ examples.T
    np.fill_diagonal(likeness, 0)
    return float(np.median(likeness.max(axis=1)))


def novelty(nearness: Numbers) -> float:
    return float(1 - np.tanh(STEEPNESS * nearness.max() / 2)) / 2


def status(chances: Numbers, nearness: Numbers) -> Status:
    if nearness.max() < 0:
        return Status.UNKNOWN
    best = chances.argmax()
    return Status.ACCEPTED if chances[best] >= SURE and nearness[best] >= 1 else Status.REVIEW
