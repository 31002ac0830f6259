"""Keeps each example's type, and the settings, in plain files from which the database can be rebuilt."""

import io
import json
from pathlib import Path
from sqlite3 import Connection

from docsort import disk
from docsort.sqlite import decode

LABELS = "labels"
SETTINGS = "settings"


def save_labels(db: Connection, folder: Path, condition: str = "1", *values: str) -> None:
    """Write the label of each example that meets an SQL condition."""
    for id, type, name in db.execute(f"SELECT id, type, name FROM examples WHERE {condition}", values):
        _save(folder, id, {"type": type, "name": decode(name)})


def save_settings(db: Connection, folder: Path) -> None:
    """Write the model's settings."""
    _save(folder, SETTINGS, {key: decode(value) for key, value in db.execute("SELECT * FROM settings")})


def load(folder: Path, name: str) -> dict[str, str]:
    """Return the label of the example with this id, or the settings. A lost or damaged file gives nothing."""
    try:
        return {key: str(value) for key, value in json.loads((folder / LABELS / name).read_bytes()).items()}
    except OSError, ValueError, AttributeError:
        return {}


def _save(folder: Path, name: str, values: dict[str, str]) -> None:
    """Write one file, for the same readers as the examples."""
    mode = (folder / "examples").stat().st_mode
    disk.make_folder(folder / LABELS, mode & 0o777)
    with disk.draft(folder / LABELS, io.BytesIO(json.dumps(values).encode()), mode) as draft:
        draft.replace(folder / LABELS / name)
