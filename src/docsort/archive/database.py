"""The archive's database: its tables, its locks, and saving a document together with its event."""

import io
import json
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, fields, replace
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

from docsort import disk, sqlite
from docsort.archive.documents import DOCSORT, OTHER, Document, File, Kind, timestamp
from docsort.archive.words import index_entry
from docsort.errors import FolderError
from docsort.names import folded_stem

DATABASE = ".docsort-filings"
FORMAT = 2
# Older releases of SQLite keep a deleted row's words in the index until it is merged.
ERASES_WORDS = sqlite3.sqlite_version_info >= (3, 42)

_COLUMNS = [each.name for each in fields(Document)]
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE archive AS SELECT hex(randomblob(16)) AS token, 0 AS changes;
CREATE TABLE documents (
    number INTEGER PRIMARY KEY, id UNIQUE, {", ".join(_COLUMNS[2:])}, stem, day,
    outcome AS (CASE
        WHEN status = 'error' THEN 'failed'
        WHEN status = 'blank' THEN 'blank'
        WHEN status IN ('review', 'unknown') AND NOT gone THEN 'waiting'
        WHEN status = 'accepted' AND by = 'docsort' THEN 'filed'
        WHEN corrected THEN 'corrected'
        ELSE 'answered' END) STORED
);
CREATE UNIQUE INDEX by_place ON documents (folder, name) WHERE NOT gone;
CREATE INDEX by_content ON documents (content);
CREATE INDEX by_stem ON documents (stem);
CREATE INDEX by_type ON documents (type, answer);
CREATE INDEX by_day ON documents (day, ingested, outcome);
CREATE INDEX untyped ON documents (gone, status) WHERE type IS NULL;
CREATE INDEX answered ON documents (answer) WHERE answer IS NOT NULL;
CREATE INDEX decided ON documents (decision, gone) WHERE decision IS NOT NULL;
CREATE INDEX doubted ON documents (doubt, gone) WHERE doubt IS NOT NULL;
CREATE INDEX to_recheck ON documents (recheck) WHERE recheck;
CREATE INDEX by_batch ON documents (batch) WHERE batch IS NOT NULL;
CREATE TABLE events (number INTEGER PRIMARY KEY, time, kind, by, document, place, status, type, answer, cause,
    before);
