"""How each batch was cut, in the record of the folder that its documents were filed in.

So a second run files no page again, whatever the model has learned since, and a doubtful cut can be found.
"""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from docsort.model.filings import TRAYS, Record
from docsort.names import families, family
from docsort.results import Dropped

_TABLE = (
    "CREATE TABLE IF NOT EXISTS batches (key TEXT PRIMARY KEY, doubted INT, cut TEXT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS by_doubt ON batches (doubted) WHERE doubted",
)


@dataclass(frozen=True)
class Piece:
    pages: list[int]
    doubts: list[int]
    name: str  # The one that it was to have.
    id: str
    size: int


@dataclass(frozen=True)
class Cut:
    key: str
    source: str  # The batch's name.
    pieces: list[Piece]
    dropped: list[Dropped]
    spare: list[Piece] = field(default_factory=list)  # While it is cut anew: second copies of its pages.


class Cuts(Record):
    def save(self, cut: Cut) -> None:
        for statement in _TABLE:
            self._ask(statement)
        doubted = int(time.time()) if cut.spare or any(piece.doubts for piece in cut.pieces) else None
        self._ask("REPLACE INTO batches VALUES (?, ?, ?)", cut.key, doubted, json.dumps(asdict(cut)))

    def find(self, key: str) -> Cut | None:
        return next(iter(self._cuts("key = ?", key)), None)

    def doubted(self) -> list[Cut]:
        """Oldest first."""
        return self._cuts("doubted ORDER BY doubted")

    def close_case(self, key: str, saved_before: float) -> None:
        self._ask("UPDATE batches SET doubted = NULL WHERE key = ? AND doubted < ?", key, saved_before)

    def place(self, piece: Piece) -> Path | None:
        """Where docsort filed it, if it is still there."""
        own = (each for each in self.of(piece.id) if family(piece.name) in families(each.name))
        paths = (self.tree / each.folder / each.name for each in own)
        return next((path for path in paths if path.is_file() and not path.is_symlink()), None)

    def waiting(self, piece: Piece) -> Path | None:
        """Its place, if it is in doubt and still in a tray."""
        path = self.place(piece) if piece.doubts else None
        return path if path and path.parent.name in TRAYS.values() else None

    def _cuts(self, condition: str, *values: object) -> list[Cut]:
        if not self._ask("SELECT 1 FROM sqlite_master WHERE name = 'batches'"):
            return []
        rows = self._ask(f"SELECT cut FROM batches WHERE {condition}", *values)
        try:
            return [_cut(json.loads(text)) for (text,) in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged("a batch's cuts are garbled") from error


def _cut(row: dict[str, Any]) -> Cut:
    pieces, dropped = [Piece(**each) for each in row["pieces"]], [Dropped(**each) for each in row["dropped"]]
    return Cut(row["key"], row["source"], pieces, dropped, [Piece(**each) for each in row.get("spare", ())])
