"""The two A2ING classifiers: one on a page's shape, one on its words."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.features.pages import PageFeatures
from docsort.methods.a2ing.gas import Gas
from docsort.methods.a2ing.vocabulary import MIN_SAMPLES, Vocabulary, terms_in
from docsort.methods.a2ing.vote import Vote, vote


class Classifier(ABC):
    """Classifies pages with one neural gas for each type. A subclass turns a page into a vector."""

    source: ClassVar[str]

    def __init__(self, reach: float) -> None:
        self._reach = reach
        self.gases: dict[str, Gas] = {}

    @abstractmethod
    def vector(self, page: PageFeatures) -> Vector:
        """Return the page's vector. Its length is 1, or 0 when the page has nothing to go by."""

    def vote(self, page: PageFeatures) -> Vote:
        """Return the vote of the nearest neurons on the page's type."""
        return vote(self.gases, self.vector(page), self._reach)

    def note(self, name: str, page: PageFeatures) -> None:  # noqa: B027
        """Record a page of a type without training on it.

        It is called for every page whose type is named or accepted, before any `learn`.
        """

    def learn(self, name: str, page: PageFeatures) -> None:
        """Train a type's gas on a page. A page whose vector is 0 only makes the type known."""
        gas = self.gases.setdefault(name, Gas())
        if (point := self.vector(page)).any():
            gas.learn(point)

    def fit(self, examples: Sequence[tuple[str, PageFeatures]]) -> None:
        """Train on each pair of a type and a page, in order."""
        for name, page in examples:
            self.learn(name, page)


class ShapeClassifier(Classifier):
    """Classifies a page by where its ink lies."""

    source = "shape"

    def vector(self, page: PageFeatures) -> Vector:
        """Return the square root of the page's Blurred Shape Model."""
        # Without the root, a logo or a barcode outweighs the rest of the page.
        return np.asarray(np.sqrt(page.descriptors["shape"]().astype(np.float64)))


class TextClassifier(Classifier):
    """Classifies a page by which terms of the vocabulary it has."""

    source = "text"

    def __init__(self, reach: float, fixed: Iterable[str] | None = None) -> None:
        super().__init__(reach)
        self.vocabulary = Vocabulary(fixed)

    def vector(self, page: PageFeatures) -> Vector:
        """Return the vector of the vocabulary's terms that are on the page."""
        return self.vocabulary.vector(page_terms(page))

    def note(self, name: str, page: PageFeatures) -> None:
        """Count the page's terms towards the frequencies of its type."""
        self.vocabulary.count(name, page_terms(page))

    def learn(self, name: str, page: PageFeatures) -> None:
        """Train a type's gas on a page, first growing the vocabulary if the page would not be filed rightly.

        Nothing is trained until the vocabulary covers the type.
        """
        self.gases.setdefault(name, Gas())
        # Until then its neuron would hold only words that it shares with other types, as strangers do.
        if not self.vocabulary.covers(name):
            return
        if self.vote(page).accepted != name:
            self.vocabulary.grow(name)
            for gas in self.gases.values():
                gas.widen(len(self.vocabulary.terms))
        super().learn(name, page)

    def fit(self, examples: Sequence[tuple[str, PageFeatures]]) -> None:
        """Train on the examples twice: once to grow the vocabulary, then for neurons that span it all."""
        by_type: dict[str, list[PageFeatures]] = {}
        for name, page in examples:
            by_type.setdefault(name, []).append(page)
        for name, pages in by_type.items():
            # No more samples will come, so a type that has too few has them counted again.
            for page in pages * math.ceil(MIN_SAMPLES / len(pages)):
                self.note(name, page)
            for page in pages:
                self.learn(name, page)
            self.gases.clear()
        for name, page in examples:
            super().learn(name, page)


def page_terms(page: PageFeatures) -> list[str]:
    """Return the distinct terms of all the page's lines."""
    return terms_in(page.lines(math.inf))
