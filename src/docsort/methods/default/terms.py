"""The examples' terms, weighted, for comparing a text with all of them at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from docsort.evidence.beliefs import Vector
from docsort.methods.default.views import Terms

Indices = NDArray[np.intp]


class Vocabulary:
    """Every term of the examples, and how it is spread over their types."""

    def __init__(self, texts: Sequence[Terms], labels: Indices) -> None:
        self.terms = np.unique(np.concatenate(texts))
        members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        self._counts = members @ self.rows(texts)
        self.total: Vector = self._counts.sum(axis=0)  # The examples that have each term,
        self.top: Vector = np.zeros(len(self.terms))  # and the most that any one type has.
        np.maximum.at(self.top, self._counts.indices, self._counts.data)

    def spread(self, text: Terms, values: Vector) -> Vector:
        """The values of a text's known terms, each in its column."""
        places = np.searchsorted(self.terms, text)
        known = np.flatnonzero(places < len(self.terms))
        known = known[self.terms[places[known]] == text[known]]
        row = np.zeros(len(self.terms))
        row[places[known]] = values[known]
        return row

    def rows(self, texts: Sequence[Terms], values: Sequence[Vector] = ()) -> csr_array:
        """The examples' own texts, or parts of them, as a matrix. Values are 1 unless given."""
        columns = np.searchsorted(self.terms, np.concatenate(texts))
        data = np.concatenate(values) if values else np.ones(len(columns))
        return csr_array((data, columns, np.cumsum([0, *map(len, texts)])), (len(texts), len(self.terms)))

    def elsewhere(self, label: int) -> Vector:
        """How many examples of other types have each term."""
        counts, others = self._counts, self.total.copy()
        own = slice(counts.indptr[label], counts.indptr[label + 1])
        others[counts.indices[own]] -= counts.data[own]
        return others


class Cosines:
    """The cosine between a text and each example, with a weight for each term and one for new terms."""

    def __init__(self, vocabulary: Vocabulary, rows: csr_array, weights: Vector, new: float) -> None:
        self._vocabulary, self._weights, self._new = vocabulary, weights, new
        self._rows = csr_array((rows.data * weights[rows.indices], rows.indices, rows.indptr), rows.shape)
        self._norms = np.sqrt(self._rows.power(2).sum(axis=1)) + 1e-9

    def among(self) -> Vector:
        return np.asarray((self._rows @ self._rows.T).toarray() / np.outer(self._norms, self._norms))

    def to(self, text: Terms, values: Vector) -> Vector:
        known = self._vocabulary.spread(text, values)
        query = known * self._weights
        norm = np.sqrt(query @ query + self._new**2 * abs(values @ values - known @ known)) + 1e-9
        return np.asarray(self._rows @ query / self._norms / norm)
