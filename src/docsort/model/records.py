"""What the model folder holds."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


@dataclass(frozen=True)
class Example:
    """A confirmed document. `id` is the SHA-256 of the file kept at `path`; `name` is only for display."""

    id: str
    type: str
    name: str
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / self.id


@dataclass(frozen=True)
class Study:
    """A document that was read once, so that any model can decide it, show it or learn it at no cost."""

    id: str
    extractor: str
    pages: int
    features: bytes = field(repr=False)
    outlines: str = field(repr=False)  # JSON: where each line is, by page number.
    thumbnail: bytes = field(repr=False)


class Change(StrEnum):
    ADDED = "added"
    MOVED = "moved"
    UNCHANGED = "unchanged"
    REMOVED = "removed"


@dataclass(frozen=True)
class Offer:
    """An accepted document that the audit drew, with the type that it was filed as and a person's answer.

    `sitting` is the number of the latest offer when it was first answered, which puts the log in order.
    """

    number: int
    id: str
    type: str
    confidence: float
    path: Path | None = None
    size: int = 0
    answer: str | None = None
    sitting: int = 0

    @property
    def wrong(self) -> bool:
        return self.answer not in (None, self.type)
