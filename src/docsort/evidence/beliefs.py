"""The belief interval of each single hypothesis, however the evidence was combined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.choices import Decision

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Beliefs:
    belief: Vector
    plausibility: Vector

    @property
    def probability(self) -> Vector:
        """The plausibilities scaled to total 1, the transform that commutes with Dempster's rule."""
        return self.plausibility / float(self.plausibility.sum())

    def scores(self, decision: Decision | str) -> Vector:
        """The quantity of which a decision rule takes the maximum."""
        match Decision(decision):
            case Decision.BELIEF | Decision.ABSOLUTE:
                return self.belief
            case Decision.PLAUSIBILITY:
                return self.plausibility
            case Decision.COMPROMISE:
                return (self.belief + self.plausibility) / 2
