"""What `docsort serve` runs: a hot folder, a queue for people, and the chores between the two."""

import os
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from docsort.errors import FolderError
from docsort.model import ModelFolder
from docsort.model.filings import Record
from docsort.model.memory import last_output
from docsort.names import folder_name
from docsort.reading.files import plain_files
from docsort.results import Batch, Cutting, Part, Result, Status
from docsort.sorter.sorter import Sorter
from docsort.workflows.mailroom.answers import Answers
from docsort.workflows.mailroom.cabinet import REASON, Cabinet
from docsort.workflows.mailroom.catalogue import Catalogue
from docsort.workflows.mailroom.chores import Chores
from docsort.workflows.mailroom.clerk import Clerk
from docsort.workflows.mailroom.desk import Desk
from docsort.workflows.mailroom.hot import HotFolder, check_inbox
from docsort.workflows.mailroom.queue import Item, Queue, State
from docsort.workflows.mailroom.strips import Strips
from docsort.workflows.sorting import Filed
from docsort.workflows.splitting import cut_into
from docsort.workflows.transfer import version_of

DEFAULT_INTO = Path("docsort-sorted")


class Mailroom:
    """With no `into`, it is the folder that this model last sorted into. Threads may share it.

    With `cutting`, the hot folder's files are batches.
    """

    def __init__(
        self,
        sorter: Sorter,
        into: Path | None,
        watch: Path | None,
        settle: float,
        cutting: Cutting | None = None,
    ) -> None:
        ModelFolder(sorter.folder).check()
        sorter.studies.warm()
        self.sorter, self.chores, self.catalogue = sorter, Chores(), Catalogue(sorter)
        self.into = Path(os.path.abspath(into or _usual_output(sorter)))  # noqa: PTH100 - Links stay links.
        with closing(Record(self.into)) as record:
            record.check()
        self.cabinet = Cabinet(sorter, self.into, self.catalogue.types)
        self.strips = Strips(sorter, self.into, self.take)
        self.queue = Queue(self.cabinet, sorter.audit, self.strips.scan)
        self.clerk = Clerk(sorter, self.cabinet, self.queue)
        self.answers = Answers(sorter, self.cabinet, self.queue, self.clerk)
        self.desk = Desk(sorter, self.catalogue, self.queue, self.clerk)
        self.taken, self.failures = Counter[Status](), list[Path]()
        self.hot, self._explained = None, set[Path]()
        self._read, self._decide = threading.Event(), threading.Event()  # `start` ties them to their work.
        if watch:
            check_inbox(watch, self.into, sorter.folder, set(map(folder_name, self.catalogue.types())))
            take = (lambda path, *_: self.take_batch(path, cutting)) if cutting else self.take
            self.hot = HotFolder(sorter, watch.absolute(), self.into, settle, take, self.chores)
        if into:
            self.cabinet.open(watch)
        self.queue.scan()

    def start(self) -> None:
        self.cabinet.tidy()
        self._read = self.chores.start(self._read_some, pause=1)
        self._decide = self.chores.start(self.clerk.decide_some, pause=1)
        self.chores.start(self._look_round, pause=1)
        self.chores.start(self._explain_failures, pause=2)
        if self.hot is not None:
            self.chores.start(self.hot.look, pause=0.3)

    def stop(self) -> None:
        self.chores.stop()
        if self.hot is not None:
            self.hot.close()
        with self.cabinet.lock:  # Lets a move that is under way finish.
            self.sorter.close()

    def nudge(self) -> None:
        """The model or the queue has changed."""
        self._decide.set()
        self._read.set()

    def take(self, source: Path, result: Result, asked: float) -> Path:
        """File a new document, by what the model said when it was `asked`."""
        with self.cabinet.lock:
            path = self.cabinet.file(source, result)
            self.taken[result.status] += 1
            if isinstance(result, Part) and result.doubts:
                return path
            if self.queue.in_tray(path):
                self.queue.add(Item(path, version_of(path), result=replace(result, path=None)))
                self._read.set()
            elif result.type and path.parent.name != folder_name(result.type):
                pass  # It was filed before, and a person may have put it there.
            elif result.type and asked < self.answers.undone:
                self.queue.add(Item(path, version_of(path), state=State.DOUBTED))
                self._read.set()
            elif result.type and self.answers.rests_on(result.type):
                self.queue.add(Item(path, version_of(path), state=State.CLEARED))
        return path

    def take_batch(self, source: Path, cutting: Cutting) -> Batch:
        """The batch moves last, so after a kill it is still there to be finished."""
        asked, version, filed = time.monotonic(), version_of(source), list[Path]()

        def file(path: Path, result: Result) -> Filed:
            if version_of(source) != version:
                raise FolderError(f"{source}: changed while it was being cut. docsort will try again.")
            filed.append(path)
            return Filed(result, self.take(path, result, asked))

        self.cabinet.open()
        batch = cut_into(self.sorter, source, self.into, cutting, file)
        if source not in filed and version_of(source) == version:
            self.cabinet.keep_original(source)
        self.strips.scan()
        return batch

    def receive(self, name: str, content: BinaryIO, result: Result, asked: float) -> Path:
        with self.cabinet.received(name, content) as file:
            return self.take(file, result, asked)

    def _read_some(self) -> bool:
        if busy := self.clerk.read_some():
            self._decide.set()
        return busy

    def _look_round(self) -> None:
        self.queue.scan()
        self.answers.expire()

    def _explain_failures(self) -> None:
        """`sort` leaves no reason beside a file, and neither does a kill at the wrong moment."""
        self.failures = list(plain_files(self.cabinet.failed))
        self._explained &= set(self.failures)
        for file in self.failures:
            if file not in self._explained and not os.path.lexists(f"{file}{REASON}"):
                self._explained.add(file)
                self.cabinet.file(file, self.sorter.classify(file))


def _usual_output(sorter: Sorter) -> Path:
    last = last_output(sorter.folder)
    return last if last and Record(last).exists else DEFAULT_INTO
