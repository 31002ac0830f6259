"""Measuring a document against the examples: which type it is most like, and how well it fits that type."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.features import text
from docsort.methods.default.example_features import ExampleFeatures
from docsort.methods.default.kernel import LOOK_SHARE, NEIGHBOURS, TOTAL, Kernel
from docsort.methods.default.layouts import TypeLayout
from docsort.methods.default.regression import Regression
from docsort.methods.default.terms import Indices
from docsort.methods.default.views import FIRST_PAGE, LAST_STAGE, View
from docsort.ocr.runtime import Floats

CORE_STAGE = 2  # Text that examples share further down is boilerplate, which changes from year to year.
# The types worth verifying are the few that score best, and all that are nearly as near as the nearest, as
# one sender's kinds of document are.
BEST_FEW, NEARLY_AS_NEAR, MOST_CONTENDERS = 3, 0.85, 10
PEERS = 8  # A layout is learned from so many examples.
# An example stands apart if three or more others share so many telling grams, and it has under this share.
COMMON_GRAMS, APART = 8, 0.1


@dataclass(frozen=True)
class Contender:
    """A type that a document may be of, and how much it resembles that type's nearest examples."""

    label: int
    neighbours: Indices  # The nearest first.
    signals: dict[str, float]


@dataclass(frozen=True)
class Match:
    """A document's likeness to the examples, at one stage of reading."""

    matcher: Matcher
    view: View
    stage: int
    scores: Vector  # For each type. A sure one has nearly 1.
    likeness: Vector  # To each example, from 0 to 1,
    looks: Vector  # and the same for the look alone.

    @cached_property
    def contenders(self) -> list[Contender]:
        """The types worth verifying, the best scoring first."""
        order = np.argsort(-self.scores, kind="stable")
        near = self._nearness[order] >= max(NEARLY_AS_NEAR * self._nearness.max(), 0.5)
        chosen = order[near | (np.arange(len(order)) < BEST_FEW)][:MOST_CONTENDERS]
        return [self.contender(label) for label in chosen.tolist()]

    def contender(self, label: int) -> Contender:
        """Return the signals of how much the document resembles a type."""
        matcher, count = self.matcher, len(self.scores)
        members, others = matcher.members(label), np.arange(count) != label
        neighbours = members[np.argsort(-self.likeness[members], kind="stable")[:NEIGHBOURS]]
        shortage = (NEIGHBOURS / len(neighbours) - 1) / (NEIGHBOURS - 1)  # 1 for one example, 0 for five.
        signals = {
            "score": self.scores[label] + 1 / count * (count > 1),
            "lead": (self.scores[label] - self.scores[others].max()) if count > 1 else 0,
            "nearness": self.likeness[neighbours[0]],
            "nearer": self._nearness[label] - self._nearness[others].max(initial=0),
            "look": self.looks[neighbours].max(),
            **self._telling_signals(label, neighbours),
            "few_examples": 1 / len(neighbours),
            "far_from_few_examples": shortage * (1 - self.likeness[neighbours[0]]) ** 2,
            "few_types": 1 / count,
            "confusion": matcher.regression.confusion[label],
            "varied": 1 - min(max(matcher.regression.weakest, 0), 1),
            "unread": self.view.unread / 4,
        }
        return Contender(label, neighbours, signals)

    def nearest_suspect(self, label: int) -> tuple[ExampleFeatures, float]:
        """Return the nearest suspect of another type, and how much nearer it is than this type's examples.

        Where there is no suspect, that is minus infinity.
        """
        matcher = self.matcher
        is_rival = matcher.regression.suspect & (matcher.kernel.labels != label)
        leads = np.where(is_rival, self.likeness - self._nearness[label], -np.inf)
        return matcher.examples[int(leads.argmax())], float(leads.max())

    def _telling_signals(self, label: int, neighbours: Indices) -> dict[str, float]:
        """Return how much is there of the text that the neighbours share and no other type has."""
        stage = CORE_STAGE if CORE_STAGE < self.stage < LAST_STAGE else self.stage
        heading = self.matcher.telling(label, neighbours, stage, strictness=8)
        body = self.matcher.telling(label, neighbours, FIRST_PAGE, strictness=8)
        common = self.matcher.telling(label, neighbours, FIRST_PAGE, strictness=2)
        found, body_found = float(heading @ self._present), float(body @ self._present)
        columns, starts, sizes = self._words
        by_word = np.add.reduceat(np.append(common, 0)[columns], starts) / sizes if len(sizes) else sizes
        return {
            "heading_found": math.log1p(found) / 3,
            "heading_missing": math.log1p(heading.sum() - found) / 3,
            "body_found": math.log1p(body_found) / 3,
            "body_share": body_found / (body.sum() + 5),
            "common_found": math.log1p(float(common @ self._present)) / 3,
            # One whole word, such as a brand, in any layout. A lone example cannot show which word that is.
            "word_found": by_word.max(initial=0) * (1 - 1 / len(neighbours)),
        }

    @cached_property
    def _nearness(self) -> Vector:
        """The likeness to each type's nearest example."""
        starts = np.searchsorted(self.matcher.kernel.labels, range(len(self.scores)))
        return np.asarray(np.maximum.reduceat(self.likeness, starts))

    @cached_property
    def _present(self) -> Vector:
        """For each gram of the examples, 1 if the document has it."""
        return self.matcher.kernel.grams.spread(self.view.grams, np.ones(len(self.view.grams)))

    @cached_property
    def _words(self) -> tuple[Indices, Indices, Vector]:
        """The columns of each word's grams, where each word starts among them, and what it is divided by."""
        grams = (text.grams(word, whole=False) for line in self.view.texts for word in line.split())
        words = [sorted(own) for own in grams if own]
        columns = self.matcher.kernel.grams.columns(np.array([*chain(*words)], np.uint32))
        counts = np.array([*map(len, words)], np.intp)
        return columns, counts.cumsum() - counts, counts.clip(3).astype(float)  # A short word says less.


