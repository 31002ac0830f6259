"""What a model remembers so that learning a sorted folder again undoes nothing that was done since."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from docsort.errors import ModelError
from docsort.model.database import decode, encode, transaction
from docsort.names import type_of_folder

# Where a file was when `learn` last saw it (True), and the folders that docsort's filings had left (False).
Sighting = dict[str, bool]


@dataclass(frozen=True)
class Memory:
    sightings: Mapping[str, Sighting]  # By id, for the files in one tree that a person has placed.
    renamed: Mapping[str, str]
    forgotten: frozenset[tuple[str, str]]

    def forgot(self, id: str, type: str) -> bool:
        return (id, _veiled(type)) in self.forgotten


def recall(model: Path, tree: str) -> Memory:
    with transaction(model) as db:
        rows = db.execute("SELECT id, folders FROM sightings WHERE tree = ?", (tree,))
        return Memory(
            {id: json.loads(folders) for id, folders in rows},
            dict(db.execute("SELECT old, new FROM renamed")),
            frozenset(db.execute("SELECT id, type FROM forgotten")),
        )


def remember(model: Path, tree: str, sightings: Mapping[str, Sighting]) -> None:
    if sightings:
        with transaction(model, write=True) as db:
            rows = [(id, tree, json.dumps(folders)) for id, folders in sightings.items()]
            db.executemany("REPLACE INTO sightings VALUES (?, ?, ?)", rows)


def last_output(model: Path) -> Path | None:
    """The folder that was last sorted into."""
    with transaction(model) as db:
        return next((Path(decode(path)) for (path,) in db.execute("SELECT path FROM output")), None)


def note_output(model: Path, tree: Path) -> None:
    with suppress(ModelError):  # A read-only model still sorts.
        if last_output(model) != tree.absolute():
            with transaction(model, write=True) as db:
                db.execute("REPLACE INTO output (rowid, path) VALUES (1, ?)", (encode(str(tree.absolute())),))


# These are parts of the store's own changes.


def learn(db: Connection, id: str, type: str) -> None:
    db.execute("DELETE FROM forgotten WHERE id = ?", (id,))
    db.execute("DELETE FROM renamed WHERE old = ?", (type,))


def rename(db: Connection, old: str, new: str) -> None:
    db.execute("UPDATE renamed SET new = ? WHERE new = ?", (new, old))
    db.execute("REPLACE INTO renamed VALUES (?, ?)", (old, new))
    db.execute("DELETE FROM renamed WHERE old = ?", (new,))
    query = "INSERT OR IGNORE INTO forgotten SELECT id, ? FROM forgotten WHERE type = ?"
    db.execute(query, (_veiled(new), _veiled(old)))


def forget(db: Connection, id: str, type: str, lasting: bool) -> None:
    """If `lasting`, under every name that a folder with this file in it may have."""
    names = {type, *(old for (old,) in db.execute("SELECT old FROM renamed WHERE new = ?", (type,)))}
    for (folders,) in db.execute("SELECT folders FROM sightings WHERE id = ?", (id,)):
        names.update(type_of_folder(name) for name, there in json.loads(folders).items() if there)
    db.execute("DELETE FROM sightings WHERE id = ?", (id,))
    db.execute("DELETE FROM renamed WHERE new NOT IN (SELECT type FROM examples)")
    if lasting:
        db.executemany("REPLACE INTO forgotten VALUES (?, ?)", [(id, _veiled(name)) for name in names])


def _veiled(type: str) -> str:
    """What is forgotten leaves no name behind."""
    return hashlib.sha256(type.encode(errors="surrogatepass")).hexdigest()[:16]
