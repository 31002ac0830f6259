"""Keeps each example's type, and the model's settings and memory, in plain files for `rebuild`."""

import io
import json
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from docsort import disk
from docsort.errors import UsageError
from docsort.names import type_name
from docsort.sqlite import decode, encode

LABELS = "labels"
MEMORY = "memory"
# What the file `memory` holds of each table. The decisions that taught an example are in its label.
_REMEMBERED = {
    "settings": "1",
    "renamed": "1",
    "forgotten": "1",
    "output": "1",
    "decisions": "example IS NULL",
}
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, UsageError)


def save_labels(db: Connection, folder: Path, condition: str = "1", *values: str) -> None:
    """Write the label of each example that meets an SQL condition."""
    for id, type, name in db.execute(f"SELECT id, type, name FROM examples WHERE {condition}", values):
        keys = [key for (key,) in db.execute("SELECT key FROM decisions WHERE example = ?", (id,))]
        _save(folder, id, {"type": type, "name": decode(name), "decisions": keys})


def save_memory(db: Connection, folder: Path) -> None:
    """Write the model's settings, and what it remembers of sorted folders and of forgotten examples."""
    tables = {
        name: db.execute(f"SELECT * FROM {name} WHERE {rows} ORDER BY rowid").fetchall()
        for name, rows in _REMEMBERED.items()
    }
    _save(folder, MEMORY, tables)


def restore_label(db: Connection, folder: Path, id: str) -> bool:
    """Enter an example with no features, and return whether its label could be read."""
    with suppress(*_UNREADABLE):
        label = json.loads((folder / LABELS / id).read_bytes())
        type, keys = type_name(label["type"]), [*label["decisions"]]
        db.execute("INSERT INTO examples VALUES (?, ?, ?, x'', x'')", (id, type, encode(label["name"])))
        db.executemany("REPLACE INTO decisions VALUES (?, ?, ?)", [(key, id, type) for key in keys])
        return True
    return False


def restore_memory(db: Connection, folder: Path) -> None:
    """Enter what `save_memory` wrote, as far as it can be read."""
    with suppress(*_UNREADABLE):
        tables = json.loads((folder / LABELS / MEMORY).read_bytes())
        for name in _REMEMBERED:
            for row in tables[name]:
                values = [encode(each["bytes"]) if isinstance(each, dict) else each for each in row]
                db.execute(f"REPLACE INTO {name} VALUES ({', '.join('?' * len(row))})", values)


def _save(folder: Path, name: str, values: object) -> None:
    """Write one file, for the same readers as the examples."""
    mode = (folder / "examples").stat().st_mode
    disk.make_folder(folder / LABELS, mode & 0o777)
    with disk.draft(
        folder / LABELS,
        io.BytesIO(json.dumps(values, default=lambda data: {"bytes": decode(data)}).encode()),
        mode,
    ) as draft:
        draft.replace(folder / LABELS / name)
