"""The studies of the documents that wait in a sorted folder, in a hidden file there.

It is only a cache: what cannot be found is read again, and a damaged one is made anew.
"""

import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple
from pathlib import Path

from docsort.errors import FolderError
from docsort.model.records import Study

SHELF = ".docsort-waiting"

_SETUP = """
PRAGMA secure_delete = ON;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS studies (id TEXT PRIMARY KEY, extractor, pages, features, outlines, thumbnail);
"""


class Shelf:
    """Threads may share it."""

    def __init__(self, tree: Path) -> None:
        self._path, self._lock = tree / SHELF, threading.Lock()

    def get(self, id: str, extractor: str) -> Study | None:
        with suppress(FolderError), self._opened() as db:
            row = db.execute(
                "SELECT * FROM studies WHERE id = ? AND extractor = ?", (id, extractor)
            ).fetchone()
            return Study(*row) if row else None
        return None

    def put(self, study: Study) -> None:
        with self._opened() as db:
            db.execute("REPLACE INTO studies VALUES (?, ?, ?, ?, ?, ?)", astuple(study))

    def keep_only(self, ids: Collection[str]) -> None:
        if self._path.exists():
            with self._opened() as db:
                spent = [(id,) for (id,) in db.execute("SELECT id FROM studies") if id not in ids]
                db.executemany("DELETE FROM studies WHERE id = ?", spent)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if not self._path.exists():
                    self._path.touch(0o600)  # It holds text, and the documents may be private.
                with closing(sqlite3.connect(self._path)) as db, db:
                    db.executescript(_SETUP)
                    yield db
            except (sqlite3.DatabaseError, OSError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (
                    sqlite3.SQLITE_CORRUPT,
                    sqlite3.SQLITE_NOTADB,
                ):
                    self._path.unlink(missing_ok=True)
                raise FolderError(
                    f"{self._path}: cannot be written ({error}). Check its permissions and the free space."
                ) from error
