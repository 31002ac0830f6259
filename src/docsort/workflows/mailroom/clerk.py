"""Reading what waits, deciding it again after each change to the model, and filing what has become clear."""

import heapq
import time
from collections.abc import Sequence
from dataclasses import replace

from docsort.errors import BlankError, DocumentError, FolderError
from docsort.model import Study
from docsort.model.audit_log import AuditLog
from docsort.model.filings import TRAYS
from docsort.model.shelf import Shelf
from docsort.names import folder_name
from docsort.reading.sources import as_input
from docsort.results import Result, Status
from docsort.sorter.jobs import BLANK, Snapshot, failure, identity
from docsort.sorter.sorter import Sorter
from docsort.workers.pool import Rank
from docsort.workflows.mailroom.cabinet import Cabinet
from docsort.workflows.mailroom.queue import Item, Queue, State

READ_AT_ONCE, DECIDE_AT_ONCE = 4, 16  # For each worker. Between two rounds, a newer model takes over.


class Clerk:
    def __init__(self, sorter: Sorter, cabinet: Cabinet, queue: Queue) -> None:
        self._studies, self._jobs, self._ledger = sorter.studies, sorter.jobs, AuditLog(sorter.folder)
        self._cabinet, self._queue, self.shelf = cabinet, queue, Shelf(cabinet.into)
        self.cleared = 0
        self._shelved: set[str] | None = None  # An earlier run may have left some.

    def unread(self) -> list[Item]:
        return [item for item in self._queue.items(State.WAITING, State.DOUBTED) if item.content is None]

    def undecided(self, model: Snapshot) -> list[Item]:
        shown = self._queue.on_screen()
        waiting = self._queue.items(State.WAITING, State.DOUBTED)
        return [item for item in waiting if _is_stale(item, model) and item not in shown]

    def read_some(self) -> bool:
        """With time that nothing else wants. True if there was anything to do."""
        if unread := self.unread()[: READ_AT_ONCE * self._jobs]:
            self.studies(unread, Rank.SPARE)
        elif (ids := {item.content or "" for item in self._queue.items(*State)}) != self._shelved:
            self.shelf.keep_only(ids)
            self._shelved = ids
        return bool(unread)

    def decide_some(self) -> bool:
        """Each in its turn, so that all get one however quickly the answers come."""
        if not self._queue.items(State.WAITING, State.DOUBTED):
            return False
        stale = self.undecided(self._studies.model())
        self.decide(heapq.nsmallest(DECIDE_AT_ONCE * self._jobs, stale, key=lambda item: item.decided))
        return bool(stale)

    def decide(self, items: Sequence[Item], rank: Rank = Rank.USUAL, asking: str | None = None) -> None:
        """Those that are read, and that the model has changed for."""
        model = self._studies.model()
        stale = [item for item in items if _is_stale(item, model)]
        read = [(item, study) for item in stale if (study := self.shelved_study(item, model))]
        answers = self._studies.decide(model, [(as_input(item.path), study) for item, study in read], rank)
        trouble = None
        for (item, _), found in zip(read, answers, strict=True):
            try:
                self._settle(item, replace(found.result, path=None), model, asking)
            except FolderError as error:
                trouble = error
        if trouble:
            raise trouble

    def studies(self, items: Sequence[Item], rank: Rank = Rank.AWAITED) -> list[Study | None]:
        """Each from the shelf, or read now. For a file that cannot have one, the result says why."""
        model = self._studies.model()
        found = {item: self.shelf.get(item.content or identity(item.path), model.extractor) for item in items}
        new = {item: item.path for item in items if not found[item] and item.content != ""}
        for item, study in zip(new, self._studies.read(map(as_input, new.values()), rank), strict=True):
            if isinstance(study, Study):
                self.shelf.put(study)
                found[item], item.content = study, study.id
            elif item.path == new[item]:  # Else, it was only moved meanwhile.
                self._unreadable(item, study)
        for item, each in found.items():
            item.content = each.id if each else item.content
        return [found[item] for item in items]

    def shelved_study(self, item: Item, model: Snapshot) -> Study | None:
        """One that is missing will be read again."""
        if not (study := self.shelf.get(item.content or "", model.extractor)):
            item.content = None
        return study

    def _unreadable(self, item: Item, error: DocumentError) -> None:
        with self._cabinet.lock:
            item.content, item.result = "", BLANK if isinstance(error, BlankError) else failure(error)
            self._queue.update(item, State.CLEARED if item.state is State.DOUBTED else item.state)

    def _settle(self, item: Item, result: Result, model: Snapshot, asking: str | None) -> None:
        with self._cabinet.lock:
            if item.state not in (State.WAITING, State.DOUBTED):
                return
            kind, item.result, item.decided = item.kind, result, time.monotonic()
            self._queue.changes += kind is not item.kind
            folder = folder_name(result.type) if result.type else TRAYS[result.status]
            stays = item.pinned or folder == item.path.parent.name
            if result.status in (Status.ERROR, Status.BLANK) or stays:
                item.edition = model.edition
                # A second undo may have come meanwhile.
                if item.state is State.DOUBTED and self._studies.model() is model:
                    self._queue.update(item, State.CLEARED)
            elif not item.in_place:
                self._queue.drop(item)
            # An answer that this result rests on may have been undone meanwhile.
            elif item not in self._queue.on_screen(asking) and self._studies.model() is model:
                self._move(item, result, folder)
                item.edition = model.edition  # Only now, so that a move that fails is tried again.

    def _move(self, item: Item, result: Result, folder: str) -> None:
        if item.state is State.DOUBTED:
            path = self._cabinet.move(item.path, folder, answered=False)
            self._ledger.retract(item.content or "")
        else:
            path = self._cabinet.file(item.path, result)
        filed = not self._queue.in_tray(path)
        self.cleared += filed and item.state is State.WAITING
        self._queue.update(item, State.CLEARED if filed else State.WAITING, path)


def _is_stale(item: Item, model: Snapshot) -> bool:
    """A spot check is about the answer that was given then."""
    return bool(item.content) and item.edition != model.edition and not item.filed_as
