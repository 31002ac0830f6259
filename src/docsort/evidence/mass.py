"""Mass functions on any sets of hypotheses. All is exact, and costs in proportion to the focal sets."""

import math
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import reduce

import numpy as np

from docsort.evidence.beliefs import Beliefs
from docsort.evidence.choices import Decision, Thresholds
from docsort.evidence.deciding import by_belief
from docsort.evidence.dempster import EMPTY, LogMasses, conflict_of, conjoin, in_logs, normalised
from docsort.evidence.ruling import Focal, Ruling

TOTAL_TOLERANCE = 1e-6  # Lets through masses that were single-precision floats.


class Mass:
    """One source's evidence, as masses on sets of hypotheses.

    A set is any collection of hypotheses; a plain string is a set of one.
    """

    def __init__[Hypotheses: Iterable[str]](
        self, frame: Iterable[str], masses: Mapping[Hypotheses, float]
    ) -> None:
        self.frame = tuple(sorted(set(frame)))
        self._bits = {name: 1 << index for index, name in enumerate(self.frame)}
        for members, mass in masses.items():
            if not mass >= 0:
                raise ValueError(f"The mass of {members!r} is {mass}. Give a number from 0 to 1.")
        if abs((total := math.fsum(masses.values())) - 1) > TOTAL_TOLERANCE:
            raise ValueError(f"The masses total {total:g}. They must total 1.")
        self._logs = in_logs((self._mask(members), mass / total) for members, mass in masses.items())
        if EMPTY in self._logs:
            raise ValueError("The empty set cannot have a mass.")

    def __repr__(self) -> str:
        return f"Mass({self.frame}, { ({focal.types: focal.mass for focal in self.focal}) })"

    @property
    def focal(self) -> tuple[Focal, ...]:
        """The sets that have a mass, largest first."""
        return tuple(
            Focal(tuple(name for name, bit in self._bits.items() if members & bit), math.exp(mass))
            for members, mass in sorted(self._logs.items(), key=lambda item: (-item[1], item[0]))
        )

    def mass(self, hypotheses: Iterable[str]) -> float:
        """Return the mass of exactly this set."""
        return math.exp(self._logs.get(self._mask(hypotheses), -math.inf))

    def belief(self, hypotheses: Iterable[str]) -> float:
        """Return the total mass that implies the set."""
        return self._within(self._mask(hypotheses))

    def doubt(self, hypotheses: Iterable[str]) -> float:
        """Return the total mass that refutes the set."""
        return self._within(~self._mask(hypotheses))

    def plausibility(self, hypotheses: Iterable[str]) -> float:
        """Return the total mass that does not refute the set."""
        mask = self._mask(hypotheses)
        return _total(mass for members, mass in self._logs.items() if members & mask)

    def ignorance(self, hypotheses: Iterable[str]) -> float:
        """Return the total mass that neither implies nor refutes the set: plausibility less belief."""
        mask = self._mask(hypotheses)
        return _total(mass for members, mass in self._logs.items() if members & mask and members & ~mask)

    def conflict(self, *others: Mass) -> float:
        """Return the conflict K among this source and the others. It is 1 only when the conflict is total."""
        return conflict_of(self._conjoin(others))

    def combine(self, *others: Mass) -> Mass:
        """Return the sources combined by Dempster's rule.

        Raises `TotalConflictError` where it is undefined.
        """
        combined = copy(self)
        combined._logs = normalised(self._conjoin(others))
        return combined

    def __and__(self, other: Mass) -> Mass:
        return self.combine(other)

    def beliefs(self) -> Beliefs:
        """Return the belief and the plausibility of each single hypothesis, in the order of `frame`."""
        return Beliefs(
            np.array([self.mass(name) for name in self.frame]),
            np.array([self.plausibility(name) for name in self.frame]),
        )

    def decide(
        self, decision: Decision | str = Decision.COMPROMISE, thresholds: Thresholds | None = None
    ) -> Ruling:
        """Return the ruling that a decision rule gives on this evidence."""
        ruling = by_belief(self.frame, self.beliefs(), Decision(decision), thresholds or Thresholds())
        return replace(ruling, masses=self.focal)

    def _mask(self, hypotheses: Iterable[str]) -> int:
        names = {hypotheses} if isinstance(hypotheses, str) else set(hypotheses)
        if strangers := names - self._bits.keys():
            raise ValueError(f"{min(strangers)!r} is not in the frame.")
        return sum(self._bits[name] for name in names)

    def _within(self, mask: int) -> float:
        return _total(mass for members, mass in self._logs.items() if not members & ~mask)

    def _conjoin(self, others: tuple[Mass, ...]) -> LogMasses:
        if any(other.frame != self.frame for other in others):
            raise ValueError("The sources have different frames. Build them all on the same hypotheses.")
        return reduce(conjoin, (other._logs for other in others), self._logs)


def _total(logs: Iterable[float]) -> float:
    return min(math.fsum(map(math.exp, logs)), 1.0)
