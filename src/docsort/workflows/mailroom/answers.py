"""A person's answer files documents and teaches the model. Undoing it takes back all that followed."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from docsort.errors import ConflictError, DocumentError, FolderError, GoneError, UsageError
from docsort.model import ModelFolder, Study
from docsort.model.audit_log import AuditLog
from docsort.model.filings import ASIDE, TRAYS
from docsort.model.memory import recall
from docsort.names import folder_name, type_name
from docsort.reading.sources import as_input
from docsort.results import Status
from docsort.sorter.sorter import Sorter
from docsort.workflows.mailroom.cabinet import Cabinet
from docsort.workflows.mailroom.clerk import Clerk
from docsort.workflows.mailroom.queue import GONE, Item, Queue, State

UNDO_SECONDS = 3600
MOST_TAUGHT = 20  # Of one group. More examples of one type slow the model, and add little.


@dataclass
class _Step:
    item: Item
    folder: str  # Where it goes back to.
    taught: bool = False
    earlier: str | None = None  # The type that it was an example of.
    recent: bool = False  # A spot check of a filing that an undo could still bring back.
    offered: bool = False  # It, or a copy, waited for a spot check, which the lesson then answers.


@dataclass
class Answer:
    type: str | None
    steps: list[_Step] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)  # Ids that were gone, or answered by somebody else.
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    time: float = field(default_factory=time.monotonic)


class Answers:
    def __init__(self, sorter: Sorter, cabinet: Cabinet, queue: Queue, clerk: Clerk) -> None:
        self._sorter, self._store, self._ledger = sorter, ModelFolder(sorter.folder), AuditLog(sorter.folder)
        self._cabinet, self._queue, self._clerk = cabinet, queue, clerk
        self._answers: dict[str, Answer] = {}
        self._by_content: dict[str, Answer] = {}
        self.undone = 0.0  # When the last undo changed the model.

    def give(self, ids: Sequence[str], type: str | None) -> Answer:
        """With no type, they are set aside. Of many, a spread from the first to the last is taught."""
        answer, ids = Answer(None if type is None else type_name(type)), list(dict.fromkeys(ids))
        chosen = {ids[round(k * (len(ids) - 1) / (MOST_TAUGHT - 1))] for k in range(MOST_TAUGHT)}
        refusal: UsageError = GoneError(GONE)
        for id in ids:
            try:
                item = self._queue.get(id)
                [study] = self._clerk.studies([item]) if answer.type or item.filed_as else [None]
                with self._cabinet.lock:
                    self._give(answer, item, study, teach=id in chosen or bool(item.filed_as))
            except (GoneError, ConflictError) as error:
                answer.passed.append(id)
                refusal = error
        if not answer.steps:
            raise refusal
        return answer

    def undo(self, id: str) -> list[Item]:
        with self._cabinet.lock:
            if not (answer := self._answers.get(id)):
                raise GoneError("That answer can no longer be undone. Correct its example under Types.")
            if not (steps := [step for step in answer.steps if self._untouched(step, answer)]):
                raise ConflictError(
                    "Somebody has moved or retaught that document since, so it stays as it is."
                )
            self._unlearn([step for step in steps if step.taught])
            self.undone = time.monotonic()
            for item in self._queue.items(State.CLEARED):
                if item.since >= answer.time:
                    item.edition = ""
                    self._queue.update(item, State.DOUBTED)
            for step in steps:
                self._put_back(step, pinned=len(answer.steps) == 1)
            del self._answers[id]
        return [step.item for step in steps]

    def rests_on(self, type: str) -> bool:
        """Whether a filing under this type may have to be taken back."""
        given = {answer.type for answer in list(self._answers.values()) if answer.type}
        if not given or type in given:
            return bool(given)
        return type in map(recall(self._store.folder, "").renamed.get, given)

    def expire(self) -> None:
        with self._cabinet.lock:
            oldest = time.monotonic() - UNDO_SECONDS
            self._answers = {id: each for id, each in self._answers.items() if each.time > oldest}
            self._by_content = {id: each for id, each in self._by_content.items() if each.time > oldest}
            for item in self._queue.items(State.ANSWERED, State.CLEARED):
                if item.since < oldest:
                    self._queue.drop(item)

    def _give(self, answer: Answer, item: Item, study: Study | None, teach: bool) -> None:
        twin = self._by_content.get(item.content or "")
        if item.state is State.ANSWERED or (twin and twin.id in self._answers and twin.type != answer.type):
            raise ConflictError("Somebody else has just answered that document, and their answer stands.")
        home = item.path.parent
        own = item.filed_as or self._queue.in_tray(item.path)
        step = _Step(item, str(home.relative_to(self._cabinet.into)) if own else TRAYS[Status.REVIEW])
        if item.filed_as:
            step.recent = any(
                each.path == item.path for each in self._queue.items(State.CLEARED, State.DOUBTED)
            )
        # Taught first: after a kill, what is taught but still in its tray gets filed at the next start.
        if answer.type and teach and study:
            self._teach(step, answer.type, study)
        elif item.filed_as and not answer.type:
            self._ledger.disown(item.content or "")
        folder = folder_name(answer.type) if answer.type else ASIDE
        try:
            path = self._cabinet.move(item.path, folder, answered=True)
        except FolderError:  # Nobody could undo its lesson.
            self._unlearn([step] if step.taught else [])
            if item.filed_as or step.offered:
                self._ledger.reopen(item.content or "", item.path)
            raise
        self._queue.update(item, State.ANSWERED, path)
        answer.steps.append(step)
        self._answers[answer.id] = answer
        if item.content and answer.type:
            self._by_content[item.content] = answer

    def _teach(self, step: _Step, type: str, study: Study) -> None:
        earlier, offer = self._store.find(study.id), self._ledger.find(study.id)
        step.offered = offer is not None and offer.answer is None
        try:
            self._sorter.studies.teach(type, as_input(step.item.path), study)
        except DocumentError as error:
            raise GoneError(GONE) from error
        step.earlier = earlier.type if earlier else None
        step.taught = step.earlier != type

    def _untouched(self, step: _Step, answer: Answer) -> bool:
        """A type that was renamed since, or an example that was forgotten, is no new verdict on it."""
        example = self._store.find(step.item.content or "") if step.taught else None
        names = (
            {answer.type, recall(self._store.folder, "").renamed.get(answer.type or "")} if example else ()
        )
        return step.item.in_place and (not example or example.type in names)

    def _unlearn(self, steps: Sequence[_Step]) -> None:
        if new := [step.item.content or "" for step in steps if not step.earlier]:
            self._store.forget(new, lasting=False)
        for step in steps:
            if step.earlier and (study := self._clerk.studies([step.item])[0]):
                with suppress(DocumentError):
                    self._sorter.studies.teach(step.earlier, as_input(step.item.path), study)

    def _put_back(self, step: _Step, pinned: bool) -> None:
        item = step.item
        path = self._cabinet.move(item.path, step.folder, answered=False)
        if item.filed_as or step.offered:
            self._ledger.reopen(item.content or "", path)
        if not item.filed_as:
            self._ledger.retract(item.content or "")
        item.pinned, item.edition = pinned, ""
        self._queue.update(item, State.WAITING, path)
        if step.recent:  # The answer that its filing rested on may have been undone meanwhile.
            self._queue.add(Item(path, item.version, state=State.DOUBTED, content=item.content))
