"""Which examples a document is measured against. In a large model, they are those of the nearest few types.

So the cost of a decision, and of a new example, hardly grows with the model.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from docsort.evidence.beliefs import Vector
from docsort.features.look import likeness, sketch
from docsort.features.pages import PageFeatures
from docsort.methods.default import specimens
from docsort.methods.default.kernel import LOOK_SHARE
from docsort.methods.default.matching import Match, Matcher
from docsort.methods.default.specimens import Specimen
from docsort.methods.default.views import JOINED, View, view
from docsort.methods.protocol import Lesson, by_content
from docsort.ocr.runtime import Floats

WHOLE = 160  # Up to so many examples, all are used. A fit on that many still takes only milliseconds.
TYPES, EXAMPLES = 12, 72  # Beyond that: a model of the size that the scales were fitted on.
# The last stage's list serves again if each type that scores this share of the best has an example in it
# that is within so much of its nearest. That saves half of the fits.
RIVAL, AS_GOOD = 0.75, 0.03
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

    def matches(self, pages: Sequence[PageFeatures], stages: Iterable[int]) -> Iterator[Match]:
        """At each stage in turn. Lines are read only when a stage is asked for."""
        whole = len(self.lessons) <= WHOLE
        chosen = tuple(range(len(self.lessons))) if whole else ()
        for stage in stages:
            look, seen = pages[0].look, view(pages, stage)
            chosen = chosen if whole else self._nearest(self._scores(look, seen), chosen)
            yield self._matchers(chosen).match(look, seen, stage)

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

    def _nearest(self, scores: Vector, earlier: tuple[int, ...]) -> tuple[int, ...]:
        listed = np.zeros(len(scores))
        listed[list(earlier)] = scores[list(earlier)]
        best, had = np.maximum.reduceat([scores, listed], self._starts[:-1], axis=1)
        if earlier and np.all((best < RIVAL * best.max()) | (had >= best - AS_GOOD)):
            return earlier
        types = np.argsort(-best, kind="stable")[:TYPES]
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
