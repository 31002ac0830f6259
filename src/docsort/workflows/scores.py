"""The rates by which a sorter is judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Outcome(NamedTuple):
    truth: str | None  # None for a type that was never taught.
    best: str | None
    accepted: bool


@dataclass(frozen=True)
class TypeScores:
    recall: float
    precision: float
    automation: float
    tested: int


@dataclass(frozen=True)
class Scores:
    """Rates run from 0 to 1, over all draws together. A rate of nothing is 0."""

    accuracy: float
    recall: float
    precision: float
    automation: float
    misfiled: float  # Of the accepted documents.
    misfiled_of_all: float
    unknown_filed: float
    known_tested: int
    unknown_tested: int
    per_type: dict[str, TypeScores]


def score(outcomes: Sequence[Outcome]) -> Scores:
    known = [outcome for outcome in outcomes if outcome.truth is not None]
    tested = Counter(outcome.truth for outcome in outcomes if outcome.truth is not None)
    named = Counter(outcome.best for outcome in known)
    right = Counter(outcome.best for outcome in known if outcome.best == outcome.truth)
    filed = Counter(outcome.best for outcome in known if outcome.best == outcome.truth and outcome.accepted)
    accepted = [outcome for outcome in outcomes if outcome.accepted]
    per_type = {
        name: TypeScores(right[name] / count, _rate(right[name], named[name]), filed[name] / count, count)
        for name, count in sorted(tested.items())
    }
    accuracy, wrong = _rate(right.total(), len(known)), len(accepted) - filed.total()
    return Scores(
        accuracy=accuracy,
        recall=accuracy,  # Weighted by documents, the two are the same.
        precision=_rate(sum(each.precision * each.tested for each in per_type.values()), len(known)),
        automation=_rate(filed.total(), len(known)),
        misfiled=_rate(wrong, len(accepted)),
        misfiled_of_all=_rate(wrong, len(outcomes)),
        unknown_filed=_rate(sum(outcome.truth is None for outcome in accepted), len(outcomes) - len(known)),
        known_tested=len(known),
        unknown_tested=len(outcomes) - len(known),
        per_type=per_type,
    )


def _rate(part: float, whole: int) -> float:
    return part / whole if whole else 0.0
