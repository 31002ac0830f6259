"""The belief interval of each single hypothesis, however the evidence was combined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.choices import Decision

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Beliefs:
    """The belief in each single hypothesis, and its plausibility."""

    belief: Vector
    plausibility: Vector

    @property
    def probability(self) -> Vector:
        """The plausibilities scaled to total 1, the transform that commutes with Dempster's rule."""
        return self.plausibility / float(self.plausibility.sum())

    def scores(self, decision: Decision | str) -> Vector:
        """Return each hypothesis's score, of which this decision rule takes the greatest."""
        match Decision(decision):
            case Decision.BELIEF | Decision.ABSOLUTE:
                return self.belief
            case Decision.PLAUSIBILITY:
                return self.plausibility
            case Decision.COMPROMISE:
                return (self.belief + self.plausibility) / 2
