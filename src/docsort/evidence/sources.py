"""Characteristics as sources of evidence, and their exact combination while that is affordable."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Beliefs, Vector
from docsort.evidence.dempster import LogMasses, conflict_of, conjoin, in_logs, log_agreement

Flags = NDArray[np.bool_]

# Each keeps the exact answer to a few milliseconds, as timed by benchmarks/evidence.py.
MAX_SETS = 1024
MAX_STEPS = 8000  # A step joins one focal set with one source.


@dataclass(frozen=True)
class Sources:
    """The characteristics as sources of evidence about the types.

    Each gives its value to one set of types and the rest to another. Rows are types, columns sources.
    """

    values: Vector
    if_present: Flags
    if_absent: Flags

    @cached_property
    def allowed(self) -> Vector:
        """Each source's plausibility of each type."""
        either = np.where(self.if_present, self.values, 1 - self.values)
        return np.where(self.if_present == self.if_absent, self.if_present, either)

    @cached_property
    def log_plausibility(self) -> Vector:
        """The logarithm of each type's plausibility, before normalising.

        A single type's plausibilities multiply, so this is exact at any size.
        """
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.allowed).sum(axis=1))

    def clash(self) -> list[int]:
        """Return sources that together exclude every type, with none to spare. The conflict must be total."""
        excluded = (self.allowed == 0).T
        times, needed = excluded.sum(axis=0), []
        for index, types in enumerate(excluded):
            if (times[types] > 1).all():
                times -= types
            else:
                needed.append(index)
        return needed


@dataclass(frozen=True)
class Combined:
    """The beliefs, the conflict and the focal sets that result from combining sources."""

    beliefs: Beliefs
    conflict: float
    sets: Flags  # A row for each focal set.
    masses: Vector
    bounds: tuple[Vector, Vector] | None = None  # Of the beliefs, when they are estimates.


def exactly(sources: Sources) -> Combined | None:
    """Return the sources combined by Dempster's rule, or None as soon as the focal sets prove too many."""
    count = len(sources.if_present)
    everything = (1 << count) - 1
    sides = zip(_masks(sources.if_present), _masks(sources.if_absent), sources.values.tolist(), strict=True)
    pending = [in_logs([(present, value), (absent, 1 - value)]) for present, absent, value in sides]
    # Sure sources go first, since they can only make the focal sets fewer.
    pending = sorted((source for source in pending if source.keys() != {everything}), key=len)
    joined: LogMasses = {everything: 0.0}
    steps = 0
    for done, source in enumerate(pending, 1):
        steps += len(joined)
        joined = conjoin(joined, source)
        if len(joined) > MAX_SETS or steps + len(joined) * (len(pending) - done) > MAX_STEPS:
            return None
    agreement = log_agreement(joined)
    focal = sorted(members for members in joined if members)
    sets = _flags(focal, count)
    masses = np.exp(np.array([joined[members] for members in focal]) - agreement)
    belief = np.exp(np.array([joined.get(1 << index, -math.inf) for index in range(count)]) - agreement)
    plausibility = np.exp(sources.log_plausibility - agreement).clip(max=1)
    return Combined(Beliefs(belief.clip(max=plausibility), plausibility), conflict_of(joined), sets, masses)


def _masks(columns: Flags) -> list[int]:
    packed = np.packbits(columns.T, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def _flags(masks: list[int], count: int) -> Flags:
    packed = np.frombuffer(b"".join(mask.to_bytes(count // 8 + 1, "little") for mask in masks), np.uint8)
    return np.unpackbits(packed.reshape(len(masks), -1), axis=1, count=count, bitorder="little").view(bool)
