"""The record of what `sort` filed where: one hidden SQLite file at the root of the output folder.

A filing is written before its file arrives, and struck after its file has left. So a kill can leave
a filing with no file, but never a file of docsort's that looks like a person's.
"""

import io
import os
import sqlite3
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from docsort import disk
from docsort.errors import UsageError
from docsort.model.database import decode, encode
from docsort.names import composed
from docsort.reading.files import holds_files, subfolders
from docsort.results import Status

RECORD = ".docsort-filings"
# An empty file, which says that the trays beside it are `discover`'s, and that `sort` has filed nothing here.
UNSORTED = f"{RECORD}-none"
# The folders for documents that have no type.
TRAYS = {
    Status.REVIEW: "_review",
    Status.UNKNOWN: "_unknown",
    Status.BLANK: "_blank",
    Status.ERROR: "_failed",
}
ASIDE = "_aside"  # For what a person has looked at, and given no type.
ORIGINALS = "_originals"  # Where the service keeps a batch once it is cut.
SHEETS = "_sheets"  # Where `discover` puts a picture of each group that it proposes.

_WAIT_SECONDS = 60  # As for the model.
# A folder gets a new row each time it is filled anew, so that what left it as a whole stays a whole.
_SCHEMA = """
PRAGMA user_version = 1;
CREATE TABLE tree AS SELECT hex(randomblob(16)) AS token;
CREATE TABLE inboxes (name BLOB PRIMARY KEY);
CREATE TABLE types (name BLOB PRIMARY KEY, since INT NOT NULL);
CREATE TABLE folders (number INTEGER PRIMARY KEY, name BLOB NOT NULL, older INT NOT NULL, fate TEXT);
CREATE TABLE filings (id BLOB, folder INT, name BLOB, stamp TEXT, PRIMARY KEY (id, folder, name))
    WITHOUT ROWID;
CREATE INDEX by_name ON filings (name, stamp);
"""
# Made by the first filing, so a record from an earlier release may lack it. Moves keep a file's stamp.
_OUTCOMES = (
    "CREATE TABLE IF NOT EXISTS outcomes (id BLOB, stamp TEXT, day TEXT NOT NULL, outcome TEXT NOT NULL,"
    " PRIMARY KEY (id, stamp)) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS by_day ON outcomes (day, outcome)",
)
_SELECT = (
    "SELECT lower(hex(id)), folders.name, filings.name, number, older, fate"
    " FROM filings JOIN folders ON number = folder"
)


def looks_sorted(tree: Path) -> bool:
    """Without a record, trays are all that shows of an earlier release's filings."""
    return any(each.name in TRAYS.values() for each in subfolders(tree)) and not (tree / UNSORTED).exists()


def mark_unsorted(tree: Path) -> None:
    """Call it before making trays. Without the mark, `learn` is only more careful."""
    if not (looks_sorted(tree) or Record(tree).exists):
        with suppress(OSError):
            disk.make_folder(tree)
            (tree / UNSORTED).touch()


class Outcome(StrEnum):
    FILED = "filed"  # With no person.
    ANSWERED = "answered"
    WAITING = "waiting"
    BLANK = "blank"
    FAILED = "failed"


_TRAY_OUTCOMES = {
    TRAYS[Status.REVIEW]: Outcome.WAITING,
    TRAYS[Status.UNKNOWN]: Outcome.WAITING,
    TRAYS[Status.BLANK]: Outcome.BLANK,
    TRAYS[Status.ERROR]: Outcome.FAILED,
}


class Filing(NamedTuple):
    id: str
    folder: str
    name: str
    batch: int  # The same for all that went into the folder since it was last empty.
    older: bool  # It lay there before the record began, and nobody knows who put it there.
    fate: str | None  # Whether the folder was later found "emptied" or "gone".