class Matcher:
    """Measures documents against some examples."""

    def __init__(self, examples: Sequence[ExampleFeatures]) -> None:
        self.examples, self.kernel = examples, Kernel(examples)
        self.types, self.regression = self.kernel.types, Regression(self.kernel)
        self._holders = self.kernel.grams.holders(np.flatnonzero(~self.regression.suspect))
        self.elsewhere = lru_cache(MOST_CONTENDERS * 2)(self._elsewhere)
        self.exclusive = lru_cache(len(examples))(self._exclusive)

    def match(self, look: Floats, view: View, stage: int) -> Match:
        """Return a document's likeness to each example, and its score for each type."""
        texts, looks = self.kernel.to_text(view, stage), self.kernel.to_look(look)
        both = texts + LOOK_SHARE * looks
        return Match(self, view, stage, (both + 1) @ self.regression.dual(stage), both / TOTAL, looks)

    def telling(self, label: int, examples: Indices, stage: int, strictness: int) -> Vector:
        """Return how telling each gram is of a type: 1 if all these examples have it and no other type does.

        The stricter, the less a gram counts that only some of them have.
        """
        columns, share = self.kernel.grams.shared(examples, stage)
        worth = np.zeros(len(self.kernel.grams.terms))
        worth[columns] = share**strictness / (1 + self.elsewhere(label)[columns]) ** 2
        return worth

    def _exclusive(self, label: int, layout: TypeLayout) -> Vector:
        """Return the share of each fixed line's text that no other type has."""
        alone = np.append(self.elsewhere(label) == 0, True)
        grams = (np.fromiter(text.grams(line.text), np.uint32) for line in layout.lines)
        return np.array([alone[self.kernel.grams.columns(own)].sum() / max(len(own), 1) for own in grams])

    def peers(self, example: int) -> Indices:
        """Return an example and the nearest others of its type, from which its layout is learned."""
        members = self.members(self.kernel.labels[example])
        likeness = np.where(members == example, np.inf, self.regression.likeness[example, members])
        return np.sort(members[np.argsort(-likeness, kind="stable")[:PEERS]])

    def _elsewhere(self, label: int) -> Indices:
        """Return how many examples of other types have each gram."""
        return self._holders - self.kernel.grams.holders(self.members(label))

    def members(self, label: int) -> Indices:
        """Return a type's examples, without the suspects.

        One mislabelled example would give two types the same text, so that it told of neither.
        """
        return np.flatnonzero((self.kernel.labels == label) & ~self.regression.suspect)

    def stands_apart(self, example: int, among: Indices) -> bool:
        """Return whether an example lacks the text that these others of its type share."""
        grams, others = self.kernel.grams, among[among != example]
        if len(others) < 3:
            return False
        columns, share = grams.shared(others, FIRST_PAGE)
        common = columns[(share == 1) & (self.elsewhere(self.kernel.labels[example])[columns] == 0)]
        return len(common) >= COMMON_GRAMS and grams.holders(np.array([example]))[common].mean() < APART
