"""Dempster's rule by sampling, for sources whose focal sets are too many to list.

A draw takes one set from each source and intersects them. Under heavy conflict that nearly always gives the
empty set, so each draw is then made on the condition that one type survives, whose chance is known: it is the
type's plausibility before normalising. This is Karp and Luby's estimator, and conflict does not worsen it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Beliefs, Vector
from docsort.evidence.dempster import NEARLY_TOTAL
from docsort.evidence.sources import Combined, Flags, Sources

Counts = NDArray[np.intp]

DRAWS = 2048  # Errors of about 0.01 in a few milliseconds, as measured by benchmarks/evidence.py.
SIGMAS = 4.0  # The width of the bounds: a true belief falls outside about once in 15,000 times.
LISTED = 20  # The smaller masses are mostly noise, and naming their types costs more than all the rest.


class Sample(NamedTuple):
    """Weighted random draws of the combined focal sets."""

    sets: Flags  # A row for each draw: the types that were left.
    weights: Vector  # Masses, in units of the greatest plausibility before normalising.
    survived: Counts  # For each type, the fair draws among those that leave it,
    alone: Counts  # and how many of them left no other.


def by_sampling(sources: Sources) -> Combined:
    """Return an estimate of the sources' combination by Dempster's rule.

    The seed is fixed. Where one draw for each type settles it, the result is exact and has no bounds.
    """
    top = float(sources.log_plausibility.max())
    share = np.exp(sources.log_plausibility - top)
    free = sources.if_present & sources.if_absent & (sources.values > 0) & (sources.values < 1)
    # Where a type's survival settles every source, one draw tells all.
    settled = ~free.any(axis=1) | (share == 0)
    # Plain draws are the better kind once they leave more than one type on average.
    if math.exp(top) * share.sum() > 1 and not settled.all():
        sample = _plain(sources, math.exp(top))
    else:
        draws = np.where(settled, 1, np.ceil(DRAWS * share / share.sum())).astype(np.intp)
        sample = _conditioned(sources, share, draws)
    total = max(float(sample.weights.sum()), 1.0)  # No plausibility may pass 1.
    plausibility = share / total
    beliefs = Beliefs(plausibility * (sample.alone / sample.survived.clip(1)), plausibility)
    conflict = min(max(0.0, -math.expm1(top + math.log(total))), NEARLY_TOTAL)
    sets, masses = _merged(sample)
    masses = np.where(sets.sum(axis=1) == 1, beliefs.belief[sets.argmax(axis=1)], masses / total)
    if settled.all():
        return Combined(beliefs, conflict, sets, masses)
    least, most = _wilson(sample.alone, sample.survived)
    largest = np.argsort(-masses, kind="stable")[:LISTED]
    bounds = plausibility * least, plausibility * most
    return Combined(beliefs, conflict, sets[largest], masses[largest], bounds)


def _plain(sources: Sources, unit: float) -> Sample:
    sets = _draw(sources, np.broadcast_to(sources.values.astype(np.float32), (DRAWS, len(sources.values))))
    sizes = sets.sum(axis=1)
    return Sample(sets, (sizes > 0) / (DRAWS * unit), sets.sum(axis=0), sets[sizes == 1].sum(axis=0))


def _conditioned(sources: Sources, share: Vector, draws: Counts) -> Sample:
    survivors = np.repeat(np.arange(len(draws)), draws)
    chances = sources.if_present * sources.values / np.where(sources.allowed > 0, sources.allowed, 1)
    sets = _draw(sources, chances.astype(np.float32)[survivors])
    sizes = sets.sum(axis=1)
    # A set can be reached from each of its members, so they share its weight.
    weights = (share / draws)[survivors] / sizes.clip(1)
    return Sample(sets, weights, draws, np.bincount(survivors[sizes == 1], minlength=len(draws)))


def _draw(sources: Sources, chances: NDArray[np.float32]) -> Flags:
    # A fixed seed gives the same values the same ruling.
    present = np.random.default_rng(0).random(chances.shape, np.float32) < chances
    # Eight draws to a byte. A matrix product would do, but its threads stall on a busy machine.
    packed = np.packbits(np.ascontiguousarray(present.T), axis=1)
    sides = np.concatenate([packed, ~packed])
    excluding = ~np.concatenate([sources.if_present, sources.if_absent], axis=1)
    excluded = np.array([np.bitwise_or.reduce(sides[row]) for row in excluding])
    return np.ascontiguousarray(np.unpackbits(~excluded, axis=1, count=len(present)).T).view(bool)


def _merged(sample: Sample) -> tuple[Flags, Vector]:
    sets, weights = sample.sets[sample.weights > 0], sample.weights[sample.weights > 0]
    packed = np.packbits(sets, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return sets[first], np.bincount(groups, weights).astype(np.float64)


def _wilson(hits: Counts, trials: Counts) -> tuple[Vector, Vector]:
    """Return Wilson's interval for each rate. It stays honest when few trials, or none, came out one way."""
    middle = hits + SIGMAS**2 / 2
    reach = SIGMAS * np.sqrt(hits * (trials - hits) / trials.clip(1) + SIGMAS**2 / 4)
    return (middle - reach) / (trials + SIGMAS**2), (middle + reach) / (trials + SIGMAS**2)
