"""The model's database: its format, its migration and its transactions."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from docsort import disk, sqlite
from docsort.errors import DamagedModelError, ModelError
from docsort.model import labels

DATABASE = "model.sqlite"
EXAMPLES = "examples"
EXAMPLE_ID = re.compile(r"[0-9a-f]{64}")

_FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"dsrt")
_TABLES = (
    "revision (token TEXT NOT NULL)",
    "settings (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "examples (id TEXT PRIMARY KEY, type TEXT NOT NULL, name BLOB NOT NULL, extractor BLOB NOT NULL,"
    " features BLOB NOT NULL)",
    "later_pages (id TEXT PRIMARY KEY, extractor BLOB NOT NULL, features BLOB NOT NULL)",
    "audit (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "offers (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL,"
    " confidence REAL NOT NULL, path BLOB, size INT NOT NULL, answer TEXT, sitting INT)",
    "decisions (key TEXT PRIMARY KEY, example TEXT, earlier_type TEXT, UNIQUE (example, key))",
    "renamed (old TEXT PRIMARY KEY, new TEXT NOT NULL)",
    "forgotten (id TEXT, type TEXT, PRIMARY KEY (id, type))",
    "output (path BLOB NOT NULL)",
    # The moves that were learned from sorted folders of format 1. Only their migration reads it.
    "sightings (id TEXT, tree TEXT, folders TEXT NOT NULL, PRIMARY KEY (id, tree))",
)
_DAMAGED = "is damaged ({}). Restore it from a backup, or run `docsort rebuild`."
_LOST = _DAMAGED.format(f"it has examples, but {DATABASE} is lost")


@contextmanager
def transaction(folder: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Run one transaction on the model, or on an empty one in memory if there is no model."""
    with explained(folder), closing(_open(folder, write)) as db, _begin(db, folder, write):
        try:
            yield db
        except TypeError, AttributeError:  # SQLite reads a zeroed row as NULLs.
            sqlite.check(db)
            raise


def create(folder: Path) -> None:
    """Make an empty model, unless there is one."""
    with explained(folder):
        disk.make_folder(folder, 0o700)
        sqlite.check_locks(folder)
        with closing(sqlite.connect(folder / DATABASE)) as db, _begin(db, folder, write=True):
            if _format(db, folder):
                return
            disk.make_folder(folder / EXAMPLES, 0o700)
            if example_files(folder):  # A new database would sweep away what may be the only copies.
                raise _error(folder, _LOST)
            with suppress(OSError):  # Not every file system has permissions.
                (folder / DATABASE).chmod(0o600)
            create_tables(db)
            revise(db)


def create_tables(db: sqlite3.Connection, schema: str = "main") -> None:
    """Give a database the tables of the current format."""
    for table in _TABLES:
        db.execute(f"CREATE TABLE IF NOT EXISTS {schema}.{table}")
    db.execute(f"PRAGMA {schema}.application_id = {_APPLICATION_ID}")
    db.execute(f"PRAGMA {schema}.user_version = {_FORMAT}")


def revise(db: sqlite3.Connection) -> None:
    """Give the model a new revision. A counter would repeat itself in a model that was made anew."""
    db.execute("REPLACE INTO revision (rowid, token) VALUES (1, hex(randomblob(16)))")


def example_files(folder: Path) -> list[Path]:
    """Return the kept file of each example."""
    return [path for path in (folder / EXAMPLES).glob("*") if EXAMPLE_ID.fullmatch(path.name)]


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn a failure of the database or the disk into a `ModelError`."""
    try:
        yield
    except sqlite.ERRORS as error:
        raise _error(folder, sqlite.problem(error, _DAMAGED)) from error
    except OSError as error:
        raise _error(folder, sqlite.UNREACHABLE.format(error.strerror)) from error


def _open(folder: Path, write: bool) -> sqlite3.Connection:
    """Return a connection that has every table of the current format."""
    if (folder / DATABASE).exists():
        sqlite.check_locks(folder)
        db = sqlite.connect(folder / DATABASE)
        try:
            format = _format(db, folder)
            if format == 1:
                _migrate(db, folder, write)
        except BaseException:
            db.close()
            raise
        if format:
            return db
        db.close()
    if example_files(folder) and not disk.size(folder / DATABASE):  # Else it was made just now.
        raise _error(folder, _LOST)
    db = sqlite.connect(None)
    create_tables(db)
    return db


def _migrate(db: sqlite3.Connection, folder: Path, must: bool) -> None:
    """Bring format 1 up to date. A model that cannot be written gets the new tables in memory."""
    try:
        with _begin(db, folder, write=True):
            create_tables(db)
            db.execute("INSERT OR IGNORE INTO decisions SELECT id, id, NULL FROM sightings")
            disk.make_folder(folder / EXAMPLES, 0o700)
            labels.save_labels(db, folder)
            labels.save_memory(db, folder)
    except sqlite3.OperationalError, OSError:
        if must:
            raise
        db.execute("ATTACH ':memory:' AS added")
        create_tables(db, "added")


@contextmanager
def _begin(db: sqlite3.Connection, folder: Path, write: bool) -> Iterator[None]:
    """Commit what the block does. A writer also locks the folder, so that a backup can hold it off."""
    if write:
        with disk.locked(folder), db:
            sqlite.begin_writing(db)
            yield
    else:
        with db:
            db.execute("BEGIN")
            yield


def _format(db: sqlite3.Connection, folder: Path) -> int:
    """Return the database's format, or 0 if it is empty."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application or version or tables) and application != _APPLICATION_ID:
        raise _error(folder, f"holds another program's {DATABASE}. Choose another folder.")
    if version > _FORMAT:
        raise _error(folder, f"has a newer format ({version}) than this docsort reads. Upgrade docsort.")
    return int(version)


def _error(folder: Path, problem: str) -> ModelError:
    kind = DamagedModelError if problem.startswith(_DAMAGED.partition("{")[0]) else ModelError
    return kind(f"{folder}: the model folder {problem}")
