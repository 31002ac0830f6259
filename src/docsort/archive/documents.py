"""What the archive knows of a document, and the folders that documents lie in."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from docsort.names import folder_name

DOCSORT, PERSON = "docsort", "person"

ACCEPTED, REVIEW, UNKNOWN, BLANK, ERROR = "accepted", "review", "unknown", "blank", "error"
ASIDE = "aside"  # A person has looked at it, and given it no type.
OTHER = "other"  # A file in the sorted folder that is none of its documents, such as a backup.
GONE = "gone"  # How a document is listed once its file has left the sorted folder.
WAITING = (REVIEW, UNKNOWN)
STATUSES = (ACCEPTED, *WAITING, BLANK, ERROR, ASIDE, GONE)
# Conditions on the table of documents, in the form that its indexes serve.
IS_WAITING = "type IS NULL AND gone = 0 AND status IN ('review', 'unknown')"
IS_FAILED = "type IS NULL AND gone = 0 AND status = 'error'"
IS_TO_RECHECK = "recheck AND NOT gone"

# The folders for documents that have no type.
TRAYS = {REVIEW: "_review", UNKNOWN: "_unknown", BLANK: "_blank", ERROR: "_failed", ASIDE: "_aside"}
ORIGINALS = "_originals"  # Where the service keeps a batch once it is cut.
SHEETS = "_sheets"  # Where `discover` puts a picture of each group that it proposes.


class Hold(StrEnum):
    """Why docsort leaves a waiting document to a person, however clear its type."""

    CUT = "cut"  # It may have been cut in the wrong place.
    UNDONE = "undone"  # A person took back their answer, and wants to give another.


class Doubt(StrEnum):
    """Why the place of a file is not taken for a person's decision on its type."""

    WHOLESALE = "wholesale"
    COPY = "copy"
    VERSION = "version"
    OWN_FOLDER = "own folder"
    SEVERAL_TYPES = "several types"
    UNCONFIRMED = "unconfirmed"  # It counts once somebody runs `docsort learn` on the sorted folder.


def timestamp(seconds: float | None = None) -> str:
    """Return a time, by default the present, in the form 2027-01-04T09:30:00Z."""
    time = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(max(seconds, 0), UTC)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def folder_for(status: str, type: str | None) -> str:
    """Return the name of the folder that a document of this status and type is filed in."""
    return folder_name(type) if type else TRAYS[status]


class File(NamedTuple):
    """A file in the sorted folder, as it was listed."""

    folder: str
    name: str
    size: int
    modified: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Document:
    """One file of a sorted folder, from its arrival on."""

    number: int | None = None  # In the order of arrival. It has none until it is saved.
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    content: str  # The file's SHA-256. Empty if it was not read.
    source: str  # The path that it came from.
    filed: str = field(default_factory=timestamp)
    ingested: bool = False  # It came through docsort, and was not found in the folder.
    duplicate_of: str | None = None  # The id of the first document with the same content.
    pages: int = 0

    folder: str  # Under the sorted folder, with slashes.
    name: str
    size: int = 0
    modified: int = 0  # In nanoseconds.
    gone: bool = False

    status: str
    type: str | None = None
    by: str = DOCSORT
    confidence: float = 0.0
    reason: str = ""
    corrected: bool = False  # A person overruled the type that docsort had filed it under.

    answer: int | None = None  # The answer that an undo would take back.
    decision: str | None = None  # The key of the person's decision that a model is to learn.
    doubt: str | None = None
    hold: str | None = None
    recheck: bool = False  # The model that filed it no longer stands, so it is to be decided again.

    batch: str | None = None  # The key of the batch that it was cut from,
    batch_pages: str | None = None  # and its pages there, such as "3 4".

    @property
    def place(self) -> str:
        """Its path under the sorted folder."""
        return f"{self.folder}/{self.name}"

    @property
    def source_name(self) -> str:
        """The name that it arrived with."""
        return PurePosixPath(self.source.replace(os.sep, "/")).name

    @property
    def is_listed(self) -> bool:
        """Whether it is a document whose file is in the sorted folder."""
        return not self.gone and self.status != OTHER

    @property
    def is_waiting(self) -> bool:
        """Whether it lies in a tray for a person to say its type."""
        return not self.gone and self.status in WAITING

    @property
    def is_decided(self) -> bool:
        """Whether it lies where it does by a person's decision."""
        return self.by == PERSON and bool(self.answer or self.decision)

    @property
    def is_unchecked(self) -> bool:
        """Whether it has a type that no person has decided, so that a spot check can ask about it."""
        return not self.gone and bool(self.type) and not self.is_decided

    @property
    def is_filed_by_docsort(self) -> bool:
        """Whether it has its type from docsort, with no person's word on it."""
        return not self.gone and bool(self.type) and self.by == DOCSORT


class Kind(StrEnum):
    """What happened to a document."""

    FILED = "filed"  # docsort took it in.
    ADDED = "added"  # It was found in the folder.
    MOVED = "moved"
    ANSWERED = "answered"
    UNDONE = "undone"
    EDITED = "edited"
    REMOVED = "removed"
    RENAMED = "renamed"  # Of a type, so it has no document.
