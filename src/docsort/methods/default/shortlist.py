"""Which examples a document is measured against. In a large model, they are those of the nearest few types.

So the cost of a decision, and of a new example, hardly grows with the model.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from docsort.evidence.beliefs import Vector
from docsort.features.look import likeness, sketch
from docsort.methods.default import specimens
from docsort.methods.default.kernel import LOOK_SHARE
from docsort.methods.default.matching import Matcher
from docsort.methods.default.specimens import Specimen
from docsort.methods.default.views import JOINED, View, view
from docsort.methods.protocol import Lesson, by_content
from docsort.ocr.runtime import Floats

WHOLE = 160  # Up to so many examples, all are used. A fit on that many still takes only milliseconds.
TYPES, EXAMPLES = 12, 72  # Beyond that: a model of the size that the scales were fitted on.
BUCKETS = 2**18  # Grams share so many lists of examples. More make the index slow to build.
# The first, quick search for strays compares only the grams that at most so many examples have.
RARE = 50
_ROWS = 500


class Shortlists:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = ordered = by_content(lessons)
        unpacked = lru_cache(2 * WHOLE)(lambda index: Specimen(ordered[index]))
        self._matchers = lru_cache(4)(lambda chosen: Matcher([*map(unpacked, chosen)]))
        types = [lesson.type for lesson in ordered]
        self._starts = np.array(
            [0, *(k for k in range(1, len(types)) if types[k] != types[k - 1]), len(types)]
        )

    def matcher(self, look: Floats, seen: View) -> Matcher:
        whole = len(self.lessons) <= WHOLE
        return self._matchers(range(len(self.lessons)) if whole else self._nearest(self._scores(look, seen)))

    def strays(self) -> Iterator[Specimen]:
        """The examples worth a closer look. In a large model, those that are nearest to another type."""
        if len(self.lessons) <= WHOLE:
            yield from map(Specimen, self.lessons)
            return
        holders, sizes = self._index[0], np.diff(self._starts)
        rare = holders[np.flatnonzero(np.diff(holders.indptr) <= RARE)].astype(np.float32)
        labels, rows = np.repeat(np.arange(len(sizes)), sizes), rare.T.tocsr()
        for start in range(0, len(labels), _ROWS):
            shared = (rows[start : start + _ROWS] @ rare).toarray()
            np.fill_diagonal(shared[:, start:], -1)
            for index in start + np.flatnonzero(labels[shared.argmax(axis=1)] != labels[start:][:_ROWS]):
                specimen = Specimen(self.lessons[index])
                scores = self._scores(specimen.pages[0].look, view(specimen.pages, JOINED))
                scores[index] = 0
                if labels[scores.argmax()] != labels[index]:
                    yield specimen

    def _scores(self, look: Floats, seen: View) -> Vector:
        """The share of the text that each example has, with rare grams counting most, and the look."""
        holders, looks = self._index
        rows = holders[seen.grams % BUCKETS]
        weights = seen.stress * np.log((len(looks) + 1) / (np.diff(rows.indptr) + 1))
        shares = weights @ rows / (weights.sum() + 1e-9)
        return np.asarray(shares + LOOK_SHARE * likeness(sketch(look)[None], looks)[0])

    def _nearest(self, scores: Vector) -> tuple[int, ...]:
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
