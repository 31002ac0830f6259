"""Measuring a document against the examples: which type it is most like, and how well it fits that type."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.features.look import likeness
from docsort.methods.default import titles
from docsort.methods.default.terms import Cosines, Indices, Vocabulary
from docsort.methods.default.views import JOINED, STAGES, Terms, View
from docsort.ocr.runtime import Floats

# The kernel's parts. Telling grams find a brand in a layout never seen; common words and look sort genres.
GRAM_SHARE, WORD_SHARE, LOOK_SHARE = 0.5, 0.5, 0.29
RIDGE = 0.02
# A type's telling text is what its so many nearest examples share. So a type may hold many layouts, and
# one with hundreds of examples is judged like one with five.
NEIGHBOURS = 5
CORE_STAGE = 2  # Text that examples share further down is boilerplate, which changes from year to year.
# Among the few types whose scores are close, the one with more of its telling text found gains on the others.
CONTENDERS, CLOSE_CALL, TIE_BREAK = 3, 0.4, 0.15


@dataclass(frozen=True)
class Specimen:
    """An example, as it would be seen at each stage."""

    type: str
    look: Floats
    views: Sequence[View]


@dataclass(frozen=True)
class Fit:
    """How well a document fits one type."""

    found: float  # The logarithms of how much text that all its neighbours share, and no other type has,
    missing: float  # is there and is not.
    look: float  # The likeness to the nearest of them.
    neighbours: Indices
    telling: Terms

    @property
    def sparse(self) -> float:
        """A few examples share much by chance, so more of it will be missing."""
        return 1 / len(self.neighbours)


@dataclass(frozen=True)
class Match:
    text: Vector  # Each type's score, in two parts.
    look: Vector
    best: int
    fit: Fit
    likeness: Vector  # To each example.
    untitled: bool


class Matcher:
    """Kernel ridge regression for each stage. It does not depend on the order of the examples."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self.types = sorted({specimen.type for specimen in specimens})
        numbers = {name: number for number, name in enumerate(self.types)}
        self._labels = labels = np.array([numbers[specimen.type] for specimen in specimens], np.intp)
        self._looks = np.array([specimen.look for specimen in specimens])
        self._texts = [specimen.views[JOINED] for specimen in specimens]
        self._grams = grams = Vocabulary([specimen.views[JOINED].grams for specimen in specimens], labels)
        words = Vocabulary([specimen.views[JOINED].words for specimen in specimens], labels)
        # A gram counts by how many examples of one type have it, and how few others.
        telling = grams.top / grams.total * grams.top.clip(1, NEIGHBOURS)
        # A word counts by its rarity, and half if seen once, since it may be misread or a one-off.
        rarity = (np.log((len(labels) + 1) / words.total) + 0.1) * np.where(words.total > 1, 1, 0.5)
        new_word = (np.log(len(labels) + 1) + 0.1) / 2
        looks = LOOK_SHARE * likeness(self._looks, self._looks) + RIDGE * np.eye(len(labels))
        targets = np.eye(len(self.types))[labels] - 1 / len(self.types)
        self._rows, self._stages = [], []
        for stage in STAGES:
            views = [specimen.views[stage] for specimen in specimens]
            self._rows.append(grams.rows([view.grams for view in views], [view.stress for view in views]))
            by_gram = Cosines(grams, self._rows[stage], telling, 1.0)
            by_word = Cosines(words, words.rows([view.words for view in views]), rarity, new_word)
            # The added 1 is an intercept, which keeps a type with many examples from drawing in strangers.
            kernel = GRAM_SHARE * by_gram.among() + WORD_SHARE * by_word.among() + looks + 1
            self._stages.append((by_gram, by_word, np.linalg.solve(kernel, targets)))

    def compare_look(self, look: Floats) -> Vector:
        return np.asarray(likeness(look[None], self._looks)[0], np.float64)

    def match(self, looks: Vector, view: View, stage: int) -> Match:
        by_gram, by_word, dual = self._stages[stage]
        texts = GRAM_SHARE * by_gram.to(view.grams, view.stress)
        texts += WORD_SHARE * by_word.to(view.words, np.ones(len(view.words)))
        text, look = texts @ dual, (LOOK_SHARE * looks + 1) @ dual
        overall = (texts + LOOK_SHARE * looks) / (1 + LOOK_SHARE)
        present = self._grams.spread(view.grams, view.stress) > 0
        scores = text + look
        close = [int(k) for k in np.argsort(-scores)[:CONTENDERS] if scores[k] > scores.max() - CLOSE_CALL]
        fits = {k: self._fit(k, overall, looks, present, stage) for k in close}
        most = max(fit.found for fit in fits.values())
        text -= TIE_BREAK * np.array([most - (fits[k].found if k in fits else 0) for k in range(len(text))])
        best = max(close, key=lambda k: text[k] + look[k])
        untitled = titles.lacks_title(view, [self._texts[index] for index in fits[best].neighbours])
        return Match(text, look, best, fits[best], overall, untitled)

    def _fit(self, label: int, overall: Vector, looks: Vector, present: NDArray[np.bool_], stage: int) -> Fit:
        members = np.flatnonzero(self._labels == label)
        neighbours = members[np.argsort(-overall[members], kind="stable")[:NEIGHBOURS]]
        exclusive = 1 / (1 + self._grams.elsewhere(label))
        columns, share = self._shared(neighbours, stage if stage == JOINED else min(stage, CORE_STAGE))
        core = share**8 * exclusive[columns] ** 2
        found, missing = np.log1p([core @ present[columns], core @ ~present[columns]]).tolist()
        telling = self._grams.terms[columns[(share > 0.5) & (exclusive[columns] >= 0.5)]]
        return Fit(found, missing, float(looks[neighbours].max()), neighbours, telling)

    def _shared(self, examples: Indices, stage: int) -> tuple[Indices, Vector]:
        """The grams that these examples have by this stage, and the share of them that has each."""
        rows = self._rows[stage]
        own = [rows.indices[rows.indptr[example] : rows.indptr[example + 1]] for example in examples]
        columns, counts = np.unique(np.concatenate(own), return_counts=True)
        return columns, counts / len(examples)
