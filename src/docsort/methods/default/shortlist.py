"""Chooses the examples that a document is measured against.

In a large model, they are those of the nearest few types. So the cost of a decision, and of a new example,
hardly grows with the model.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.features.pages import PageFeatures
from docsort.methods.default.example_features import ExampleFeatures
from docsort.methods.default.index import Index
from docsort.methods.default.layouts import AlignedExamples, TypeLayout
from docsort.methods.default.matching import Match, Matcher
from docsort.methods.default.terms import Indices
from docsort.methods.default.views import view
from docsort.methods.protocol import TrainingExample, by_content

# Up to so many examples, all are used. A fit on that many still takes only milliseconds.
MAX_UNINDEXED = 160
TYPES, EXAMPLES = 16, 96  # Beyond that. With 12 types, broad genres lost 4 points of accuracy.
# The last stage's list serves again if each type that scores this share of the best has an example in it
# that is within so much of its nearest. That saves half of the fits.
RIVAL, AS_GOOD = 0.75, 0.03


class Shortlists:
    """Holds a model's examples, and matches a document against all of them or against the nearest."""

    def __init__(self, examples: Sequence[TrainingExample]) -> None:
        self.examples = ordered = by_content(examples)
        unpacked = lru_cache(2 * MAX_UNINDEXED)(lambda index: ExampleFeatures(ordered[index]))
        self._matchers = lru_cache(4)(lambda chosen: Matcher([*map(unpacked, chosen)]))
        self._aligned = lru_cache(MAX_UNINDEXED)(
            lambda peers: AlignedExamples([each.lines for each in peers])
        )
        self._index = Index(ordered) if len(ordered) > MAX_UNINDEXED else None

    def matches(self, pages: Sequence[PageFeatures], stages: Iterable[int]) -> Iterator[Match]:
        """Yield a document's match at each stage in turn. Lines are read only when a stage is asked for."""
        chosen = () if self._index else tuple(range(len(self.examples)))
        for stage in stages:
            look, seen = pages[0].look, view(pages, stage)
            if self._index:
                chosen = _nearest(self._index.scores(look, seen), self._index.starts, chosen)
            yield self._matchers(chosen).match(look, seen, stage)

    def layout(self, matcher: Matcher, example: int) -> TypeLayout:
        """Return the layout of one of a matcher's examples."""
        peers = matcher.peers(example).tolist()
        aligned = self._aligned(tuple(matcher.examples[index] for index in peers))
        return aligned.layout(peers.index(example))

    def doubtful(self) -> Iterator[ExampleFeatures]:
        """Yield the examples worth checking for a wrong label. In a large model, only its outliers are."""
        return self._index.outliers() if self._index else map(ExampleFeatures, self.examples)


def _nearest(scores: Vector, starts: Indices, earlier: tuple[int, ...]) -> tuple[int, ...]:
    listed = np.zeros(len(scores))
    listed[list(earlier)] = scores[list(earlier)]
    best, had = np.maximum.reduceat([scores, listed], starts[:-1], axis=1)
    if earlier and np.all((best < RIVAL * best.max()) | (had >= best - AS_GOOD)):
        return earlier
    types = np.argsort(-best, kind="stable")[:TYPES]
    own = (
        start + np.argsort(-scores[start:end], kind="stable")[: EXAMPLES // len(types)]
        for start, end in zip(starts[types], starts[types + 1], strict=True)
    )
    return tuple(np.sort(np.concatenate([*own])).tolist())
