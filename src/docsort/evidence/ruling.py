"""What was decided, and on which figures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ranked:
    type: str
    score: float
    belief: float | None = None
    plausibility: float | None = None


@dataclass(frozen=True)
class Focal:
    types: tuple[str, ...]
    mass: float


@dataclass(frozen=True)
class Ruling:
    type: str | None
    tied: tuple[str, ...]  # The leaders, when a tie is all that kept one from being chosen.
    reason: str
    conflict: float | None = None  # 1 only when it is total.
    candidates: tuple[Ranked, ...] = ()  # Best first.
    masses: tuple[Focal, ...] | None = None  # Largest first; only the largest few when approximate.
    approximate: bool = False
