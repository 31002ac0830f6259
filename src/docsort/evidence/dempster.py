"""Dempster's rule on sparse focal sets.

A set is a bit mask, and a mass is kept as its logarithm: what hundreds of sources agree on can be less than
the smallest float, and must not be taken for nothing.
"""

import math
from collections.abc import Iterable

from docsort.errors import DocsortError

LogMasses = dict[int, float]
EMPTY = 0
NEARLY_TOTAL = math.nextafter(1, 0)


class TotalConflictError(DocsortError):
    """Raised when the sources leave no hypothesis possible, so that Dempster's rule is undefined."""


def in_logs(masses: Iterable[tuple[int, float]]) -> LogMasses:
    """Return the logarithm of each set's total mass. Sets with no mass are left out."""
    totals: dict[int, float] = {}
    for members, mass in masses:
        totals[members] = totals.get(members, 0) + mass
    return {members: math.log(mass) for members, mass in totals.items() if mass > 0}


def conjoin(first: LogMasses, second: LogMasses) -> LogMasses:
    """Return two sources combined by Dempster's rule, before normalising.

    The conflict stays on the empty set.
    """
    joined: LogMasses = {}
    for theirs, their_mass in second.items():
        for ours, our_mass in first.items():
            members, mass = ours & theirs, our_mass + their_mass
            held = joined.get(members)
            if held is None:
                joined[members] = mass
            elif held > mass:
                joined[members] = held + math.log1p(math.exp(mass - held))
            else:
                joined[members] = mass + math.log1p(math.exp(held - mass))
    return joined


def conflict_of(masses: LogMasses) -> float:
    """Return the conflict K, which is the mass of the empty set. It is 1 only when the conflict is total."""
    if masses.keys() == {EMPTY}:
        return 1.0
    return min(math.exp(masses.get(EMPTY, -math.inf)), NEARLY_TOTAL)


def log_agreement(masses: LogMasses) -> float:
    """Return ln(1 - K), or raise `TotalConflictError`.

    It is summed from the sets that are left, since K itself may round to 1.
    """
    kept = [mass for members, mass in masses.items() if members]
    if not kept:
        raise TotalConflictError("The sources exclude one another. Leave some mass on the whole frame.")
    top = max(kept)
    return top + math.log(math.fsum(math.exp(mass - top) for mass in kept))


def normalised(masses: LogMasses) -> LogMasses:
    """Return the masses without the empty set, scaled to total 1.

    Raises `TotalConflictError` if none is left.
    """
    agreement = log_agreement(masses)
    return {members: mass - agreement for members, mass in masses.items() if members}
