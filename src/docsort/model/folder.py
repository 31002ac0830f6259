"""Examples and settings, kept in a folder.

A file is written before its row and deleted after it, both under the database's write lock.
So a kill can leave a file with no row, which the next writer sweeps away, but never the reverse.
"""

import difflib
import hashlib
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from docsort import disk
from docsort.errors import ModelError, UsageError
from docsort.model import audit_log, memory
from docsort.model.database import (
    DATABASE,
    EXAMPLE_ID,
    EXAMPLES,
    check,
    compact,
    create,
    decode,
    encode,
    revise,
    transaction,
)
from docsort.model.records import Change, Example
from docsort.names import type_name


class ModelFolder:
    """A model folder, for any number of threads and processes. An absent model reads as empty."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.rules = self.folder / "rules.toml"  # The user's own file. docsort never writes it.
        self._files, self._swept = self.folder / EXAMPLES, False

    @property
    def exists(self) -> bool:
        return bool(self.revision())

    def require(self) -> None:
        """For callers to whom an absent model is a mistake."""
        if not (self.exists or os.path.lexists(self.rules)):
            raise ModelError(
                f"{self.folder}: no model here. Run `docsort learn`, or name one with --model. "
                "If you have no examples yet, start with `docsort discover`."
            )

    def check(self) -> None:
        """Look for damage everywhere, and not only in what is asked for."""
        with transaction(self.folder) as db:
            check(db)

    def revision(self) -> str:
        """Differs after any change to the examples or the settings."""
        with transaction(self.folder) as db:
            return _revision(db)

    def settings(self) -> dict[str, str]:
        with transaction(self.folder) as db:
            return {key: decode(value) for key, value in db.execute("SELECT key, value FROM settings")}

    def configure(self, **values: str) -> None:
        if values.items() <= self.settings().items():
            return
        create(self.folder)
        with self._change() as db:
            db.executemany("REPLACE INTO settings VALUES (?, ?)", [(k, encode(v)) for k, v in values.items()])
            revise(db)

    def examples(self) -> list[Example]:
        with transaction(self.folder) as db:
            return [
                self._example(*row) for row in db.execute("SELECT id, type, name FROM examples ORDER BY id")
            ]

    def find(self, id: str) -> Example | None:
        if not EXAMPLE_ID.fullmatch(id):
            return None
        with transaction(self.folder) as db:
            row = db.execute("SELECT id, type, name FROM examples WHERE id = ?", (id,)).fetchone()
            return self._example(*row) if row else None

    def snapshot(
        self, extractor: str, held: Mapping[str, bytes] | None = None
    ) -> tuple[str, list[tuple[Example, bytes | None]]]:
        """The revision and its examples, each with this extractor's features: `held`, stored or None."""
        known = held or {}
        with transaction(self.folder) as db:
            rows = db.execute("SELECT id, type, name FROM examples").fetchall()
            return _revision(db), [
                (self._example(*row), known.get(row[0]) or _features(db, row[0], extractor))
                for row in sorted(rows)
            ]

    def features(self, id: str, extractor: str) -> bytes | None:
        with transaction(self.folder) as db:
            return _features(db, id, extractor)

    def add(self, type: str, name: str, data: bytes, extractor: str, features: bytes) -> Change:
        type, id = type_name(type), hashlib.sha256(data).hexdigest()
        create(self.folder)
        with self._change() as db:
            self._keep(id, data)
            known = db.execute("SELECT type FROM examples WHERE id = ?", (id,)).fetchone()
            db.execute(
                "INSERT INTO examples VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
                " SET type = excluded.type, extractor = excluded.extractor, features = excluded.features",
                (id, type, encode(name), _seal(extractor, features), features),
            )
            audit_log.answer(db, id, type)
            memory.learn(db, id, type)
            if known == (type,):
                return Change.UNCHANGED
            revise(db)
            return Change.MOVED if known else Change.ADDED

    def cache(self, id: str, extractor: str, features: bytes) -> None:
        with transaction(self.folder, write=True) as db:
            query = "UPDATE examples SET extractor = ?, features = ? WHERE id = ?"
            db.execute(query, (_seal(extractor, features), features, id))

    def later_pages(self, extractor: str) -> dict[str, bytes]:
        """By id, the features of the pages that an example's own leave out."""
        with transaction(self.folder) as db:
            rows = db.execute("SELECT id, extractor, features FROM later_pages").fetchall()
            return {id: data for id, seal, data in rows if seal == _seal(extractor, data)}

    def cache_later_pages(self, extractor: str, features: Mapping[str, bytes]) -> None:
        with transaction(self.folder, write=True) as db:
            query = "REPLACE INTO later_pages SELECT id, ?, ? FROM examples WHERE id = ?"
            db.executemany(query, [(_seal(extractor, data), data, id) for id, data in features.items()])

    def forget(self, ids: Iterable[str], lasting: bool = True) -> int:
        """If `lasting`, a sorted folder that still holds the file does not teach it again."""
        with self._change() as db:
            count = sum(_forget(db, id, lasting) for id in ids if EXAMPLE_ID.fullmatch(id))
        self._erase()
        return count

    def forget_type(self, type: str) -> int:
        with self._change() as db:
            type = _known_type(db, type)
            ids = db.execute("SELECT id FROM examples WHERE type = ?", (type,)).fetchall()
            count = sum(_forget(db, id, lasting=True) for (id,) in ids)
            audit_log.withdraw(db, "type", type)
        self._erase()
        return count

    def rename(self, old: str, new: str) -> int:
        """Merges the two types if `new` exists. Returns how many examples changed type."""
        with self._change() as db:
            old, new = _known_type(db, old), type_name(new)
            if old == new:
                return 0
            audit_log.rename(db, old, new)
            memory.rename(db, old, new)
            revise(db)
            return db.execute("UPDATE examples SET type = ? WHERE type = ?", (new, old)).rowcount

    @contextmanager
    def _change(self) -> Iterator[Connection]:
        with transaction(self.folder, write=True) as db:
            if not self._swept:  # Once, or learning many examples would take quadratic time.
                self._sweep(db)
            self._swept = False  # A change that fails may leave a file, too.
            yield db
        self._swept = True

    def _sweep(self, db: Connection) -> None:
        if _revision(db) and self._files.is_dir():
            kept = {id for (id,) in db.execute("SELECT id FROM examples")}
            if strays := set(os.listdir(self._files)) - kept:  # noqa: PTH208 - Paths take thrice as long.
                check(db)  # Damage may have hidden their rows.
            for name in strays:
                if EXAMPLE_ID.fullmatch(name) or disk.DRAFT.fullmatch(name):
                    (self._files / name).unlink()

    def _erase(self) -> None:
        if self.exists:
            with transaction(self.folder, write=True) as db:
                self._sweep(db)
            with suppress(ModelError):  # It needs free space, and the rows are already zeroed.
                compact(self.folder)

    def _keep(self, id: str, data: bytes) -> None:
        """Also mends a kept file that was lost or altered."""
        path = self._files / id
        if not path.exists() or path.read_bytes() != data:
            disk.make_folder(self._files, 0o700)
            # As private as the database, so a model that its owner has shared stays shared.
            with disk.draft(self._files, io.BytesIO(data), (self.folder / DATABASE).stat().st_mode) as draft:
                draft.replace(path)
            disk.sync(self._files)

    def _example(self, id: str, type: str, name: bytes) -> Example:
        return Example(id, type, decode(name), self._files)


