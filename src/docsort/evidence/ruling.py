"""The result of a decision, with the figures that it rests on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ranked:
    """A type with its score, and with its belief and plausibility if evidence was combined."""

    type: str
    score: float
    belief: float | None = None
    plausibility: float | None = None


@dataclass(frozen=True)
class Focal:
    """A set of types that has a mass."""

    types: tuple[str, ...]
    mass: float


@dataclass(frozen=True)
class Ruling:
    """The chosen type, or None for a refusal, with the reason and the figures behind it."""

    type: str | None
    tied: tuple[str, ...]  # The leaders, when a tie is all that kept one from being chosen.
    reason: str
    conflict: float | None = None  # 1 only when it is total.
    candidates: tuple[Ranked, ...] = ()  # Best first.
    masses: tuple[Focal, ...] | None = None  # Largest first; only the largest few when approximate.
    approximate: bool = False
