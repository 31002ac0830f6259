"""The rates by which a sorter is judged."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from docsort.results import Result, Status


class Outcome(NamedTuple):
    """One test of a file: its true type and the result that it got."""

    file: Path
    truth: str | None  # None for a type that was never taught.
    result: Result
    first: bool = False  # Of its type in a stream, so that no model could have named it.

    @classmethod
    def of(cls, file: Path, truth: str | None, result: Result) -> Outcome:
        """Return an outcome whose result names the file and drops the candidates."""
        return cls(file, truth, replace(result, path=str(file), candidates=()))

    @property
    def best(self) -> str | None:
        """The likeliest type, whether or not it was accepted."""
        return self.result.best

    @property
    def accepted(self) -> bool:
        """Whether the document would be filed with no person."""
        return self.result.status is Status.ACCEPTED


@dataclass(frozen=True)
class TypeScores:
    """The rates of one type, from 0 to 1, and how many tests they rest on."""

    recall: float
    precision: float
    automation: float
    tested: int

    @property
    def f1(self) -> float:
        """The harmonic mean of recall and precision."""
        return _rate(2 * self.recall * self.precision, self.recall + self.precision)


@dataclass(frozen=True)
class Scores:
    """The rates of one method, from 0 to 1, over all draws together. A rate of nothing is 0."""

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
    asked: float | None = None  # In a stream.


def score(outcomes: Sequence[Outcome]) -> Scores:
    """Return the rates of these outcomes, overall and for each type."""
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


def score_streams(streams: Sequence[Sequence[Outcome]]) -> Scores:
    """Return the rates of these streams, with the share of known documents that needed a person.

    Recall and precision are of accepted documents, over the last third of each stream's known ones.
    """
    whole = score([outcome for stream in streams for outcome in stream])
    known = [[outcome for outcome in stream if outcome.truth is not None] for stream in streams]
    late = [outcome for stream in known for outcome in stream[2 * len(stream) // 3 :]]
    # A document that is not accepted names no type.
    answered = score([each._replace(result=replace(each.result, best=each.result.type)) for each in late])
    accepted = [outcome for outcome in late if outcome.accepted]
    return replace(
        whole,
        recall=answered.recall,
        precision=_rate(sum(outcome.best == outcome.truth for outcome in accepted), len(accepted)),
        per_type=answered.per_type,
        asked=_rate(sum(not outcome.accepted for stream in known for outcome in stream), whole.known_tested),
    )


def headline(scores: Scores) -> dict[str, str]:
    """Return the names of the rates that sum up this evaluation, each with the words that follow it."""
    meanings = {
        "accuracy": "of known documents have the right likeliest type",
        "automation": "of known documents are filed rightly with no person",
    }
    if scores.asked is not None:
        meanings = {
            "asked": "of known documents need a person, from an empty model on",
            "recall": "of known documents in the last third are filed rightly",
            "precision": "of those filed in the last third are right",
        }
    unknown = {"unknown_filed": "of unknown documents are filed"} if scores.unknown_tested else {}
    return meanings | {"misfiled": "of filed documents are under a wrong type"} | unknown


def served_best(scores: Mapping[str, Scores]) -> dict[str, list[str]]:
    """Return, for each type, the methods with its highest F1. There are none if that is 0."""
    best = {}
    for type in next(iter(scores.values())).per_type:
        f1 = {method: round(own.per_type[type].f1, 9) for method, own in scores.items()}
        best[type] = [method for method in f1 if f1[method] == max(f1.values()) > 0]
    return best


def _rate(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