def _revision(db: Connection) -> str:
    return "".join(token for (token,) in db.execute("SELECT token FROM revision"))


def _forget(db: Connection, id: str, lasting: bool) -> bool:
    if row := db.execute("SELECT type FROM examples WHERE id = ?", (id,)).fetchone():
        db.execute("DELETE FROM examples WHERE id = ?", (id,))
        db.execute("DELETE FROM later_pages WHERE id = ?", (id,))
        memory.forget(db, id, row[0], lasting)
        audit_log.withdraw(db, "id", id)
        revise(db)
    return bool(row)


def _features(db: Connection, id: str, extractor: str) -> bytes | None:
    row = db.execute("SELECT extractor, features FROM examples WHERE id = ?", (id,)).fetchone()
    return row[1] if row and row[0] == _seal(extractor, row[1]) else None


def _seal(extractor: str, features: bytes) -> bytes:
    """SQLite does not notice damage inside a value. With a checksum, the example is read again."""
    return encode(f"{extractor} {zlib.crc32(features):08x}")


def _known_type(db: Connection, text: str) -> str:
    name = type_name(text)
    types = [type for (type,) in db.execute("SELECT DISTINCT type FROM examples")]
    if name in types:
        return name
    by_folded = {type.casefold(): type for type in types}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    hint = f"Did you mean {by_folded[close[0]]!r}?" if close else "`docsort types` lists the known ones."
    raise UsageError(f"There is no type {name!r}. {hint}")
