"""From measurements to beliefs: look and text as two sources, joined by Dempster's rule."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docsort.evidence import Beliefs, Weights
from docsort.evidence.beliefs import Vector
from docsort.methods.default.matching import Match


class Scales(NamedTuple):
    """Each measurement's worth, in log odds that the likeliest type is right."""

    base: float
    score: float
    found: float
    missing: float
    look: float
    sparse: float
    unread: float


# From benchmarks/fit_scales.py. Fitting them together is what discounts look and text, which often agree
# for the same reason.
SCALES = Scales(base=-3.6, score=7.3, found=1.0, missing=-1.8, look=4.9, sparse=5.1, unread=-0.8)
# The log odds by which a rival falls behind, for each unit of score. At half of this, a dozen distant
# rivals together kept clear cases from being accepted early.
RIVALRY = 16.0
# Taken off the safety when none of the type's own shared text is found. One odd example can be matched
# closely by another type's document: two brands that one caterer runs print the same heading.
UNVOUCHED = 2.0
FEW_EXAMPLES = 3.0  # Also taken off: one or two examples cannot show which of their text is telling.
NEUTRAL_LOOK = 0.6  # The likeness that says nothing. It only moves weight between the two sources.


@dataclass(frozen=True)
class Judgement:
    """The evidence at one stage. The hypotheses are the types in order, and then "unknown"."""

    match: Match
    sources: dict[str, Vector]
    beliefs: Beliefs
    safety: float  # The log odds of the likeliest type, less an allowance for what is still unread.
    novelty: float  # The log odds of "unknown".


def judge(match: Match) -> Judgement:
    fit, scales = match.fit, SCALES
    looks_known = scales.look * (fit.look - NEUTRAL_LOOK)
    reads_known = (
        scales.base
        + scales.look * NEUTRAL_LOOK
        + scales.found * fit.found
        + scales.missing * fit.missing
        + scales.sparse * fit.sparse
    )

    def weigh(scores: Vector, known: float) -> Vector:
        best = scores[match.best]
        return np.append(scales.score * best + RIVALRY * (scores - best), -known)

    sources = {"look": weigh(match.look, looks_known), "text": weigh(match.text, reads_known)}
    beliefs = (Weights.signed(sources["look"]) & Weights.signed(sources["text"])).beliefs()
    chances = beliefs.probability
    safety = _log_odds(chances[match.best]) + scales.unread * match.view.unread
    safety -= UNVOUCHED * max(0.0, 1 - fit.found) + FEW_EXAMPLES * fit.scarcity
    return Judgement(match, sources, beliefs, safety, _log_odds(chances[-1]))


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-12) / (1 - chance + 1e-12))
