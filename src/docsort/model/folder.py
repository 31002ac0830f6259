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
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from docsort import disk, sqlite
from docsort.errors import ModelError, UsageError
from docsort.model import audit_log, decisions, labels
from docsort.model.database import DATABASE, EXAMPLE_ID, EXAMPLES, create, explained, revise, transaction
from docsort.model.records import Change, Example
from docsort.names import type_name
from docsort.sqlite import decode, encode


class ModelFolder:
    """Stores a model's examples and settings, for any number of threads and processes.

    An absent model reads as empty.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        self.rules = self.folder / "rules.toml"  # The user's own file. docsort never writes it.
        self._files, self._swept = self.folder / EXAMPLES, False

    @property
    def exists(self) -> bool:
        """Whether anything was ever saved here."""
        return bool(self.revision())

    def require(self) -> None:
        """Raise an error if there is no model."""
        if not (self.exists or os.path.lexists(self.rules)):
            raise ModelError(
                f"{self.folder}: no model here. Run `docsort learn`, or name one with --model. "
                "If you have no examples yet, start with `docsort discover`."
            )

    def check(self) -> None:
        """Look for damage everywhere, and not only in what is asked for."""
        with transaction(self.folder) as db:
            sqlite.check(db)

    def revision(self) -> str:
        """Return a token that differs after any change to the examples or the settings."""
        with transaction(self.folder) as db:
            return _revision(db)

    def settings(self) -> dict[str, str]:
        """Return the method and the OCR engine that the model was taught with."""
        with transaction(self.folder) as db:
            return {key: decode(value) for key, value in db.execute("SELECT key, value FROM settings")}

    def types(self) -> dict[str, str]:
        """Return the type that each name stands for: its own, or the one that it was renamed to."""
        with transaction(self.folder) as db:
            return dict(db.execute("SELECT old, new FROM renamed UNION SELECT type, type FROM examples"))

    def sorted_folders(self) -> list[Path]:
        """Return the folders that the model has sorted into, the latest first."""
        with transaction(self.folder) as db:
            return [Path(decode(path)) for (path,) in db.execute("SELECT * FROM output ORDER BY rowid DESC")]

    def add_sorted_folder(self, folder: Path, is_latest: bool = True) -> None:
        """Note a folder that is being sorted into, or just learned from, unless the model is read-only."""
        known, path = self.sorted_folders(), encode(str(folder.absolute()))
        if folder.absolute() not in (known[:1] if is_latest else known) and self.exists:
            with suppress(ModelError), transaction(self.folder, write=True) as db:
                db.execute("DELETE FROM output WHERE path = ?", [path])
                rank = "max(rowid) + 1" if is_latest else "min(rowid) - 1"
                db.execute(f"INSERT INTO output (rowid, path) SELECT {rank}, ? FROM output", [path])
                labels.save_memory(db, self.folder)

    def renamed(self) -> dict[str, str]:
        """Return the present name of each type that was renamed, by its old one."""
        with transaction(self.folder) as db:
            return dict(db.execute("SELECT old, new FROM renamed"))

    def configure(self, **values: str) -> None:
        """Save settings."""
        if values.items() <= self.settings().items():
            return
        create(self.folder)
        with self._change() as db:
            db.executemany("REPLACE INTO settings VALUES (?, ?)", [(k, encode(v)) for k, v in values.items()])
            labels.save_memory(db, self.folder)
            revise(db)

    def examples(self) -> list[Example]:
        """Return every example, in the order of their ids."""
        with transaction(self.folder) as db:
            return [
                self._example(*row) for row in db.execute("SELECT id, type, name FROM examples ORDER BY id")
            ]

    def find(self, id: str) -> Example | None:
        """Return the example with this id, if there is one."""
        if not EXAMPLE_ID.fullmatch(id):
            return None
        with transaction(self.folder) as db:
            row = db.execute("SELECT id, type, name FROM examples WHERE id = ?", (id,)).fetchone()
            return self._example(*row) if row else None

    def snapshot(
        self, extractor: str, held: Mapping[str, bytes] | None = None
    ) -> tuple[str, list[tuple[Example, bytes | None]]]:
        """Return the revision and its examples, each with this extractor's features if held or stored."""
        known = held or {}
        with transaction(self.folder) as db:
            rows = db.execute("SELECT id, type, name FROM examples").fetchall()
            return _revision(db), [
                (self._example(*row), known.get(row[0]) or _features(db, row[0], extractor))
                for row in sorted(rows)
            ]

    def features(self, id: str, extractor: str) -> bytes | None:
        """Return an example's stored features, if this extractor made them."""
        with transaction(self.folder) as db:
            return _features(db, id, extractor)

    def add(
        self, type: str, name: str, data: bytes, extractor: str, features: bytes, decision: str = ""
    ) -> Change:
        """Save a file as an example of a type. `decision` is the key of the decision that it comes from."""
        type, id = type_name(type), hashlib.sha256(data).hexdigest()
        create(self.folder)
        with self._change() as db:
            self._keep(id, data)
            earlier = _type_of(db, id)
            db.execute(
                "INSERT INTO examples VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
                " SET extractor = excluded.extractor, features = excluded.features",
                (id, type, encode(name), _seal(extractor, features), features),
            )
            if decision:
                decisions.record(db, decision, id, earlier)
            self._label(db, id, type)
            if earlier == type:
                return Change.UNCHANGED
            revise(db)
            return Change.MOVED if earlier else Change.ADDED

    def learned_decisions(self) -> set[str]:
        """Return the keys of the decisions that were learned."""
        with transaction(self.folder) as db:
            return {key for (key,) in db.execute("SELECT key FROM decisions")}

    def is_forgotten(self, id: str, type: str) -> bool:
        """Return whether the model was told to forget this file as an example of this type."""
        with transaction(self.folder) as db:
            return decisions.is_forgotten(db, id, type)

    def pass_over(self, decision: str) -> None:
        """Mark a decision that teaches nothing as learned."""
        with transaction(self.folder, write=True) as db:
            decisions.record(db, decision)
            labels.save_memory(db, self.folder)

    def withdraw(self, decision: str, id: str) -> str | None:
        """Learn that a file has no type. If a decision had made it an example, return the type it loses."""
        with self._change() as db:
            type = _type_of(db, id) if decisions.has_added(db, id) else None
            decisions.record(db, decision)
            if type:
                _forget(db, id, lasting=False)
            labels.save_memory(db, self.folder)
        if type:
            self._erase()
        return type

    def unlearn(self, keys: Iterable[str]) -> None:
        """Put the examples that these decisions taught back as they were before."""
        with self._change() as db:
            for key in keys:
                query = "DELETE FROM decisions WHERE key = ? RETURNING example, earlier_type"
                for id, earlier in db.execute(query, (key,)).fetchall():
                    if earlier:
                        self._label(db, id, earlier)
                        revise(db)
                    else:
                        _forget(db, id, lasting=False)
        self._erase()

    def cache(self, id: str, extractor: str, features: bytes) -> None:
        """Replace an example's stored features."""
        with transaction(self.folder, write=True) as db:
            query = "UPDATE examples SET extractor = ?, features = ? WHERE id = ?"
            db.execute(query, (_seal(extractor, features), features, id))

    def later_pages(self, extractor: str) -> dict[str, bytes]:
        """Return, by id, the features of the pages that an example's own features leave out."""
        with transaction(self.folder) as db:
            rows = db.execute("SELECT id, extractor, features FROM later_pages").fetchall()
            return {id: data for id, seal, data in rows if seal == _seal(extractor, data)}

    def cache_later_pages(self, extractor: str, features: Mapping[str, bytes]) -> None:
        """Store the features of examples' later pages, given by id."""
        with transaction(self.folder, write=True) as db:
            query = "REPLACE INTO later_pages SELECT id, ?, ? FROM examples WHERE id = ?"
            db.executemany(query, [(_seal(extractor, data), data, id) for id, data in features.items()])

    def forget(self, ids: Iterable[str], lasting: bool = True) -> int:
        """Remove examples, and count them. If `lasting`, a sorted folder does not teach them again."""
        with self._change() as db:
            count = sum(_forget(db, id, lasting) for id in ids if EXAMPLE_ID.fullmatch(id))
        self._erase()
        return count

    def forget_type(self, type: str) -> int:
        """Remove all of a type's examples, and return their count."""
        with self._change() as db:
            type = _known_type(db, type)
            ids = db.execute("SELECT id FROM examples WHERE type = ?", (type,)).fetchall()
            count = sum(_forget(db, id, lasting=True) for (id,) in ids)
            audit_log.withdraw(db, "type", type)
            db.execute("UPDATE decisions SET earlier_type = NULL WHERE earlier_type = ?", (type,))
        self._erase()
        return count

    def rename(self, old: str, new: str) -> int:
        """Rename a type, or merge it into `new`, and return how many examples changed type."""
        with self._change() as db:
            old, new = _known_type(db, old), type_name(new)
            if old == new:
                return 0
            audit_log.rename(db, old, new)
            decisions.follow_renaming(db, old, new)
            revise(db)
            count = db.execute("UPDATE examples SET type = ? WHERE type = ?", (new, old)).rowcount
            labels.save_labels(db, self.folder, "type = ?", new)
            labels.save_memory(db, self.folder)
            return count

    def _label(self, db: Connection, id: str, type: str) -> None:
        """Give an example its type, which also answers a spot check of it."""
        db.execute("UPDATE examples SET type = ? WHERE id = ?", (type, id))
        labels.save_labels(db, self.folder, "id = ?", id)
        audit_log.answer(db, id, type)
        if decisions.follow_teaching(db, id, type):
            labels.save_memory(db, self.folder)

    @contextmanager
    def _change(self) -> Iterator[Connection]:
        with transaction(self.folder, write=True) as db:
            if not self._swept:  # Once, or learning many examples would take quadratic time.
                self._sweep(db)
            self._swept = False  # A change that fails may leave a file, too.
            yield db
        self._swept = True

    def _sweep(self, db: Connection) -> None:
        """Delete the files and labels that belong to no example."""
        if _revision(db):
            kept = {labels.MEMORY, *(id for (id,) in db.execute("SELECT id FROM examples"))}
            for folder in filter(Path.is_dir, (self._files, self.folder / labels.LABELS)):
                if strays := set(os.listdir(folder)) - kept:  # noqa: PTH208 - Paths take thrice as long.
                    sqlite.check(db)  # Damage may have hidden their rows.
                for name in strays:
                    if EXAMPLE_ID.fullmatch(name) or disk.DRAFT.fullmatch(name):
                        (folder / name).unlink()

    def _erase(self) -> None:
        """Take what was removed off the disk."""
        if self.exists:
            with transaction(self.folder, write=True) as db:
                self._sweep(db)
                labels.save_memory(db, self.folder)
            # It needs free space, and the rows are already zeroed.
            with suppress(ModelError), explained(self.folder), disk.locked(self.folder):  # noqa: SIM117
                with closing(sqlite.connect(self.folder / DATABASE)) as db:
                    sqlite.compact(db)

    def _keep(self, id: str, data: bytes) -> None:
        """Save an example's file, also where the kept one was lost or altered."""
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


def _type_of(db: Connection, id: str) -> str | None:
    return next((type for (type,) in db.execute("SELECT type FROM examples WHERE id = ?", (id,))), None)


def _forget(db: Connection, id: str, lasting: bool) -> bool:
    if type := _type_of(db, id):
        db.execute("DELETE FROM examples WHERE id = ?", (id,))
        db.execute("DELETE FROM later_pages WHERE id = ?", (id,))
        decisions.follow_forgetting(db, id, type, lasting)
        audit_log.withdraw(db, "id", id)
        revise(db)
    return bool(type)


def _features(db: Connection, id: str, extractor: str) -> bytes | None:
    row = db.execute("SELECT extractor, features FROM examples WHERE id = ?", (id,)).fetchone()
    return row[1] if row and row[0] == _seal(extractor, row[1]) else None


def _seal(extractor: str, features: bytes) -> bytes:
    """Return the extractor with a checksum, since SQLite does not notice damage inside a value."""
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
