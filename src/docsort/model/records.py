"""What the model folder holds."""

from dataclasses import dataclass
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
        """The model's own copy of the file."""
        return self.folder / self.id


class Change(StrEnum):
    """What learning did to an example."""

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
    path: str | None = None  # None once nobody has to find the file again.
    size: int = 0  # Negative while the file is known to be missing.
    answer: str | None = None
    sitting: int = 0

    @property
    def wrong(self) -> bool:
        """Whether the answer says that it was misfiled."""
        return self.answer not in (None, self.type)
