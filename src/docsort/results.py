"""What docsort says about a document, and about a model's examples."""

from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Evidence:
    """One source's weight for (above 0) or against (below 0) a type. The type None is "new to me"."""

    source: str
    type: str | None
    weight: float


@dataclass(frozen=True)
class Neighbour:
    """An example that the document resembles, from 0 to 1."""

    name: str
    type: str
    likeness: float


@dataclass(frozen=True)
class Line:
    page: int
    text: str
    telling: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measurement:
    """A rule's characteristic on this document: its value from 0 to 1, what was seen, and what follows."""

    name: str
    value: float
    note: str
    effect: str


@dataclass(frozen=True)
class Explanation:
    """A result with its grounds. `found` and `missing` are the likeliest type's telling words."""

    result: Result
    evidence: tuple[Evidence, ...] = ()
    found: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    nearest: tuple[Neighbour, ...] = ()
    lines: tuple[Line, ...] = ()
    rules: tuple[Measurement, ...] = field(default=(), kw_only=True)
    picture: bytes | None = field(default=None, repr=False)  # A PNG file.


class Concern(StrEnum):
    MISLABELLED = "mislabelled"
    SAME = "same"
    MORE = "more"


@dataclass(frozen=True)
class Advice:
    """A doubt about a type, or about its `example` with this id. `other` is the type that it looks like."""

    concern: Concern
    type: str
    reason: str
    other: str | None = None
    example: str | None = None
