"""Opens docsort's SQLite databases, and says what their failures mean to a user.

They keep SQLite's rollback journal. A write-ahead log would hold on to erased rows, and would not work in a
read-only folder or on a network drive.
"""

import io
import sqlite3
from contextlib import closing
from functools import cache
from json import JSONDecodeError
from pathlib import Path

from docsort import disk
from docsort.errors import FolderError

ERRORS = (sqlite3.DatabaseError, UnicodeDecodeError, JSONDecodeError)
UNREACHABLE = "cannot be used ({}). Check its path, its permissions and the free space on its disk."

_WAIT_SECONDS = 60  # Most changes take milliseconds, so only a stopped process holds the lock this long.
_PROBLEMS = {
    sqlite3.SQLITE_BUSY: "is held by another program ({}). Try again when that has finished.",
    sqlite3.SQLITE_FULL: "cannot be written ({}). Free some space and try again.",
    sqlite3.SQLITE_READONLY: "is read-only ({}). Change its permissions, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: UNREACHABLE,
    sqlite3.SQLITE_IOERR: UNREACHABLE,
    sqlite3.SQLITE_PERM: UNREACHABLE,
}
_LOCK_FAILURES = ("SQLITE_BUSY", "SQLITE_PERM", "SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK")


def connect(path: Path | None) -> sqlite3.Connection:
    """Open a database file, or with no path one in memory.

    The path is not made an address, which SQLite refuses for a Windows share.
    Readers too ask for write access, to roll back after a killed writer. SQLite settles for less.
    """
    return sqlite3.connect(
        path.absolute() if path else ":memory:", timeout=_WAIT_SECONDS, isolation_level=None
    )


def begin_writing(db: sqlite3.Connection) -> None:
    """Start a transaction that no power cut undoes once it is committed, and that zeroes what it deletes."""
    db.executescript(
        "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN IMMEDIATE"
    )


def compact(db: sqlite3.Connection) -> None:
    """Rebuild a database, since zeroing misses the copies that rows leave when they change page."""
    db.executescript("PRAGMA temp_store = MEMORY; VACUUM")


def check(db: sqlite3.Connection, table: str | None = None) -> None:
    """Raise an error if a database is damaged. It reads the whole file, or just the pages of one table."""
    pragma = f"quick_check({table})" if table else "integrity_check(1)"
    if db.execute(f"PRAGMA main.{pragma}").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("its pages do not add up")


@cache
def check_locks(folder: Path) -> None:
    """Refuse a folder in which SQLite cannot lock a new file, which no other program can be holding."""
    try:
        with (
            disk.draft(folder, io.BytesIO(), 0o600) as probe,
            closing(sqlite3.connect(probe.absolute(), timeout=0)) as db,
        ):
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE probe (a)")
    except (sqlite3.OperationalError, OSError) as error:  # Any other trouble shows when it matters.
        if getattr(error, "sqlite_errorname", "") in _LOCK_FAILURES:
            raise FolderError(
                f"{folder}: file locks do not work here ({error}), so SQLite cannot be used. Mount an SMB "
                "share with the option nobrl, and then run docsort on only one machine. Or use a local disk."
            ) from error


def problem(error: Exception, damaged: str) -> str:
    """Return the end of a sentence on one of `ERRORS`. `damaged` is the template for a damaged database."""
    return _PROBLEMS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, damaged).format(error)


def encode(text: str) -> bytes:
    """Return a name or path as bytes. It may hold surrogates, which sqlite3 refuses as text."""
    return text.encode(errors="surrogatepass")


def decode(data: bytes) -> str:
    """Return the text that `encode` was given."""
    return data.decode(errors="surrogatepass")