CREATE INDEX by_document ON events (document);
CREATE TABLE rejections (content, type, answer, PRIMARY KEY (content, type));
CREATE INDEX rejected ON rejections (type);
CREATE TABLE readings (content PRIMARY KEY, extractor, lines);
CREATE TABLE features (content, extractor, pages, features, outlines, thumbnail, UNIQUE (content, extractor));
CREATE TABLE batches (key PRIMARY KEY, name, parts, dropped, recutting);
CREATE TABLE folders (name PRIMARY KEY, modified, listed);
CREATE TABLE inboxes (name PRIMARY KEY);
CREATE TABLE moving (change);
CREATE TABLE types (number INTEGER PRIMARY KEY, name);
CREATE VIRTUAL TABLE search USING fts5 (words, tags,
    tokenize = 'unicode61 remove_diacritics 2', columnsize = 0);
{"INSERT INTO search (search, rank) VALUES ('secure-delete', 1);" * ERASES_WORDS}
"""
_DAMAGED = (
    "is damaged ({}). Restore it from a backup. Or delete it and run `docsort adopt` on the sorted folder, "
    "after which only new moves are learned."
)
_values = attrgetter(*_COLUMNS)
_indexed = attrgetter("content", "name", "status", "type", "gone")


class Archive:
    """Reads and writes the database of the sorted folder `root`, for any number of threads and processes.

    An absent database reads as empty. With another `path`, changes go to a copy, and no file is moved.
    """

    def __init__(self, root: Path, path: Path | None = None) -> None:
        self.root, self.path, self.is_copy = root, path or root / DATABASE, path is not None
        self.hot_folder: str | None = None  # The subfolder that a service watches, where nothing is filed.
        self._thread, self._lock = threading.local(), threading.RLock()

    @property
    def exists(self) -> bool:
        """Whether there is a database."""
        return os.path.lexists(self.path)

    def query(self, statement: str, *values: object) -> list[Any]:
        """Run one statement and return its rows. A change needs a `transaction` around it."""
        with self.connected() as db:
            return db.execute(statement, [_storable(each) for each in values]).fetchall()

    def column(self, statement: str, *values: object) -> list[Any]:
        """Return the first value of each row."""
        return [loaded(row[0]) for row in self.query(statement, *values)]

    def documents(self, condition: str, *values: object) -> list[Document]:
        """Return the documents that meet an SQL condition."""
        rows = self.query(f"SELECT {', '.join(_COLUMNS)} FROM documents WHERE {condition}", *values)
        return [Document(**dict(zip(_COLUMNS, map(loaded, row), strict=True))) for row in rows]

    def count(self, condition: str, *values: object) -> int:
        """Return how many documents meet an SQL condition."""
        return int(self.column(f"SELECT count(*) FROM documents WHERE {condition}", *values)[0])

    def get(self, id: str) -> Document | None:
        """Return the document with this id, also if its file is gone."""
        return next(iter(self.documents("id = ? AND status != ?", id, OTHER)), None)

    def at(self, folder: str, name: str) -> Document | None:
        """Return what is recorded at a place in the sorted folder."""
        return next(iter(self.documents("folder = ? AND name = ? AND NOT gone", folder, name)), None)

    def with_content(self, content: str) -> list[Document]:
        """Return the documents in the folder that have this hash, oldest first."""
        found = self.documents("content = ? ORDER BY number", content) if content else []
        return [each for each in found if each.is_listed]

    def path_of(self, document: Document | File) -> Path:
        """Return the path of a document's file."""
        return self.root / document.folder / document.name

    def is_in_place(self, document: Document | File) -> bool:
        """Return whether a document's file is where and as it was recorded."""
        with suppress(OSError):
            status = self.path_of(document).lstat()
            is_same = (status.st_size, status.st_mtime_ns) == (document.size, document.modified)
            return (
                is_same
                and stat.S_ISREG(status.st_mode)
                and not (isinstance(document, Document) and document.gone)
            )
        return False

    def last_event(self) -> int:
        """Return the number of the latest event, or 0."""
        return int(self.column("SELECT ifnull(max(number), 0) FROM events")[0])

    def version(self) -> int:
        """Return a number that grows with every change to a document, also one that is no event."""
        return int(self.column("SELECT changes FROM archive")[0])

    def delete(self, file: Document) -> None:
        """Drop the row of a file that is no document."""
        self.query("DELETE FROM documents WHERE number = ? AND status = ?", file.number, OTHER)

    def save(
        self,
        before: Document | None,
        after: Document,
        kind: Kind | None = None,
        by: str = DOCSORT,
        cause: int | None = None,
    ) -> Document:
        """Store a document's new state, with an event if `kind` is given. `cause` is an earlier answer."""
        with self.transaction():
            if after.status != OTHER and after.number is None and after.content:
                first = self.column(
                    "SELECT id FROM documents WHERE content = ? AND NOT gone AND status != ? LIMIT 1",
                    after.content,
                    OTHER,
                )
                after = replace(after, duplicate_of=next(iter(first), None))
            day = datetime.fromisoformat(after.filed).astimezone().date().isoformat()
            row = *_values(after), folded_stem(after.name), day
            statement = f"REPLACE INTO documents VALUES ({', '.join('?' * len(row))}) RETURNING number"
            after = replace(after, number=self.column(statement, *row)[0])
            self.query("UPDATE archive SET changes = changes + 1")
            if not before or _indexed(before) != _indexed(after):
                self.index(after)
            if kind:
                is_answer = before and after.answer and after.answer != before.answer and kind != Kind.UNDONE
                self.query(
                    "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    *(timestamp(), kind, by, after.number, after.place, after.status, after.type),
                    after.answer if is_answer else None,
                    cause,
                    json.dumps(asdict(before)) if before and is_answer else None,
                )
        return after

    def index(self, document: Document) -> None:
        """Bring a document's entry in the search index up to date."""
        self.query("DELETE FROM search WHERE rowid = ?", document.number)
        if document.status != OTHER:
            type = self.column("SELECT number FROM types WHERE name = ?", document.type)
            if document.type and not type:
                type = self.column("INSERT INTO types VALUES (NULL, ?) RETURNING number", document.type)
            lines = self.column("SELECT lines FROM readings WHERE content = ?", document.content)
            entry = index_entry(document, type[0] if type else 0, json.loads(lines[0]) if lines else {})
            self.query("INSERT INTO search (rowid, words, tags) VALUES (?, ?, ?)", document.number, *entry)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and processes from changing the archive or moving its files."""
        with self._lock, disk.locked(self.path.parent), self.connected():
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's changes all or none. Inside another transaction, it is a part of that."""
        if (db := getattr(self._thread, "db", None)) and db.in_transaction:
            yield
            return
        with self.locked(), self.connected() as db, db:
            sqlite.begin_writing(db)
            yield

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        """Give this thread one connection for the block, and turn its failures into a `FolderError`."""
        try:
            with ExitStack() as stack:
                if not getattr(self._thread, "db", None):
                    self._thread.db = stack.enter_context(closing(self._connect()))
                    stack.callback(delattr, self._thread, "db")
                yield self._thread.db
        except sqlite.ERRORS as error:
            raise FolderError(f"{self.path}: the archive {sqlite.problem(error, _DAMAGED)}") from error

    @contextmanager
    def built_anew(self) -> Iterator[Archive]:
        """Yield an empty archive to fill, which then replaces this one whole. Only its owner can read it."""
        replaces = self.exists
        with disk.draft(self.path.parent, io.BytesIO(), 0o600) as draft:
            new = Archive(self.root, draft)
            with new.connected() as db:
                db.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
                yield new
                db.commit()
            if replaces:
                draft.replace(self.path)
            else:
                with suppress(FileExistsError):  # Another run was first, on a system with no folder locks.
                    disk.rename_new(draft, self.path)
            disk.sync(self.path.parent)

    def _connect(self) -> sqlite3.Connection:
        if self.exists:
            return sqlite.connect(self.path)
        db = sqlite.connect(None)
        db.executescript(_SCHEMA)
        return db


def _storable(value: object) -> object:
    """Return a value as SQLite takes it. A name that is no valid Unicode is stored as bytes."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return sqlite.encode(value)
    return value


def loaded(value: Any) -> Any:
    """Return a stored value, with a name as text again."""
    return sqlite.decode(value) if isinstance(value, bytes) else value
