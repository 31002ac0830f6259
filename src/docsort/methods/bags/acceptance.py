"""Decides whether the best type is accepted, goes to review, or gives way to "unknown".

The paper always answers, so this rule is our own. It never changes the best type.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docsort.methods import reasons
from docsort.methods.bags.fusion import BagClassifier
from docsort.methods.bags.histograms import VisualWords, Words
from docsort.methods.bags.svm import Labels, Numbers
from docsort.methods.chances import opinion
from docsort.methods.protocol import Opinion
from docsort.ocr.runtime import Floats
from docsort.results import Status


class Bounds(NamedTuple):
    """Limits on a page's likeness to a type, as shares of what is usual among that type's examples."""

    far: float
    near: float
    least_usual: float  # Examples that have little in common must not get strangers accepted.


# Chosen on shops, where `near` and SURE misfile under 1% of what is accepted and few known pages lie past
# `far`. The least usual likeness lies between that within a genre and that within a shop.
BOUNDS = {Words.source: Bounds(0.55, 0.85, 0.5), VisualWords.source: Bounds(0.8, 0.95, 0.65)}
SURE = 0.9  # Out of reach for Platt's scaling under about ten examples. Less lets strangers into such models.
VISUAL_TYPES = 3  # Visual words that were learned from fewer types make any print look like one of them.
ILLEGIBLE = 0.05  # The usual likeness of pages that share nothing but chance. Within a genre it is over 0.1.
STEEPNESS = 5  # The chance of "new to me" is a half at `far`, and under 1% at `near`.


class AcceptanceRule:
    """Accepts a type that the SVMs are sure of, if the page is about as like its examples as they are."""

    def __init__(self, types: Sequence[str], classifiers: Sequence[BagClassifier], labels: Labels) -> None:
        self._types = types
        self._sources = [classifier.bag.source for classifier in classifiers]
        self._starts = np.unique(labels, return_index=True)[1]
        groups = [np.split(classifier.examples, self._starts[1:]) for classifier in classifiers]
        usual = np.array([[_usual(group) for group in each] for each in groups])
        # Each type is judged by its words, which tell look-alikes apart, unless they are absent or illegible.
        legible = np.where(
            np.bincount(labels) > 1, usual[0] >= ILLEGIBLE, [group.any() for group in groups[0]]
        )
        self._judge = np.where(legible, 0, len(classifiers) - 1)
        usual = usual[self._judge, np.arange(len(types))]
        far, near, least = np.array([BOUNDS[self._sources[classifier]] for classifier in self._judge]).T
        # One example says nothing of how its type varies, so it makes few pages strangers, and few sure.
        self._far = far * np.where(np.bincount(labels) == 1, least, usual)
        self._near = near * np.maximum(usual, least)

    def opinion(self, chances: Numbers, likeness: Floats) -> Opinion:
        """Return the answer, given each type's chance and the page's likeness to each example in each bag."""
        closest = np.maximum.reduceat(likeness, self._starts, axis=1)[self._judge, np.arange(len(chances))]
        nearness = (closest - self._far) / (self._near - self._far)
        new = float(1 / (1 + np.exp(STEEPNESS * nearness.max())))
        known = zip(self._types, (chances * (1 - new)).tolist(), strict=True)
        status, reason = self._verdict(chances, nearness)
        return opinion(status, dict([*known, (None, new)]), reason)

    def _verdict(self, chances: Numbers, nearness: Numbers) -> tuple[Status, str]:
        first, *others = np.argsort(-chances, kind="stable")
        best = self._types[first]
        if nearness.max() <= 0:
            return Status.UNKNOWN, reasons.new(best)
        if chances[first] < SURE:
            return Status.REVIEW, reasons.ambiguous(best, self._types[others[0]])
        if nearness[first] < 1:
            return Status.REVIEW, reasons.unsure(best)
        if self._sources[self._judge[first]] == VisualWords.source and len(self._types) < VISUAL_TYPES:
            return Status.REVIEW, f"It resembles {best}, but visual words need three types to be sure."
        return Status.ACCEPTED, f"Its {' and '.join(self._sources)} match {best}."


def _usual(examples: Floats) -> float:
    """Return the median likeness of an example to its nearest other. A lone one has only itself to go by."""
    if len(examples) == 1:
        return 1.0
    likeness = examples @ examples.T
    np.fill_diagonal(likeness, 0)
    return float(np.median(likeness.max(axis=1)))
