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
    path: Path


class Change(StrEnum):
    ADDED = "added"
    MOVED = "moved"
    UNCHANGED = "unchanged"
