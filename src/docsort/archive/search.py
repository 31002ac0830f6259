"""Answers questions about the archive: which documents match, what has happened, and how much came in."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from docsort.archive.database import Archive, loaded
from docsort.archive.documents import GONE, STATUSES, Document
from docsort.archive.words import PRESENT, day_tags, folded, word_query
from docsort.errors import UsageError
from docsort.names import type_name

_AT_ONCE = 1000  # Documents to a query, so that a long listing holds no lock while it is printed.


@dataclass(frozen=True, kw_only=True)
class Found:
    """A document of a sorted folder, as it is now. `path` is None once its file is gone."""

    id: str
    path: str | None
    source: str
    status: str
    type: str | None
    by: str
    confidence: float
    reason: str
    pages: int
    filed: str
    fields: dict[str, str | None] = field(default_factory=dict)
    duplicate_of: str | None


@dataclass(frozen=True)
class Event:
    """One change, with the place, status and type that it gave the document.

    `answer` is the id of the person's answer that it belongs to, and `cause` that of one that led to it.
    """

    id: int
    time: str
    kind: str
    by: str
    document: Found | None
    path: str | None
    status: str | None
    type: str | None
    answer: str | None
    cause: str | None


class Search:
    """Finds the documents that have all the words and pass all the filters, newest first."""

    def __init__(
        self,
        archive: Archive,
        words: Sequence[str] = (),
        type: str | None = None,
        status: str | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> None:
        if status and status not in STATUSES:
            raise UsageError(f"There is no status {status!r}. Choose one of {', '.join(STATUSES)}.")
        self._archive, types = archive, archive.query("SELECT number, name FROM types")
        terms = [f"tags : {status or PRESENT}"]
        if type:
            terms.append(_any_tag([f"type{number}" for number, name in types if name == type_name(type)]))
        if since or until:
            days = "SELECT (SELECT min(day) FROM documents), (SELECT max(day) FROM documents)"
            first, last = (date.fromisoformat(day or "1970-01-01") for day in archive.query(days)[0])
            terms.append(_any_tag([*day_tags(max(first, since or first), min(last, until or last))]))
        words = [word for each in words for word in each.split()]
        for word in [
            each for each in words if any(map(str.isalnum, each))
        ] or words:  # A lone dash is no word.
            start = re.compile(rf"(?<![^\W_]){re.escape(folded(word))}")
            named = [f"type{number}" for number, name in types if start.search(folded(name))]
            terms.append(f"({word_query(word)} OR {_any_tag(named)})")
        self._query = " AND ".join(terms)

    def count(self) -> int:
        """Return how many documents match."""
        return int(self._archive.column("SELECT count(*) FROM search(?)", self._query)[0])

    def page(self, offset: int, limit: int) -> list[Found]:
        """Return some of the documents."""
        statement = "SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT ? OFFSET ?"
        return self._found(self._archive.column(statement, self._query, limit, min(offset, 2**62)))

    def __iter__(self) -> Iterator[Found]:
        numbers = self._archive.column("SELECT rowid FROM search(?) ORDER BY rowid DESC", self._query)
        for start in range(0, len(numbers), _AT_ONCE):
            yield from self._found(numbers[start : start + _AT_ONCE])

    def _found(self, numbers: list[int]) -> list[Found]:
        condition = "number IN (SELECT value FROM json_each(?)) ORDER BY number DESC"
        return [
            shown(self._archive, each) for each in self._archive.documents(condition, json.dumps(numbers))
        ]


def shown(archive: Archive, document: Document) -> Found:
    """Return what users are told of a document."""
    return Found(
        id=document.id,
        path=None if document.gone else str(archive.path_of(document)),
        source=document.source,
        status=GONE if document.gone else document.status,
        type=document.type,
        by=document.by,
        confidence=document.confidence,
        reason=document.reason,
        pages=document.pages,
        filed=document.filed,
        duplicate_of=document.duplicate_of,
    )


def events(archive: Archive, condition: str, *values: object) -> list[Event]:
    """Return the events that meet an SQL condition."""
    columns = "number, time, kind, by, document, place, status, type, answer, cause"
    found = []
    with archive.connected():
        for *head, number, place, status, type, answer, cause in archive.query(
            f"SELECT {columns} FROM events WHERE {condition}", *values
        ):
            document = next((shown(archive, each) for each in archive.documents("number = ?", number)), None)
            path = place and str(archive.root / loaded(place))
            id, time, kind, by = head
            ids = answer and str(answer), cause and str(cause)
            found.append(Event(id, time, kind, by, document, path, status, type, *ids))
    return found


def outcomes(archive: Archive, since: date) -> Counter[tuple[str, str]]:
    """Count the documents that docsort took in, by their day of arrival and by what has become of them."""
    rows = archive.query(
        "SELECT day, ingested, outcome, count(*) FROM documents WHERE day >= ? GROUP BY 1, 2, 3",
        since.isoformat(),
    )
    return Counter({(day, outcome): count for day, ingested, outcome, count in rows if ingested})


def _any_tag(tags: Sequence[str]) -> str:
    return f"tags : ({' OR '.join(tags) or 'none'})"
