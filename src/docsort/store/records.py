"""What the model folder holds."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from docsort.errors import UsageError

MAX_TYPE_LENGTH = 100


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


def type_name(text: str) -> str:
    """The one spelling of a type's name: macOS hands over accents apart from their letters."""
    name = unicodedata.normalize("NFC", text).strip()
    if not name:
        raise UsageError("A type's name cannot be empty. Give it one, such as 'invoice'.")
    if len(name) > MAX_TYPE_LENGTH:
        raise UsageError(f"The type name {name[:30]!r}... is over {MAX_TYPE_LENGTH} characters. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"The type name {name!r} holds control characters or undecodable bytes. Retype it.")
    return name
