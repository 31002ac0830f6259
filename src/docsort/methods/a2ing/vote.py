"""A2ING's criterion: the nearest neurons vote, and a person is asked unless the margin is wide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from docsort.evidence.beliefs import Vector
from docsort.methods.a2ing.gas import Gas
from docsort.results import Status

# The published criterion could not be checked. These three were set first, and the reaches fitted to them.
VOTERS = 3
SHARPNESS = 10  # A vote falls with this power of the distance.
MIN_MARGIN = 0.5  # Between the two largest shares of the vote. A lone rival is outvoted three to one.
# A neuron reaches this share of its classifier's reach, and further by this many AING thresholds, so
# that a type whose pages hardly vary turns look-alikes away. From a grid on shops, expenses and forms.
LEAST_REACH = 0.4
STRETCH = 1.2
CLOSEST = 0.2  # Of the reach. A copy of an example would otherwise have an infinite vote.


@dataclass(frozen=True)
class Vote:
    """Each type's share of the neurons' vote on one page."""

    chances: dict[str | None, float]  # None is "new to me". Types come nearest first, which breaks ties.

    @property
    def best(self) -> str | None:
        """The type with the largest share, or None if a new type is likeliest."""
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def status(self) -> Status:
        """Whether the page is accepted, unknown or for review. Acceptance needs a lead of `MIN_MARGIN`."""
        if self.best is None:
            return Status.UNKNOWN
        first, second, *_ = sorted(self.chances.values(), reverse=True)
        return Status.ACCEPTED if first - second >= MIN_MARGIN else Status.REVIEW

    @property
    def accepted(self) -> str | None:
        """The best type if it is accepted, or else None."""
        return self.best if self.status is Status.ACCEPTED else None


def vote(gases: Mapping[str, Gas], point: Vector, reach: float) -> Vote:
    """Return the vote of the neurons nearest to a point.

    A neuron at the edge of its own reach, which is `reach` at most, has one vote. So has "new to me".
    """
    neurons = [
        (distance, name, neuron)
        for name, gas in gases.items()
        for distance, neuron in zip(gas.distances(point).tolist(), gas.neurons, strict=True)
    ]
    neurons.sort(key=lambda each: each[0])
    votes: dict[str | None, float] = dict.fromkeys([*(name for _, name, _ in neurons), *gases], 0.0)
    votes[None] = 1.0
    for distance, name, neuron in neurons[:VOTERS] if point.any() else ():
        own = min(reach, LEAST_REACH * reach + STRETCH * gases[name].threshold(neuron))
        votes[name] += max(distance / own, CLOSEST) ** -SHARPNESS
    total = sum(votes.values())
    return Vote({name: each / total for name, each in votes.items()})


def joined(votes: Sequence[Vote]) -> tuple[Status, dict[str | None, float]]:
    """Return the status and the chances that several classifiers' votes give together.

    One classifier's acceptance is enough, unless another accepts another type.
    """
    sure = [each for each in votes if each.accepted is not None]
    heard = sure or votes
    mean = Vote({name: fmean(each.chances[name] for each in heard) for name in heard[-1].chances})
    if len({each.best for each in sure}) == 1:
        return Status.ACCEPTED, mean.chances
    strange = all(each.best is None for each in votes)
    return Status.UNKNOWN if strange else Status.REVIEW, mean.chances
