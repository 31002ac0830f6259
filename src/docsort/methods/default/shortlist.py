"""Which examples a document is measured against. In a large model, they are those of the nearest few types.

So the cost of a decision, and of a new example, hardly grows with the model.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from docsort.features.look import likeness, sketch
from docsort.methods.default import specimens
from docsort.methods.default.kernel import LOOK_SHARE
from docsort.methods.default.matching import Matcher
from docsort.methods.default.specimens import Specimen
from docsort.methods.default.terms import Indices
from docsort.methods.default.views import JOINED, View
from docsort.methods.protocol import Lesson, by_content
from docsort.ocr.runtime import Floats

WHOLE = 160  # Up to so many examples, all are used. A fit on that many still takes only milliseconds.
TYPES, EXAMPLES = 12, 72  # Beyond that: a model of the size that the scales were fitted on.
BUCKETS = 2**18  # Grams share so many lists of examples. More make the index slow to build.
RARE = 50  # The most examples that share a gram which counts in the search for strays. It bounds the time.


class Shortlists:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = ordered = by_content(lessons)
        unpacked = lru_cache(2 * WHOLE)(lambda index: Specimen(ordered[index]))
        self._matchers = lru_cache(4)(lambda chosen: Matcher([*map(unpacked, chosen)]))
        types = [lesson.type for lesson in ordered]
        self._starts = np.array([0, *(k for k in range(1, len(types)) if types[k] != types[k - 1]), len(types)])

    def matcher(self, look: Floats, view: View) -> Matcher:
        whole = len(self.lessons) <= WHOLE
        return self._matchers(range(len(self.lessons)) if whole else self._nearest(look, view))

    def strays(self) -> Indices:
        """The examples worth a closer look: in a large model, those whose rare text is most like another type's."""
        if len(self.lessons) <= WHOLE:
            return np.arange(len(self.lessons))
        holders, sizes = self._index[0], np.diff(self._starts)
        rare = holders[np.flatnonzero(np.diff(holders.indptr) <= RARE)].astype(np.float32)
        labels, rows, nearest = np.repeat(np.arange(len(sizes)), sizes), rare.T.tocsr(), []
        for start in range(0, len(labels), 500):
            shared = (rows[start : start + 500] @ rare).toarray()
            np.fill_diagonal(shared[:, start:], 0)
            nearest.append(shared.argmax(axis=1))
        return np.flatnonzero(labels[np.concatenate(nearest)] != labels)

    def _nearest(self, look: Floats, view: View) -> tuple[int, ...]:
        holders, looks = self._index
        rows = holders[view.grams % BUCKETS]
        weights = view.stress * np.log((len(looks) + 1) / (np.diff(rows.indptr) + 1))
        scores = weights @ rows / (weights.sum() + 1e-9) + LOOK_SHARE * likeness(sketch(look)[None], looks)[0]
        types = np.argsort(-np.maximum.reduceat(scores, self._starts[:-1]), kind="stable")[:TYPES]
        own = (
            start + np.argsort(-scores[start:end], kind="stable")[: EXAMPLES // len(types)]
            for start, end in zip(self._starts[types], self._starts[types + 1], strict=True)
        )
        return tuple(np.sort(np.concatenate([*own])).tolist())

    @cached_property
    def _index(self) -> tuple[csr_array, Floats]:
        """The examples that have each gram, and a sketch of each one's look."""
        footers = specimens.footers(self.lessons)
        counts = footers["grams"][:, JOINED]
        columns = specimens.all_grams(self.lessons, counts)
        columns &= BUCKETS - 1
        ends = np.cumsum([0, *counts.tolist()], dtype=np.int32)
        rows = csr_array((np.ones(len(columns), np.int8), columns.view("<i4"), ends), (len(counts), BUCKETS))
        return rows.T.tocsr(), footers["look"].astype(np.float32)
