"""Measuring a document against the examples: which type it is most like, and how well it fits that type."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.methods.default import titles
from docsort.methods.default.kernel import LOOK_SHARE, NEIGHBOURS, TOTAL, Kernel
from docsort.methods.default.regression import SUSPECT_MARGIN, Regression
from docsort.methods.default.specimens import Specimen
from docsort.methods.default.terms import Indices
from docsort.methods.default.views import FIRST_PAGE, JOINED, Terms, View
from docsort.ocr.runtime import Floats

CORE_STAGE = 2  # Text that examples share further down is boilerplate, which changes from year to year.
# Among the few types whose scores are close, the one with more of its telling text found gains on the others.
CONTENDERS, CLOSE_CALL, TIE_BREAK = 3, 0.4, 0.15
# An example stands apart if three or more others share so many telling grams, and it has under this share.
COMMON_GRAMS, APART = 8, 0.1
SLIGHT = 20  # Grams, about a line. They count as found in `Fit.lacking`, since a share of fewer says little.


@dataclass(frozen=True)
class Fit:
    """How well a document fits one type."""

    found: float  # The logarithms of how much text that all its neighbours share, and no other type has,
    missing: float  # is there and is not.
    lacking: float  # The share of such text that is not there, with the boilerplate.
    look: float  # The likeness to the nearest of them.
    neighbours: Indices
    telling: Terms

    @property
    def sparse(self) -> float:
        """A few examples share much by chance, so more of it will be missing."""
        return 1 / len(self.neighbours)

    @property
    def scarcity(self) -> float:
        """0 with all the neighbours that a type should have."""
        return self.sparse - 1 / NEIGHBOURS


@dataclass(frozen=True)
class Match:
    matcher: "Matcher"
    view: View
    stage: int
    text: Vector  # Each type's score, in two parts.
    look: Vector
    best: int
    fit: Fit
    likeness: Vector  # To each example.

    @property
    def type(self) -> str:
        return self.matcher.types[self.best]

    @property
    def nearness(self) -> float:
        return float(self.likeness[self.fit.neighbours[0]])

    @cached_property
    def unshared(self) -> float:
        """The share of the neighbours' common heading that no other type has."""
        columns, share = self.matcher.kernel.grams.shared(self.fit.neighbours, CORE_STAGE)
        return float(share**2 @ (self.matcher.elsewhere(self.best)[columns] == 0) / (share @ share + 1))

    @cached_property
    def untitled(self) -> bool:
        return titles.lacks_title(self.view, [self.matcher.specimens[k].whole for k in self.fit.neighbours])

    @property
    def rival_nearness(self) -> float:
        return float(self.likeness[self.matcher.kernel.labels != self.best].max(initial=0))

    @property
    def objection(self) -> Specimen | None:
        """A suspect of another type that is clearly nearest. A person's word is never just outvoted."""
        nearest, matcher = int(self.likeness.argmax()), self.matcher
        clear = self.likeness[nearest] > self.nearness + SUSPECT_MARGIN
        objects = matcher.regression.suspect[nearest] and matcher.kernel.labels[nearest] != self.best
        return matcher.specimens[nearest] if clear and objects else None


class Matcher:
    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self.specimens, self.kernel = specimens, Kernel(specimens)
        self.types, self.regression = self.kernel.types, Regression(self.kernel)
        self._holders = self.kernel.grams.holders(np.flatnonzero(~self.regression.suspect))

    def match(self, look: Floats, view: View, stage: int) -> Match:
        texts, looks, dual = (
            self.kernel.to_text(view, stage),
            self.kernel.to_look(look),
            self.regression.dual(stage),
        )
        text, seen = texts @ dual, (LOOK_SHARE * looks + 1) @ dual
        overall = (texts + LOOK_SHARE * looks) / TOTAL
        present = self.kernel.grams.spread(view.grams, view.stress) > 0
        scores = text + seen
        close = [int(k) for k in np.argsort(-scores)[:CONTENDERS] if scores[k] > scores.max() - CLOSE_CALL]
        fits = {k: self._fit(k, overall, looks, present, stage) for k in close}
        most = max(fit.found for fit in fits.values())
        text -= TIE_BREAK * np.array([most - (fits[k].found if k in fits else 0) for k in range(len(text))])
        best = max(close, key=lambda k: text[k] + seen[k])
        return Match(self, view, stage, text, seen, best, fits[best], overall)

    def elsewhere(self, label: int) -> Indices:
        """How many examples of other types have each gram."""
        return self._holders - self.kernel.grams.holders(self.members(label))

    def members(self, label: int) -> Indices:
        """Without the suspects, one of which would leave two types with no telling text."""
        return np.flatnonzero((self.kernel.labels == label) & ~self.regression.suspect)

    def stands_apart(self, example: int, among: Indices) -> bool:
        """Whether an example lacks the text that these others of its type share."""
        grams, others = self.kernel.grams, among[among != example]
        if len(others) < 3:
            return False
        columns, share = grams.shared(others, FIRST_PAGE)
        common = columns[(share == 1) & (self.elsewhere(self.kernel.labels[example])[columns] == 0)]
        return len(common) >= COMMON_GRAMS and grams.holders(np.array([example]))[common].mean() < APART

    def _fit(self, label: int, overall: Vector, looks: Vector, present: NDArray[np.bool_], stage: int) -> Fit:
        grams, members, elsewhere = self.kernel.grams, self.members(label), self.elsewhere(label)
        neighbours = members[np.argsort(-overall[members], kind="stable")[:NEIGHBOURS]]

        def core(stage: int) -> tuple[float, float, Terms]:
            columns, share = grams.shared(neighbours, stage)
            exclusive = 1 / (1 + elsewhere[columns])
            weights, telling = share**8 * exclusive**2, columns[(share > 0.5) & (exclusive >= 0.5)]
            return float(weights @ present[columns]), float(weights @ ~present[columns]), grams.terms[telling]

        there, absent, _ = whole = core(stage)
        found, missing, telling = core(CORE_STAGE) if CORE_STAGE < stage < JOINED else whole
        lacking = absent / (there + absent + SLIGHT)
        return Fit(np.log1p(found), np.log1p(missing), lacking, looks[neighbours].max(), neighbours, telling)
