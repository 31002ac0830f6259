"""The examples' terms, weighted, for comparing a text with all of them at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.methods.default.views import Terms

Indices = NDArray[np.intp]


class StagedTerms(NamedTuple):
    """A text's terms, ordered and counted by the stage that reads them."""

    terms: Terms  # In order of the stage that first reads them.
    counts: Sequence[int]  # How many have been read by each stage.


class Vocabulary:
    """Every term of the examples, with the examples that have it and the stage that reads it there."""

    def __init__(self, texts: Sequence[StagedTerms]) -> None:
        self.size, self._counts = len(texts), np.array([text.counts for text in texts])
        self.terms, self._columns = np.unique(np.concatenate([t.terms for t in texts]), return_inverse=True)
        self._starts = np.cumsum([0, *self._counts[:, -1]])
        steps = np.diff(self._counts, prepend=0)
        self._stages = np.repeat(np.indices(steps.shape)[1], steps.ravel())
        self.total = np.bincount(
            self._columns, minlength=len(self.terms)
        )  # The examples that have each term.

    def holders(self, examples: Indices) -> Indices:
        """Return how many of these examples have each term."""
        return np.bincount(self._own(examples, -1), minlength=len(self.terms))

    def most_in_one_type(self, labels: Indices) -> Vector:
        """Return, for each term, the most examples of one type that have it.

        Equal labels must be adjacent.
        """
        top = np.ones(len(self.terms))
        for own in np.split(self._columns, self._starts[1 + np.flatnonzero(np.diff(labels))]):
            top[own] = np.maximum(top[own], np.bincount(own)[own])
        return top

    def shared(self, examples: Indices, stage: int) -> tuple[Indices, Vector]:
        """Return the columns of these examples' terms by a stage, and the share of them that has each."""
        columns, counts = np.unique(self._own(examples, stage), return_counts=True)
        return columns, counts / len(examples)

    def _own(self, examples: Indices, stage: int) -> Indices:
        spans = zip(self._starts[examples].tolist(), self._counts[examples, stage].tolist(), strict=True)
        return np.concatenate([self._columns[start : start + count] for start, count in spans])

    def columns(self, text: Terms) -> Indices:
        """Return each term's column. A term that no example has gets the one past the last."""
        places = np.searchsorted(self.terms, text)
        known = places < len(self.terms)
        known[known] = self.terms[places[known]] == text[known]
        return np.where(known, places, len(self.terms))

    def spread(self, text: Terms, values: Vector) -> Vector:
        """Return the values of a text's known terms, each in its column."""
        row = np.zeros(len(self.terms) + 1)
        row[self.columns(text)] = values
        return row[:-1]

    def entries(self, stage: int, weights: Vector, stage_weights: Vector) -> tuple[Indices, Indices, Vector]:
        """Return the example, the column and the value of each term that has been read by a stage.

        A value is the term's weight times that of the stage that first reads it.
        """
        read = self._stages <= stage
        rows, columns = np.repeat(np.arange(self.size), self._counts[:, stage]), self._columns[read]
        return rows, columns, weights[columns] * stage_weights[self._stages[read]]


class Cosines:
    """The cosine between a text and each example, with a weight for each term and one for new terms."""

    def __init__(
        self, vocabulary: Vocabulary, stage: int, weights: Vector, stage_weights: Vector, new: float
    ) -> None:
        self._vocabulary, self._weights, self._new = vocabulary, weights, new
        self._rows, self._columns, self._values = vocabulary.entries(stage, weights, stage_weights)
        self._norms = np.sqrt(np.bincount(self._rows, self._values**2, vocabulary.size)) + 1e-9

    @cached_property
    def among(self) -> Vector:
        """The cosine of each two examples.

        Few terms are in two examples, so a dense product is quick, and spares a worker SciPy's import.
        """
        shared = np.bincount(self._columns, minlength=1) > 1
        kept, dense = shared[self._columns], np.zeros((len(self._norms), np.count_nonzero(shared)))
        dense[self._rows[kept], shared.cumsum()[self._columns[kept]] - 1] = self._values[kept]
        products = dense @ dense.T
        np.fill_diagonal(products, (self._norms - 1e-9) ** 2)
        return np.asarray(products / np.outer(self._norms, self._norms))

    def to(self, text: Terms, values: Vector) -> Vector:
        """Return the cosine between each example and a text, whose terms have these values."""
        known = self._vocabulary.spread(text, values)
        query = known * self._weights
        norm = np.sqrt(query @ query + self._new**2 * abs(values @ values - known @ known)) + 1e-9
        products = np.bincount(self._rows, self._values * query[self._columns], self._vocabulary.size)
        return np.asarray(products / self._norms / norm)
