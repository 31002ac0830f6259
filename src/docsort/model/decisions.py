"""What a model remembers of people's decisions in sorted folders, so that each is learned once.

Each function is a part of one of the model folder's own transactions.
"""

import hashlib
from sqlite3 import Connection

from docsort.sqlite import encode


def record(db: Connection, key: str, example: str | None = None, earlier_type: str | None = None) -> None:
    """Mark a decision as learned, with the example that it taught and the type that this had before.

    Where two processes teach one decision, only the first knows that type.
    """
    db.execute(
        "INSERT INTO decisions VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE"
        " SET example = excluded.example, earlier_type = excluded.earlier_type WHERE example IS NULL",
        (key, example, earlier_type),
    )


def has_added(db: Connection, example: str) -> bool:
    """Return whether a decision made this an example."""
    query = "SELECT 1 FROM decisions WHERE example = ? AND earlier_type IS NULL"
    return bool(db.execute(query, (example,)).fetchone())


def is_forgotten(db: Connection, example: str, type: str) -> bool:
    """Return whether the model was told to forget this file as an example of this type."""
    query = "SELECT 1 FROM forgotten WHERE id = ? AND type = ?"
    return bool(db.execute(query, (example, _hashed(type))).fetchone())


def follow_teaching(db: Connection, example: str, type: str) -> bool:
    """Note that an example is not forgotten and its type's name is in use. Return whether that is news."""
    count = db.execute("DELETE FROM forgotten WHERE id = ?", (example,)).rowcount
    return count + db.execute("DELETE FROM renamed WHERE old = ?", (type,)).rowcount > 0


def follow_renaming(db: Connection, old: str, new: str) -> None:
    """Note that a type's old name now stands for the new one."""
    db.execute("UPDATE renamed SET new = ? WHERE new = ?", (new, old))
    db.execute("REPLACE INTO renamed VALUES (?, ?)", (old, new))
    db.execute("DELETE FROM renamed WHERE old = ?", (new,))
    db.execute("UPDATE decisions SET earlier_type = ? WHERE earlier_type = ?", (new, old))
    query = "INSERT OR IGNORE INTO forgotten SELECT id, ? FROM forgotten WHERE type = ?"
    db.execute(query, (_hashed(new), _hashed(old)))


def follow_forgetting(db: Connection, example: str, type: str, lasting: bool) -> None:
    """Drop what is known of a removed example. If `lasting`, no move teaches it as this type again."""
    db.execute("UPDATE decisions SET example = NULL, earlier_type = NULL WHERE example = ?", (example,))
    db.execute("DELETE FROM renamed WHERE new NOT IN (SELECT type FROM examples)")
    if lasting:
        db.execute("REPLACE INTO forgotten VALUES (?, ?)", (example, _hashed(type)))


def _hashed(type: str) -> str:
    """Return a short hash of a type's name, so that a forgotten type leaves no name behind."""
    return hashlib.sha256(encode(type)).hexdigest()[:16]
