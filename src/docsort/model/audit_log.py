"""The audit's part of the model: its salt, its tolerated rate, and each document that it offered."""

from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection

from docsort.model.database import create, revise, transaction
from docsort.model.records import Offer
from docsort.sqlite import decode, encode

NO_TYPE = ""  # The answer for a document of no known type. No type has this name.

_SELECT = "SELECT number, id, type, confidence, path, size, answer, ifnull(sitting, 0) FROM offers"


class AuditLog:
    """Reads and writes the audit's tables."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def salt(self) -> str:
        """Return the random text that decides which documents are drawn. It is made on first use."""
        if not (salt := self._value("salt")):
            create(self._folder)
            with transaction(self._folder, write=True) as db:
                db.execute("INSERT OR IGNORE INTO audit VALUES ('salt', hex(randomblob(16)))")
        return salt or self._value("salt")

    def edition(self) -> str:
        """Return a token that differs after any change to the answers or the tolerated rate."""
        return self._value("edition")

    def tolerance(self) -> float | None:
        """Return the tolerated misfiling rate, if one was set."""
        return float(value) if (value := self._value("tolerance")) else None

    def tolerate(self, rate: float) -> None:
        """Set the tolerated misfiling rate."""
        create(self._folder)
        with transaction(self._folder, write=True) as db:
            db.execute("REPLACE INTO audit VALUES ('tolerance', ?)", (repr(rate),))
            _revise(db)

    def offers(self) -> list[Offer]:
        """Return every offer, oldest first."""
        return self._offers("ORDER BY number")

    def waiting(self) -> list[Offer]:
        """Return the offers that wait for an answer, oldest first."""
        return self._offers("WHERE path IS NOT NULL ORDER BY number")

    def count_waiting(self) -> int:
        """Return how many offers wait, without those whose files are known to be missing."""
        with transaction(self._folder) as db:
            return int(db.execute("SELECT count(path) FROM offers WHERE size >= 0").fetchone()[0])

    def follow(self, places: Iterable[tuple[str, Path, int]]) -> None:
        """Note where the files of waiting offers are now. Each has a hash, a path and a size."""
        with transaction(self._folder, write=True) as db:
            query = "UPDATE offers SET path = ?, size = ? WHERE id = ? AND path IS NOT NULL"
            db.executemany(query, [(encode(str(path.absolute())), size, id) for id, path, size in places])

    def find(self, id: str) -> Offer | None:
        """Return the offer of the file with this hash, if there is one."""
        return next(iter(self._offers("WHERE id = ?", id)), None)

    def offer(self, id: str, type: str, confidence: float, path: Path, size: int) -> bool:
        """Offer a file, unless it is an example or was checked. One that waits follows its latest filing."""
        with transaction(self._folder, write=True) as db:
            query = (
                "INSERT INTO offers (id, type, confidence, path, size) SELECT :id, :type, :sure, :path, :size"
                " WHERE :id NOT IN (SELECT id FROM examples) ON CONFLICT (id) DO UPDATE"
                " SET type = :type, confidence = :sure, path = :path, size = :size WHERE answer IS NULL"
            )
            values = {"id": id, "type": type, "sure": confidence, "path": encode(str(path)), "size": size}
            return db.execute(query, values).rowcount > 0

    def disown(self, id: str) -> None:
        """Answer that it is of no known type."""
        with transaction(self._folder, write=True) as db:
            answer(db, id, NO_TYPE)

    def reopen(self, id: str, path: Path) -> None:
        """Take back the answer."""
        with transaction(self._folder, write=True) as db:
            query = "UPDATE offers SET answer = NULL, sitting = NULL, path = ? WHERE id = ?"
            if db.execute(query, (encode(str(path.absolute())), id)).rowcount:
                _revise(db)

    def retract(self, id: str) -> None:
        """Remove an offer whose filing was taken back before anybody checked it."""
        with transaction(self._folder, write=True) as db:
            db.execute("DELETE FROM offers WHERE id = ? AND answer IS NULL", (id,))

    def _value(self, key: str) -> str:
        with transaction(self._folder) as db:
            return "".join(value for (value,) in db.execute("SELECT value FROM audit WHERE key = ?", (key,)))

    def _offers(self, clause: str, *values: object) -> list[Offer]:
        with transaction(self._folder) as db:
            rows = db.execute(f"{_SELECT} {clause}", values).fetchall()
        return [
            Offer(number, id, type, confidence, path and decode(path), *rest)
            for number, id, type, confidence, path, *rest in rows
        ]


# These are parts of the model folder's own changes, so that an example and its answer never disagree.


def answer(db: Connection, id: str, type: str) -> None:
    """Record the answer to an offer. A changed answer keeps its place in the log."""
    query = (
        "UPDATE offers SET answer = :type, path = NULL, sitting = ifnull(sitting, (SELECT max(number)"
        " FROM offers)) WHERE id = :id AND answer IS NOT :type"
    )
    if db.execute(query, {"id": id, "type": type}).rowcount:
        _revise(db)


def rename(db: Connection, old: str, new: str) -> None:
    """Change a type's name in the offers and their answers."""
    db.execute("UPDATE offers SET type = ? WHERE type = ?", (new, old))
    db.execute("UPDATE offers SET answer = ? WHERE answer = ?", (new, old))
    _revise(db)


def withdraw(db: Connection, column: str, value: str) -> None:
    """Stop asking about a forgotten example or type. Checks stay, or forgetting would flatter the rate."""
    db.execute(f"UPDATE offers SET path = NULL WHERE {column} = ?", (value,))


def _revise(db: Connection) -> None:
    db.execute("REPLACE INTO audit VALUES ('edition', hex(randomblob(16)))")
    revise(db)
