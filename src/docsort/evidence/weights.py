"""Dempster's rule for evidence that speaks for or against single hypotheses, in linear time.

A simple support `s` has the weight `-ln(1 - s)`, and combining two on the same set adds their weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from docsort.evidence.beliefs import Beliefs, Vector


@dataclass(frozen=True)
class Weights:
    """The weight of evidence for and against each of a set of hypotheses, of which exactly one is true."""

    support: Vector
    against: Vector

    @classmethod
    def signed(cls, values: ArrayLike) -> Weights:
        """Return the weights that signed values stand for.

        Positive values speak for their hypothesis, negative ones against it, and 0 says nothing.
        """
        vector = np.asarray(values, np.float64)
        return cls(vector.clip(0), (-vector).clip(0))

    def __and__(self, other: Weights) -> Weights:
        """Return the two combined by Dempster's rule."""
        return Weights(self.support + other.support, self.against + other.against)

    def beliefs(self) -> Beliefs:
        """Return the belief and the plausibility of each hypothesis."""
        allowed = np.exp(-self.against)
        singled_out = np.expm1(self.support) * allowed
        barred = -np.expm1(-self.against)
        before = np.cumprod(np.concatenate([[1.0], barred[:-1]]))
        after = np.cumprod(np.concatenate([[1.0], barred[:0:-1]]))[::-1]
        # The second sum is 1 - prod(barred), in a form that keeps its digits when nearly all is barred.
        total = singled_out.sum() + allowed @ before
        belief = (singled_out + allowed * before * after) / total
        return Beliefs(belief.clip(0, 1), ((singled_out + allowed) / total).clip(0, 1))
