"""The model's database: its format, its transactions, and what its failures mean to a user.

It keeps SQLite's rollback journal. A write-ahead log would hold on to forgotten rows, and would
not work in a read-only folder or on a network drive.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

from docsort import disk
from docsort.errors import ModelError

DATABASE = "model.sqlite"
EXAMPLES = "examples"
EXAMPLE_ID = re.compile(r"[0-9a-f]{64}")

_FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"dsrt")
_WAIT_SECONDS = 60  # A change takes milliseconds, so only a stopped process holds the lock this long.
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_FORMAT}",
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE examples (id TEXT PRIMARY KEY, type TEXT NOT NULL, name BLOB NOT NULL,"
    " extractor BLOB NOT NULL, features BLOB NOT NULL)",
)
# Added within format 1. The first write makes them, and a reader of an earlier model sees empty ones.
_ADDED = (
    "audit (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "offers (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL,"
    " confidence REAL NOT NULL, path BLOB, size INT NOT NULL, answer TEXT, sitting INT)",
    "sightings (id TEXT, tree TEXT, folders TEXT NOT NULL, PRIMARY KEY (id, tree))",
    "renamed (old TEXT PRIMARY KEY, new TEXT NOT NULL)",
    "forgotten (id TEXT, type TEXT, PRIMARY KEY (id, type))",
    "output (path BLOB NOT NULL)",
    "later_pages (id TEXT PRIMARY KEY, extractor BLOB NOT NULL, features BLOB NOT NULL)",
)
_DAMAGED = "is damaged ({}). Restore it from a backup, or learn the examples into a new folder."
_LOST = _DAMAGED.format(f"it has examples, but {DATABASE} is lost")
_UNREACHABLE = "cannot be used ({}). Check its path, its permissions and the free space on its disk."
_PROBLEMS = {
    sqlite3.SQLITE_BUSY: "is held by another program ({}). Try again when that has finished.",
    sqlite3.SQLITE_FULL: "cannot be written ({}). Free some space and try again.",
    sqlite3.SQLITE_READONLY: "is read-only ({}). Change its permissions, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: _UNREACHABLE,
    sqlite3.SQLITE_IOERR: _UNREACHABLE,
    sqlite3.SQLITE_PERM: _UNREACHABLE,
}


@contextmanager
def transaction(folder: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing, on the model; or on an empty stand-in, if there is no model."""
    with _explained(folder):
        if (folder / DATABASE).exists():
            with _begin(folder / DATABASE, write) as db:
                if _holds_model(db, folder):
                    _complete(db, lasting=write)
                    try:
                        yield db
                    except TypeError, AttributeError:  # SQLite reads a zeroed row as NULLs.
                        check(db)
                        raise
                    return
        if _has_examples(folder) and not disk.size(folder / DATABASE):  # Else it was made just now.
            raise _error(folder, _LOST)
        with _begin(":memory:", write) as db:
            for statement in _SCHEMA:
                db.execute(statement)
            _complete(db, lasting=True)
            yield db


def create(folder: Path) -> None:
    """Make an empty model, unless another process just has."""
    with _explained(folder):
        disk.make_folder(folder, 0o700)
        with _begin(folder / DATABASE, write=True) as db:
            if _holds_model(db, folder):
                return
            disk.make_folder(folder / EXAMPLES, 0o700)
            if _has_examples(folder):  # A new database would sweep away what may be the only copies.
                raise _error(folder, _LOST)
            with suppress(OSError):  # Not every file system has permissions.
                (folder / DATABASE).chmod(0o600)
            for statement in _SCHEMA:
                db.execute(statement)
            _complete(db, lasting=True)
            revise(db)


def check(db: sqlite3.Connection) -> None:
    """It reads the whole file."""
    if db.execute("PRAGMA main.integrity_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("its pages do not add up")


def revise(db: sqlite3.Connection) -> None:
    # Random, since a counter would repeat itself in a model that was deleted and made anew.
    db.execute("REPLACE INTO revision (rowid, token) VALUES (1, hex(randomblob(16)))")


def compact(folder: Path) -> None:
    """Rebuild the database: secure_delete misses the copies that rows leave when they change page."""
    with _explained(folder), closing(_connect(folder / DATABASE)) as db:
        db.executescript("PRAGMA temp_store = MEMORY; VACUUM")


def encode(text: str) -> bytes:
    """File names and paths may hold surrogates, which sqlite3 refuses as text."""
    return text.encode(errors="surrogatepass")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


def _complete(db: sqlite3.Connection, lasting: bool) -> None:
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    for table in _ADDED:
        if table.split()[0] not in present:
            db.execute(f"CREATE {'' if lasting else 'TEMP'} TABLE {table}")


def _connect(path: Path | str) -> sqlite3.Connection:
    # Readers too ask for write access, to roll back after a killed writer. SQLite settles for less.
    return sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)


@contextmanager
def _begin(path: Path | str, write: bool) -> Iterator[sqlite3.Connection]:
    with closing(_connect(path)) as db:
        # EXTRA: no power cut may undo a commit once its files are deleted.
        # IMMEDIATE: a reader that turns writer fails at once, instead of waiting its turn.
        pragmas = "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"
        db.executescript(f"{pragmas}; BEGIN IMMEDIATE" if write else "BEGIN")
        yield db
        db.commit()


def _has_examples(folder: Path) -> bool:
    files = folder / EXAMPLES
    return files.is_dir() and any(EXAMPLE_ID.fullmatch(path.name) for path in files.iterdir())


def _holds_model(db: sqlite3.Connection, folder: Path) -> bool:
    application, version, tables = (
        db.execute(query).fetchone()[0]
        for query in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
    )
    if not (application or version or tables):
        return False
    if application != _APPLICATION_ID:
        raise _error(folder, f"holds another program's {DATABASE}. Choose another folder.")
    if version > _FORMAT:
        raise _error(folder, f"has a newer format ({version}) than this docsort reads. Upgrade docsort.")
    return True


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError, JSONDecodeError) as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise _error(folder, _PROBLEMS.get(primary_code, _DAMAGED).format(error)) from error
    except OSError as error:
        raise _error(folder, _UNREACHABLE.format(error.strerror)) from error


def _error(folder: Path, problem: str) -> ModelError:
    return ModelError(f"{folder}: the model folder {problem}")
