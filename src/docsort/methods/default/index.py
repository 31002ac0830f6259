"""A rough likeness to each of very many examples, from their grams and sketches of their looks."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.features.look import likeness, sketch
from docsort.methods.default import example_features
from docsort.methods.default.example_features import ExampleFeatures
from docsort.methods.default.kernel import LOOK_SHARE
from docsort.methods.default.views import LAST_STAGE, View, view
from docsort.methods.protocol import TrainingExample
from docsort.ocr.runtime import Floats

BUCKETS = 2**18  # Grams share so many lists of examples. More make the index slow to build.
# The first, quick search for outliers compares only the grams that at most so many examples have, of which
# it takes more than a word or two,
RARE, TELLING = 50, 8
# and adds the examples that share under so much of what is usual with their own type. Under the second
# share, one is an outlier even if no other type is nearer.
LOOSE, FAR = 0.8, 0.5
_ROWS = 500


class Index:
    """An inverted index of the examples' grams, with sketches of their looks.

    The examples must come type by type.
    """

    def __init__(self, examples: Sequence[TrainingExample]) -> None:
        from scipy.sparse import csr_array  # A tenth of a second, which a small model need not pay.

        self._examples, types = examples, [example.type for example in examples]
        changes = (k for k in range(1, len(types)) if types[k] != types[k - 1])
        self.starts = np.array([0, *changes, len(types)])
        footers = example_features.footers(examples)
        self._looks, counts = footers["look"].astype(np.float32), footers["grams"][:, LAST_STAGE]
        columns = example_features.all_grams(examples, counts)
        columns &= BUCKETS - 1
        ends = np.cumsum([0, *counts.tolist()], dtype=np.int32)
        rows = csr_array((np.ones(len(columns), np.int8), columns.view("<i4"), ends), (len(counts), BUCKETS))
        self._holders = rows.T.tocsr()

    def scores(self, look: Floats, seen: View) -> Vector:
        """Return a document's rough likeness to each example.

        It adds the look to the share of the text that the example has, in which rare grams count most.
        """
        rows = self._holders[seen.grams % BUCKETS]
        weights = seen.gram_weights * np.log((len(self._looks) + 1) / (np.diff(rows.indptr) + 1))
        shares = weights @ rows / (weights.sum() + 1e-9)
        return np.asarray(shares + LOOK_SHARE * likeness(sketch(look)[None], self._looks)[0])

    def outliers(self) -> Iterator[ExampleFeatures]:
        """Yield the examples that are nearest to another type, or far from their own."""
        sizes, belonging = np.diff(self.starts), self._belonging()
        labels = np.repeat(np.arange(len(sizes)), sizes)
        for index in np.flatnonzero(
            (labels[self._nearest_by_rare_text()] != labels) | (belonging < LOOSE)
        ).tolist():
            features = ExampleFeatures(self._examples[index])
            scores = self.scores(features.pages[0].look, view(features.pages, LAST_STAGE))
            scores[index] = 0
            if labels[scores.argmax()] != labels[index] or belonging[index] < FAR:
                yield features

    def _nearest_by_rare_text(self) -> NDArray[np.intp]:
        rare = self._holders[np.flatnonzero(np.diff(self._holders.indptr) <= RARE)].astype(np.float32)
        rows, nearest = rare.T.tocsr(), []
        for start in range(0, len(self._examples), _ROWS):
            shared = (rows[start : start + _ROWS] @ rare).toarray()
            np.fill_diagonal(shared[:, start:], -1)
            itself = start + np.arange(len(shared))
            nearest.append(np.where(shared.max(axis=1) >= TELLING, shared.argmax(axis=1), itself))
        return np.concatenate(nearest)

    def _belonging(self) -> Vector:
        """Return how many grams each example shares with the rest of its type, over what is usual there."""
        rows, shares = self._holders.T.tocsr(), []
        for start, end in zip(self.starts, self.starts[1:], strict=False):
            own = rows[start:end].astype(np.float32)
            shared = own @ (own.sum(axis=0) - 1) + 1
            shares.append(shared / np.median(shared))
        return np.concatenate(shares)
