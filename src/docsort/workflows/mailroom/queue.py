"""What waits for a person, and who is looking at what.

The trays on disk are the queue. This is a view of them, so a kill loses nothing but the chance to undo.
"""

import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cache
from itertools import islice
from pathlib import Path

from docsort.errors import GoneError
from docsort.model.filings import TRAYS
from docsort.reading.files import plain_files
from docsort.results import Result, Status
from docsort.sorter.auditing.audit import Audit
from docsort.workflows.mailroom.cabinet import Cabinet
from docsort.workflows.transfer import Version, steps, version_of

HOLD_SECONDS = 30
GLANCE_SECONDS = 0.6  # Sooner than this, nobody has taken in a document, and another may take its place.
GONE = "That document no longer waits. It was moved or deleted."


class Kind(StrEnum):
    REVIEW = "review"
    UNKNOWN = "unknown"
    CHECK = "check"


class State(Enum):
    WAITING = auto()
    ANSWERED = auto()
    CLEARED = auto()  # Filed by docsort, lately enough for an undo to bring it back.
    DOUBTED = auto()  # Cleared, and an answer from before that was undone.


@dataclass(eq=False)
class Item:
    path: Path
    version: Version
    filed_as: str | None = None  # Of a spot check.
    state: State = State.WAITING
    since: float = field(default_factory=time.monotonic)  # In this state.
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    content: str | None = None  # Its study's id. Empty if it cannot have one, and None until that is known.
    result: Result | None = None
    edition: str = ""  # Of the model that last decided where it belongs,
    decided: float = 0.0  # and when.
    pinned: bool = False  # A person took back their answer, and wants to give another.

    @property
    def kind(self) -> Kind:
        if self.filed_as:
            return Kind.CHECK
        if self.result:
            return Kind.UNKNOWN if self.result.status is Status.UNKNOWN else Kind.REVIEW
        return Kind.UNKNOWN if self.path.parent.name == TRAYS[Status.UNKNOWN] else Kind.REVIEW

    @property
    def in_place(self) -> bool:
        with suppress(OSError):
            return stat.S_ISREG(self.path.lstat().st_mode) and version_of(self.path) == self.version
        return False


@dataclass(frozen=True)
class _Hold:
    items: list[Item]  # The first is on the reviewer's screen,
    shown: float  # and has been since then.
    until: float


class Queue:
    def __init__(self, cabinet: Cabinet, audit: Audit, withheld: Callable[[], set[Path]]) -> None:
        self._withheld, self._held_back = withheld, list[Version]()
        self._into, self._audit, self._lock = cabinet.into, audit, cabinet.lock
        self._trays = [cabinet.into / TRAYS[status] for status in (Status.REVIEW, Status.UNKNOWN)]
        self.changes = 0
        self._items: dict[str, Item] = {}
        self._paths: dict[Path, Item] = {}  # Of those that wait.
        self._holds: dict[str, _Hold] = {}

    def get(self, id: str) -> Item:
        if (item := self._items.get(id)) and item.in_place:
            return item
        with self._lock:  # It may have been in mid-move.
            if item and item.in_place:
                return item
            if item:
                self.drop(item)
        raise GoneError(GONE)

    def items(self, *states: State) -> list[Item]:
        """Oldest first."""
        return [item for item in list(self._items.values()) if item.state in states]

    def versions(self) -> list[Version]:
        """Of all files that wait, with those whose cuts are in doubt."""
        return [*(item.version for item in self.items(State.WAITING)), *self._held_back]

    def in_tray(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._trays))

    def scan(self) -> None:
        """Catch up with what `sort`, or a person with a file manager, has done."""
        found: dict[Path, tuple[Version, str | None]] = {}
        for path, filed_as in self._listed():
            with suppress(OSError):
                found[path] = version_of(path), filed_as
        # Asked after the listing, since a batch's cuts are recorded before its parts arrive.
        self._held_back = [found.pop(path)[0] for path in self._withheld() & found.keys()]
        with self._lock:
            # Answers went on while the folders were being listed, so each difference is looked at again.
            checks = cache(self._checks)
            for path, item in list(self._paths.items()):
                unlisted = found.get(path) != (item.version, item.filed_as)
                if unlisted and (not item.in_place or item.filed_as != checks().get(path)):
                    self.drop(item)
            for path in sorted(found.keys() - self._paths.keys(), key=lambda path: (found[path][0][2], path)):
                if (item := Item(path, *found[path])).in_place and (not item.filed_as or path in checks()):
                    self.add(item)

    def add(self, item: Item) -> None:
        with self._lock:
            if item.state is not State.WAITING or item.path not in self._paths:
                self._items[item.id] = item
                self.update(item, item.state)

    def update(self, item: Item, state: State, path: Path | None = None) -> None:
        with self._lock:
            if self._paths.get(item.path) is item:
                del self._paths[item.path]
            if path:
                item.path, item.version = path, version_of(path)
            if state is not item.state:
                item.state, item.since = state, time.monotonic()
            if state is State.WAITING:
                if rival := self._paths.get(item.path):
                    self.drop(rival)
                self._items[item.id] = self._paths[item.path] = item
            self.changes += 1

    def drop(self, item: Item) -> None:
        with self._lock:
            self.update(item, State.ANSWERED)
            self._items.pop(item.id, None)

    def hold(self, reviewer: str, keep: Sequence[str], skip: Sequence[str], count: int) -> list[Item]:
        """Those of `keep` that are still theirs to answer, and then ones that nobody else holds."""
        with self._lock:
            now, before = time.monotonic(), self._holds.pop(reviewer, None)
            items = list(islice(self.free(reviewer, keep, skip), count))
            if items:
                shown = before.shown if before and before.items[0] is items[0] else now
                self._holds[reviewer] = _Hold(items, shown, now + HOLD_SECONDS)
            return items

    def free(self, reviewer: str, keep: Sequence[str], skip: Sequence[str]) -> Iterator[Item]:
        others = (hold for name, hold in self._live_holds().items() if name != reviewer)
        passed = {*skip, *(item.id for hold in others for item in hold.items)}
        for item in [*map(self._items.get, keep), *self.items(State.WAITING)]:
            if item and item.state is State.WAITING and item.id not in passed:
                passed.add(item.id)
                yield item

    def on_screen(self, asking: str | None = None) -> set[Item]:
        """These stay, or a key would land on another document. Not one that `asking` has just turned to."""
        return {
            hold.items[0]
            for name, hold in self._live_holds().items()
            if name != asking or time.monotonic() - hold.shown > GLANCE_SECONDS
        }

    def _live_holds(self) -> dict[str, _Hold]:
        with self._lock:
            self._holds = {name: hold for name, hold in self._holds.items() if hold.until > time.monotonic()}
            return dict(self._holds)

    def _listed(self) -> Iterator[tuple[Path, str | None]]:
        yield from self._checks().items()
        for tray in self._trays:
            yield from ((path, None) for path in plain_files(tray))

    def _checks(self) -> dict[Path, str]:
        """The audit's offers that lie in this folder."""
        places = ((steps(each.path, self._into), each.type) for each in self._audit.waiting())
        return {self._into.joinpath(*below): type for below, type in places if below}
