"""How much came in, and what became of it, whether `sort` or the service filed it."""

import heapq
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from docsort.errors import DocumentError
from docsort.model.filings import Outcome, Record
from docsort.reading.files import open_file
from docsort.workflows.mailroom.cabinet import REASON
from docsort.workflows.transfer import Version

DAYS = 30
FAILURES = 50


@dataclass(frozen=True)
class Day:
    """The documents that arrived on it, by what has become of them."""

    day: date
    filed: int
    answered: int
    waiting: int
    blank: int
    failed: int


@dataclass(frozen=True)
class Failure:
    name: str
    reason: str | None


def recent_days(into: Path, waiting: Iterable[Version]) -> list[Day]:
    days = [date.today() - timedelta(ago) for ago in reversed(range(DAYS))]
    with closing(Record(into)) as record:
        counts = record.outcomes(days[0], {version[1:] for version in waiting})
    return [Day(day, **{outcome.value: counts[day, outcome] for outcome in Outcome}) for day in days]


def automation(days: list[Day]) -> float | None:
    """The share filed with no person, of the documents that are neither blank nor unreadable."""
    total = sum(day.filed + day.answered + day.waiting for day in days)
    return sum(day.filed for day in days) / total if total else None


def newest_failures(files: Iterable[Path]) -> list[Failure]:
    return [Failure(file.name, _reason(file)) for file in heapq.nlargest(FAILURES, files, key=_arrival)]


def _arrival(file: Path) -> float:
    with suppress(OSError):
        return file.lstat().st_ctime
    return 0


def _reason(file: Path) -> str | None:
    with suppress(DocumentError, OSError):
        if not (note := Path(f"{file}{REASON}")).is_symlink():
            with open_file(note) as text:
                return text.read(1000).decode(errors="replace").strip()
    return None
