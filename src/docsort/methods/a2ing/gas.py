"""AING, the Adaptive Incremental Neural Gas (Bouguelia et al., 2013), for the points of one type."""

import random
from dataclasses import dataclass, field

import numpy as np

from docsort.evidence.beliefs import Vector

NEIGHBOUR_RATE = 0.01  # Of the winner's, as published.
MAX_NEURONS = 40  # A type's. Streams of the corpora never reach it; it bounds the cost of a longer one.


@dataclass(eq=False)
class Neuron:
    """A prototype vector, with statistics of the points that it stands for and edges to its neighbours."""

    vector: Vector
    count: int = 0  # The points that it has taken since it was made,
    spread: float = 0.0  # and their summed distance.
    ages: dict[Neuron, int] = field(default_factory=dict, repr=False)  # Of the edge to each neighbour.

    def distance(self, point: Vector) -> float:
        """Return the Euclidean distance to a point."""
        return float(np.linalg.norm(self.vector - point))

    def link(self, other: Neuron) -> None:
        """Join two neurons by an edge, or reset the age of the edge that they have."""
        self.ages[other] = other.ages[self] = 0


class Gas:
    """The neurons of one type, which grow and move as points arrive."""

    def __init__(self) -> None:
        self.neurons: list[Neuron] = []
        self._kappa = 0.0
        self._chance = random.Random(0)

    def distances(self, point: Vector) -> Vector:
        """Return each neuron's distance to a point."""
        vectors = np.reshape([neuron.vector for neuron in self.neurons], (len(self.neurons), len(point)))
        return np.asarray(np.linalg.norm(vectors - point, axis=1))

    def threshold(self, neuron: Neuron) -> float:
        """Return the distance within which a point belongs to a neuron.

        It is the mean distance to its own points and its neighbours', or else half way to the nearest neuron.
        """
        count = neuron.count + sum(other.count for other in neuron.ages)
        if not count:
            # The nearest of all is the neuron itself, which leaves 0 for one that is alone.
            return float(np.sort(self.distances(neuron.vector))[:2].max() / 2)
        beside = sum(other.count * other.distance(neuron.vector) for other in neuron.ages)
        return (neuron.spread + beside) / count

    def learn(self, point: Vector) -> None:
        """Add a point, as a new neuron or by moving the nearest. Beyond `MAX_NEURONS`, neurons are merged."""
        nearest = self._nearest(point)
        self._place(Neuron(point), nearest, [y.distance(point) > self.threshold(y) for y in nearest], 1)
        while len(self.neurons) > MAX_NEURONS:
            self._merge()

    def widen(self, size: int) -> None:
        """Pad each neuron's vector with zeros to this size, after the vocabulary has grown."""
        for neuron in self.neurons:
            if len(neuron.vector) < size:
                neuron.vector = np.append(neuron.vector, np.zeros(size - len(neuron.vector)))

    def _nearest(self, point: Vector) -> list[Neuron]:
        """Return the two neurons nearest to a point, or none while there are fewer than two."""
        order = np.argsort(self.distances(point), kind="stable")
        return [self.neurons[index] for index in order[:2]] if len(order) > 1 else []

    def _place(self, new: Neuron, nearest: list[Neuron], beyond: list[bool], weight: int) -> None:
        if not nearest or beyond[0]:
            self.neurons.append(new)
        elif beyond[1]:
            self.neurons.append(new)
            new.link(nearest[0])
        else:
            self._absorb(new, nearest[0], nearest[1], weight)

    def _absorb(self, new: Neuron, first: Neuron, second: Neuron, weight: int) -> None:
        first.count += weight
        first.spread += new.spread + weight * first.distance(new.vector)
        rate = weight / first.count
        first.vector = first.vector + rate * (new.vector - first.vector)
        for other in first.ages:
            other.vector = other.vector + NEIGHBOUR_RATE * rate * (new.vector - other.vector)
            first.ages[other] = other.ages[first] = first.ages[other] + 1
        first.link(second)
        oldest = max(neuron.count for neuron in self.neurons)
        for other in [other for other, age in first.ages.items() if age > oldest]:
            del first.ages[other], other.ages[first]

    def _merge(self) -> None:
        """Merge neurons by replaying them as points.

        One that is light, or near another, is likely to be taken in.
        """
        old, self.neurons = self._chance.sample(self.neurons, len(self.neurons)), []
        vectors = np.array([neuron.vector for neuron in old])
        # The least step ends the merging even where all neurons coincide.
        self._kappa += max(float(np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).mean()), 1e-9)
        for neuron in old:
            neuron.ages.clear()
            nearest, weight = self._nearest(neuron.vector), max(neuron.count, 1)
            odds = [weight * y.distance(neuron.vector) / self._kappa for y in nearest]
            self._place(neuron, nearest, [self._chance.random() < each for each in odds], weight)