class Record:
    """For one thread, of any number of processes. An absent record reads as empty."""

    def __init__(self, tree: Path) -> None:
        self.tree, self.path = tree, tree / RECORD
        self.exists = os.path.lexists(self.path)

    def begin(self, older: Iterable[tuple[str, str, Path]]) -> None:
        """Make the record, whole or not at all, from the id, folder and path of each file already there."""
        with self._explained(), closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            db.executescript(_SCHEMA)
            for id, folder, path in older:
                with suppress(FileNotFoundError):
                    _insert(db, id, folder, path.name, path.stat(), older=True)
            disk.make_folder(self.tree)
            with disk.locked(self.tree), disk.draft(self.tree, io.BytesIO(db.serialize()), 0o666) as draft:
                with suppress(FileExistsError):  # A racing sort was first.
                    disk.rename_new(draft, self.path)
                (self.tree / UNSORTED).unlink(missing_ok=True)
                disk.sync(self.tree)
        self.exists = True

    def check(self) -> None:
        """A filing that damage has hidden would pass for a person's decision."""
        if self.exists and self._ask("PRAGMA quick_check(1)") != [("ok",)]:
            raise self._damaged("its pages do not add up")

    @property
    def token(self) -> str:
        """Names this tree, wherever it is moved to."""
        return "".join(token for (token,) in self._ask("SELECT token FROM tree"))

    def folders(self) -> set[str]:
        return {name for (name,) in self._ask("SELECT name FROM folders WHERE NOT older")}

    def inboxes(self) -> set[str]:
        """The folders in the tree that `sort` took its input from."""
        return {name for (name,) in self._ask("SELECT name FROM inboxes")}

    def types(self) -> dict[str, int]:
        """The folder of each type that `sort` knew, and the last batch from before it did."""
        return dict(self._ask("SELECT name, since FROM types"))

    def of(self, id: str) -> list[Filing]:
        return self._filings("id = ?", bytes.fromhex(id))

    def named(self, name: str) -> list[Filing]:
        return self._filings("filings.name = ?", _bytes(name))

    def like(self, name: str, status: os.stat_result) -> list[Filing]:
        """Those with this name, size and time, which spares reading an untouched file."""
        return self._filings("filings.name = ? AND stamp = ?", _bytes(name), _stamp(status))

    def add_inboxes(self, names: Iterable[str]) -> None:
        for name in set(names) - self.inboxes():
            self._ask("INSERT OR IGNORE INTO inboxes VALUES (?)", _bytes(name))

    def add_types(self, folders: Iterable[str]) -> None:
        query = "INSERT OR IGNORE INTO types SELECT ?, ifnull(max(number), 0) FROM folders WHERE NOT older"
        if new := set(folders) - self.types().keys():
            with self._explained(), self._db as db:
                db.execute("BEGIN IMMEDIATE")
                db.executemany(query, [(_bytes(name),) for name in new])

    def add(self, id: str, target: Path, status: os.stat_result, answered: bool = False) -> None:
        """Also makes the target's folder, so that a racing sort does not take it for gone."""
        folder = target.parent
        with self._explained(OSError), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if not holds_files(folder):
                query = "UPDATE folders SET fate = ? WHERE name = ? AND fate IS NULL"
                db.execute(query, ("emptied" if folder.exists() else "gone", _bytes(folder.name)))
                disk.make_folder(folder)
            _insert(db, id, folder.name, target.name, status, older=False)
            for statement in _OUTCOMES:
                db.execute(statement)
            outcome = _TRAY_OUTCOMES.get(folder.name, Outcome.ANSWERED if answered else Outcome.FILED)
            db.execute(
                "INSERT INTO outcomes VALUES (?, ?, ?, ?)"
                " ON CONFLICT (id, stamp) DO UPDATE SET outcome = excluded.outcome",
                (bytes.fromhex(id), _stamp(status), date.today().isoformat(), outcome),
            )

    def outcomes(self, since: date, waiting: Container[tuple[int, ...]]) -> Counter[tuple[date, Outcome]]:
        """By day of arrival. `waiting` has the size and time of each file that is still in a tray."""
        counts = Counter[tuple[date, Outcome]]()
        if self._ask("SELECT 1 FROM sqlite_master WHERE name = 'outcomes'"):
            query = (
                "SELECT day, outcome, CASE outcome WHEN ? THEN stamp END AS own, count(*) FROM outcomes"
                " WHERE day >= ? GROUP BY day, outcome, own"
            )
            for day, outcome, stamp, count in self._ask(query, Outcome.WAITING, since.isoformat()):
                taken = stamp and tuple(map(int, stamp.split())) not in waiting
                counts[date.fromisoformat(day), Outcome.ANSWERED if taken else Outcome(outcome)] += count
        return counts

    def strike(self, id: str, folder: str, name: str) -> None:
        query = "DELETE FROM filings WHERE id = ? AND name = ? AND folder = ?"
        for each in self.of(id):
            if (each.folder, each.name) == (folder, composed(name)):
                self._ask(query, bytes.fromhex(id), _bytes(name), each.batch)

    def close(self) -> None:
        if db := vars(self).pop("_db", None):
            db.close()

    @cached_property
    def _db(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=rw"  # Never makes an empty one.
        db = sqlite3.connect(
            address, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
        if db.execute("PRAGMA user_version").fetchone()[0] > 1:
            raise UsageError(f"{self.path}: was written by a newer docsort. Upgrade docsort.")
        return db

    def _ask(self, query: str, *values: object) -> list[Any]:
        """Names come back as text."""
        with self._explained():
            rows = self._db.execute(query, values).fetchall() if self.exists else []
            return [tuple(decode(each) if isinstance(each, bytes) else each for each in row) for row in rows]

    def _filings(self, condition: str, *values: object) -> list[Filing]:
        return [Filing(*row) for row in self._ask(f"{_SELECT} WHERE {condition}", *values)]

    @contextmanager
    def _explained(self, passing: type[OSError] | None = None) -> Iterator[None]:
        """With `passing`, trouble with the disk is left to the caller, as the failure of one file."""
        try:
            yield
        except UnicodeDecodeError as error:
            raise self._damaged("a name is garbled") from error
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            garbled = not code and isinstance(error, sqlite3.OperationalError)  # Text that is no UTF-8.
            if garbled or code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged(error) from error
            cause = error.strerror if isinstance(error, OSError) else error
            if passing:
                raise passing(0, cause if isinstance(error, OSError) else f"{RECORD}: {cause}") from error
            raise UsageError(
                f"{self.path}: the record of filings cannot be used ({cause}). "
                "Check the folder's permissions and the free space on its disk."
            ) from error

    def _damaged(self, cause: object) -> UsageError:
        return UsageError(
            f"{self.path}: the record of filings is damaged ({cause}). Restore it from a backup. Or delete "
            "it and run `docsort sort` into this folder again, after which only new moves are learned."
        )


def _insert(
    db: sqlite3.Connection, id: str, folder: str, name: str, status: os.stat_result, older: bool
) -> None:
    key = _bytes(folder), older
    row = db.execute(
        "SELECT number FROM folders WHERE name = ? AND older = ? AND fate IS NULL", key
    ).fetchone()
    number = row[0] if row else db.execute("INSERT INTO folders (name, older) VALUES (?, ?)", key).lastrowid
    db.execute(
        "REPLACE INTO filings VALUES (?, ?, ?, ?)", (bytes.fromhex(id), number, _bytes(name), _stamp(status))
    )


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _bytes(name: str) -> bytes:
    return encode(composed(name))
