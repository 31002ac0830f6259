"""What docsort says about a document, and about a model's examples."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple, Self

type StrPath = str | os.PathLike[str]
Progress = Callable[[int, int], None]  # Is told how many steps are done, and how many there are.


class Status(StrEnum):
    """What docsort makes of a document."""

    ACCEPTED = "accepted"
    REVIEW = "review"
    UNKNOWN = "unknown"
    BLANK = "blank"
    ERROR = "error"


@dataclass(frozen=True)
class Candidate:
    """A known type, with its chance of being right (`belief`) and the most that this could be."""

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


@dataclass(frozen=True, kw_only=True)
class Part(Result):
    """One document of a batch. `doubts` are the pages before which a cut may be wrong or missing."""

    page_numbers: tuple[int, ...]
    doubts: tuple[int, ...] = ()
    destination: str | None = None


@dataclass(frozen=True)
class Dropped:
    """A page of a batch that is in none of its documents."""

    page: int
    kind: Literal["blank", "separator"]


@dataclass(frozen=True)
class Batch:
    """A file's documents, and the pages that are in none. An unreadable file has one, with the error."""

    path: str | None
    documents: tuple[Part, ...]
    dropped: tuple[Dropped, ...] = ()


@dataclass(frozen=True)
class Cutting:
    """How a batch is to be cut."""

    drop_blank: bool = False
    separators: tuple[str, ...] = ()  # Beside PATCHT.
    only_separators: bool = False

    @classmethod
    def of(cls, drop_blank: bool, separators: str | Iterable[str], only_separators: bool) -> Self:
        """Return the options in one form, however the separators are given."""
        values = {separators} if isinstance(separators, str) else set(separators)
        return cls(drop_blank, tuple(sorted(values)), only_separators)


class ReadLine(NamedTuple):
    """A line of text, with its box in the page's pixels: centre, width, height and angle."""

    box: tuple[float, ...]
    text: str
    confidence: float


type Lines = dict[int, list[ReadLine]]  # What has been read of each page, by its number.


@dataclass(frozen=True)
class Classified:
    """A result with the lines that were read for it, and the model and the extractor behind them."""

    result: Result
    lines: Lines = field(default_factory=dict)
    revision: str = ""
    extractor: str = ""


@dataclass(frozen=True)
class Reading:
    """All that a method can ask of a document, so that any model can decide, show or learn it with no OCR."""

    content: str  # The file's SHA-256.
    extractor: str
    pages: int
    features: bytes = field(repr=False)
    outlines: str = field(repr=False)  # JSON: where each line is, by page number.
    thumbnail: bytes = field(repr=False)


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


class LineState(StrEnum):
    """What became of a fixed line on a page."""

    FOUND = "found"
    REPLACED = "replaced"  # Other clear words stand in its place, or were added to it.
    UNREADABLE = "unreadable"
    MISSING = "missing"
    ADDED = "added"  # No example has this line, and it names another kind of document.


@dataclass(frozen=True)
class LineCheck:
    """A line that the likeliest type's examples share, and what the page has there. Either may be empty."""

    state: LineState
    expected: str
    seen: str


@dataclass(frozen=True)
class Line:
    """A line that was read, with its telling words."""

    page: int
    text: str
    telling: tuple[str, ...] = ()
    index: int = field(default=0, kw_only=True)  # Among all the lines of its page, in reading order.
    state: LineState | None = field(default=None, kw_only=True)  # Where it was checked against a fixed line.


@dataclass(frozen=True)
class Measurement:
    """A rule's characteristic on this document: its value from 0 to 1, what was seen, and what follows."""

    name: str
    value: float
    note: str
    effect: str


@dataclass(frozen=True)
class Explanation:
    """A result with its grounds.

    `found` and `missing` are words that the likeliest type's examples share, and that the page has or lacks.
    """

    result: Result
    evidence: tuple[Evidence, ...] = ()
    found: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    nearest: tuple[Neighbour, ...] = ()
    lines: tuple[Line, ...] = ()
    fixed_lines: tuple[LineCheck, ...] = field(default=(), kw_only=True)
    rules: tuple[Measurement, ...] = field(default=(), kw_only=True)
    picture: bytes | None = field(default=None, repr=False)  # A PNG file.


class Concern(StrEnum):
    """The kinds of doubt about a type or an example."""

    MISLABELLED = "mislabelled"
    SAME = "same"
    MORE = "more"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Advice:
    """A doubt about a type, or about its `example` with this id. `other` is the type that it looks like."""

    concern: Concern
    type: str
    reason: str
    other: str | None = None
    example: str | None = None
