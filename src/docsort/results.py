"""What docsort says about a document."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    UNKNOWN = "unknown"
    BLANK = "blank"
    ERROR = "error"


@dataclass(frozen=True)
class Candidate:
    """A known type, with the evidence that supports it and the room that the rest leaves it."""

    type: str
    belief: float
    plausibility: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """One document's answer. `type` is set only when accepted; `best` is the likeliest type anyway."""

    path: str | None = None
    status: Status
    type: str | None = None
    best: str | None = None
    confidence: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    reason: str
    pages: int = 0
