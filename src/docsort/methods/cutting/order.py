"""Weighs whether a batch was fed back to front, and gives its cuts either way."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from docsort.methods.cutting import Run

# The log odds of a reversed batch before its pages are seen. They are just low enough that a batch which fits
# both ways equally well raises no doubt.
REVERSED_LOG_ODDS = -2.5


@dataclass(frozen=True)
class Cuts:
    """The chance of a cut before each page of a run, and the chance that the run is in reverse order."""

    chances: list[float]
    reversed: float


def cuts_in_either_order(run: Run, separated: Collection[int]) -> Cuts:
    """Return the cuts of both orders, each weighted by its chance. `separated` are as for `Run.chances`."""
    if len(run.types) < 2:
        return Cuts(run.chances(), 0.0)
    other, mirrored = run.reversed(), {len(run.types) - place for place in separated}
    weight = (1 + math.tanh((REVERSED_LOG_ODDS + other.log_likelihood() - run.log_likelihood()) / 2)) / 2
    # A cut before a page in one order is a cut after it in the other.
    pairs = zip(run.chances(separated), [1.0, *other.chances(mirrored)[:0:-1]], strict=True)
    return Cuts([(1 - weight) * as_fed + weight * reverse for as_fed, reverse in pairs], weight)
