"""Dempster's rule by sampling, for sources whose focal sets are too many to list.

Drawing one set from each source and intersecting them would nearly always give the empty set. So each draw is
made on the condition that one type survives, which has a known chance: that type's plausibility before
normalising. A set can be reached from each of its members, so its weight is shared among them. This is Karp
and Luby's estimator, and its error does not grow with the conflict.
"""

import math

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Beliefs, Vector
from docsort.evidence.dempster import NEARLY_TOTAL
from docsort.evidence.sources import Combined, Flags, Sources

DRAWS = 2048  # Errors of about 0.01 in a few milliseconds, as measured by benchmarks/evidence.py.
SIGMAS = 4.0  # The width of the bounds: a true belief falls outside about once in 15,000 times.
LISTED = 20  # The smaller masses are mostly noise, and naming their types costs more than all the rest.


def by_sampling(sources: Sources) -> Combined:
    top = float(sources.log_plausibility.max())
    share = np.exp(sources.log_plausibility - top)
    free = sources.if_present & sources.if_absent & (sources.values > 0) & (sources.values < 1)
    # Where a type's survival settles every source, one draw tells all.
    settled = ~free.any(axis=1) | (share == 0)
    draws = np.where(settled, 1, np.ceil(DRAWS * share / share.sum())).astype(np.intp)
    survivors = np.repeat(np.arange(len(share)), draws)
    sets = _draw(sources, draws)
    sizes = sets.sum(axis=1).clip(1)
    weights = (share / draws)[survivors] / sizes
    # No plausibility may pass 1.
    total = max(float(weights.sum()), 1.0)
    plausibility = share / total
    alone = np.bincount(survivors, sizes == 1) / draws
    beliefs = Beliefs(plausibility * alone, plausibility)
    conflict = min(max(0.0, -math.expm1(top + math.log(total))), NEARLY_TOTAL)
    sets, masses = _merged(sets[weights > 0], weights[weights > 0] / total)
    if settled.all():
        return Combined(beliefs, conflict, sets, masses)
    least, most = (plausibility * np.where(settled, alone, bound) for bound in _wilson(alone, draws))
    largest = np.argsort(-masses, kind="stable")[:LISTED]
    return Combined(beliefs, conflict, sets[largest], masses[largest], (least, most))


def _draw(sources: Sources, draws: NDArray[np.intp]) -> Flags:
    """A row for each draw: the types that are left."""
    chances = sources.if_present * sources.values / np.where(sources.allowed > 0, sources.allowed, 1)
    chances = np.repeat(chances.astype(np.float32), draws, axis=0)
    # A fixed seed gives the same values the same ruling.
    present = np.random.default_rng(0).random(chances.shape, np.float32) < chances
    # Eight draws to a byte. A matrix product would do, but its threads stall on a busy machine.
    packed = np.packbits(np.ascontiguousarray(present.T), axis=1)
    sides = np.concatenate([packed, ~packed])
    excluding = ~np.concatenate([sources.if_present, sources.if_absent], axis=1)
    excluded = np.array([np.bitwise_or.reduce(sides[row]) for row in excluding])
    return np.ascontiguousarray(np.unpackbits(~excluded, axis=1, count=len(present)).T).view(bool)


def _merged(sets: Flags, weights: Vector) -> tuple[Flags, Vector]:
    packed = np.packbits(sets, axis=1)
    _, first, groups = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return sets[first], np.bincount(groups, weights).astype(np.float64)


def _wilson(rate: Vector, draws: NDArray[np.intp]) -> tuple[Vector, Vector]:
    """The interval for a rate that stays honest when few draws, or none, came out one way."""
    pull = SIGMAS**2 / draws
    middle, reach = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return (middle - reach) / (1 + pull), (middle + reach) / (1 + pull)
