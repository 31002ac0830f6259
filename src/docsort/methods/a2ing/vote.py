"""A2ING's criterion: the nearest neurons vote, and a person is asked unless the margin is wide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from docsort.evidence.weights import Vector
from docsort.methods.a2ing.gas import Gas
from docsort.results import Status

VOTERS = 3
SHARPNESS = 10
MIN_MARGIN = 0.5
CLOSEST = 0.2  # Of the reach. A copy of an example would otherwise have an infinite vote.


@dataclass(frozen=True)
class Vote:
    chances: dict[str | None, float]  # None is "new to me". Types come nearest first.

    @property
    def best(self) -> str | None:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def status(self) -> Status:
        if self.best is None:
            return Status.UNKNOWN
        first, second, *_ = sorted(self.chances.values(), reverse=True)
        return Status.ACCEPTED if first - second >= MIN_MARGIN else Status.REVIEW

    @property
    def accepted(self) -> str | None:
        return self.best if self.status is Status.ACCEPTED else None


def vote(gases: Mapping[str, Gas], point: Vector, reach: float) -> Vote:
    """A neuron at the distance `reach` has one vote, and so has "new to me"."""
    neurons = [(distance, name) for name, gas in gases.items() for distance in gas.distances(point).tolist()]
    neurons.sort(key=lambda neuron: neuron[0])
    votes: dict[str | None, float] = dict.fromkeys([*(name for _, name in neurons), *gases], 0.0)
    votes[None] = 1.0
    for distance, name in neurons[:VOTERS]:
        votes[name] += max(distance / reach, CLOSEST) ** -SHARPNESS
    total = sum(votes.values())
    return Vote({name: each / total for name, each in votes.items()})


def joined(votes: Sequence[Vote]) -> tuple[Status, dict[str | None, float]]:
    """One classifier's acceptance is enough, unless another accepts another type."""
    sure = [each for each in votes if each.accepted is not None]
    heard = sure or votes
    mean = Vote({name: fmean(each.chances[name] for each in heard) for name in heard[-1].chances})
    if len({each.best for each in sure}) == 1:
        return Status.ACCEPTED, mean.chances
    strange = all(each.best is None for each in votes)
    return Status.UNKNOWN if strange else Status.REVIEW, mean.chances
