"""The queue: which documents wait for a person, and who is looking at which."""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from docsort.archive.documents import IS_WAITING, Document, Hold
from docsort.archive.folder import SortedFolder

HOLD_SECONDS = 30
UNSEEN_SECONDS = 0.6  # Sooner than this, nobody has taken in a document, and another may take its place.


@dataclass(frozen=True)
class _Turn:
    ids: list[str]  # The first is on the reviewer's screen,
    shown: float  # and has been since then.
    until: float


class Queue:
    """Lists what waits, and gives each reviewer documents that no other has. Thread-safe."""

    def __init__(self, folder: SortedFolder) -> None:
        self._folder, self._turns, self._lock = folder, dict[str, _Turn](), threading.RLock()
        self._waiting = lru_cache(1)(self._query)

    def version(self) -> tuple[object, ...]:
        """Return a value that differs after any change to what waits."""
        audit_log = self._folder.audit_log
        return self._folder.archive.version(), audit_log.count_waiting(), audit_log.edition()

    def waiting(self) -> dict[str, Document]:
        """Return, by id and oldest first, the documents in the trays and those drawn for a spot check."""
        return self._waiting(self.version())

    def take(self, reviewer: str, keep: Sequence[str], skip: Sequence[str], count: int) -> list[Document]:
        """Give a reviewer those of `keep` that are still theirs to answer, and then ones that nobody has."""
        with self._lock:
            now, before = time.monotonic(), self._turns.pop(reviewer, None)
            documents = list(islice(self.free(reviewer, keep, skip), count))
            if ids := [each.id for each in documents]:
                shown = before.shown if before and before.ids[0] == ids[0] else now
                self._turns[reviewer] = _Turn(ids, shown, now + HOLD_SECONDS)
            return documents

    def free(self, reviewer: str, keep: Sequence[str], skip: Sequence[str]) -> Iterator[Document]:
        """Yield the documents that a reviewer can be given, those of `keep` first."""
        others = (turn for name, turn in self._live_turns().items() if name != reviewer)
        passed, waiting = {*skip, *(id for turn in others for id in turn.ids)}, self.waiting()
        return (waiting[id] for id in dict.fromkeys([*keep, *waiting]) if id in waiting and id not in passed)

    def on_screen(self, asking: str | None = None) -> set[str]:
        """Return the ids that must stay, or a key would land on another document.

        One that the reviewer `asking` has only just turned to may still go.
        """
        return {
            turn.ids[0]
            for name, turn in self._live_turns().items()
            if name != asking or time.monotonic() - turn.shown > UNSEEN_SECONDS
        }

    def _live_turns(self) -> dict[str, _Turn]:
        with self._lock:
            self._turns = {name: turn for name, turn in self._turns.items() if turn.until > time.monotonic()}
            return dict(self._turns)

    def _query(self, _version: object) -> dict[str, Document]:
        archive = self._folder.archive
        offered = json.dumps([each.id for each in self._folder.audit_log.waiting()])
        in_trays = archive.documents(f"{IS_WAITING} AND hold IS NOT ?", Hold.CUT)
        drawn = archive.documents("content IN (SELECT value FROM json_each(?)) ORDER BY number DESC", offered)
        checks = {each.content: each for each in drawn if each.is_unchecked}
        return {
            each.id: each for each in sorted([*in_trays, *checks.values()], key=lambda each: each.number or 0)
        }
