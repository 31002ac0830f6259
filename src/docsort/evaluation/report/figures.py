"""What the report shows, worked out from an evaluation's outcomes."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from docsort.evaluation.scores import Outcome
from docsort.results import Status

MISTAKES = 12
LABEL_WIDTH = 45
MATRIX_TYPES = 40  # More do not fit on a screen.


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix, which counts documents by true type and likeliest type."""

    types: list[str]
    left_out: int
    named: Counter[tuple[str | None, str | None]]  # By true and likeliest type.
    misfiled: Counter[tuple[str | None, str | None]]
    tested: Counter[str | None]

    @property
    def columns(self) -> list[str | None]:
        """The types shown, followed by None if some document had no likeliest type."""
        return [*self.types, *{best for _, best in self.named if best is None}]


def _judged(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Return the outcomes without the unfiled documents of untaught types.

    To leave a document of an untaught type unfiled is right, whichever type is nearest.
    """
    return [each for each in outcomes if each.accepted or not (each.truth is None or each.first)]


def confusion(outcomes: Sequence[Outcome]) -> Confusion:
    """Return the confusion matrix of these outcomes.

    It shows the `MATRIX_TYPES` most confused types at most.
    """
    outcomes = _judged(outcomes)
    named = Counter((each.truth, each.best) for each in outcomes)
    wrong = [each for each in outcomes if each.best != each.truth]
    confused = Counter(type for each in wrong for type in (each.truth, each.best))
    types = sorted({type for pair in named for type in pair if type is not None})
    shown = sorted(sorted(types, key=lambda type: -confused[type])[:MATRIX_TYPES])
    misfiled = Counter((each.truth, each.best) for each in wrong if each.accepted)
    return Confusion(
        shown, len(types) - len(shown), named, misfiled, Counter(each.truth for each in outcomes)
    )


@dataclass(frozen=True)
class Mistake:
    """A file's surest wrong answer, with how often it was given and how often the file was tested."""

    worst: Outcome
    times: int
    tested: int
    sample: Path | None  # A document of the type that it was taken for.


def worst_mistakes(outcomes: Sequence[Outcome]) -> list[Mistake]:
    """Return up to `MISTAKES` files that got a wrong type, each once.

    Misfiled documents come first, then those with the wrong likeliest type, and among each the surest first.
    """
    tested = Counter(each.file for each in outcomes)
    samples = {each.truth: each.file for each in sorted(outcomes, key=_sureness) if each.best == each.truth}
    wrong = [each for each in _judged(outcomes) if each.best not in (each.truth, None)]
    worst = {each.file: each for each in sorted(wrong, key=_sureness)}
    times = Counter((each.file, each.best, each.accepted) for each in wrong)
    return [
        Mistake(
            each,
            times[each.file, each.best, each.accepted],
            tested[each.file],
            samples.get(each.best),
        )
        for each in sorted(worst.values(), key=_sureness, reverse=True)[:MISTAKES]
    ]


def _sureness(outcome: Outcome) -> tuple[bool, bool, float]:
    return outcome.accepted, outcome.result.status is Status.REVIEW, outcome.result.confidence


def tradeoff(outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
    """Return the misfiled rate and the automation at each confidence, were all from there upwards filed."""
    known = sum(each.truth is not None for each in outcomes)
    surest = sorted(
        (each for each in outcomes if each.best is not None), key=lambda each: -each.result.confidence
    )
    points, filed = [], Counter[bool]()
    for _, alike in groupby(surest, lambda each: each.result.confidence):
        filed.update(each.best == each.truth for each in alike)
        points.append((filed[False] / filed.total(), filed[True] / max(known, 1)))
    return points


class Chart:
    """Each method's curve of automation against misfiling, in pixels.

    Misfiling has a square-root scale, since its small values matter most.
    """

    width, height = 640, 300

    def __init__(self, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        curves = {name: [(0.0, 0.0), *tradeoff(own)] for name, own in outcomes.items()}
        most = max(misfiled for curve in curves.values() for misfiled, _ in curve)
        steps = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
        self._end = next(step for step in steps if step >= max(most, 0.05))
        self.ticks = [0.0]
        for step in steps:
            if step <= self._end and self.x(step) - self.x(self.ticks[-1]) >= LABEL_WIDTH:
                self.ticks.append(step)
        self.lines = {
            name: " ".join(point for point, _ in groupby(f"{self.x(x)},{self.y(y)}" for x, y in curve))
            for name, curve in curves.items()
        }

    def x(self, misfiled: float) -> int:
        """Return the horizontal pixel of a misfiled rate."""
        return round(self.width * math.sqrt(min(misfiled / self._end, 1)))

    def y(self, automation: float) -> int:
        """Return the vertical pixel of an automation rate."""
        return round(self.height * (1 - automation))
