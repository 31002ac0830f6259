"""Decides what waits again after each change to the model, and files what has become clear."""

import heapq
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from docsort.archive import readings
from docsort.archive.documents import IS_TO_RECHECK, Document
from docsort.errors import DocumentError, FolderError
from docsort.pipeline.reclassify import AT_ONCE, Reclassifier
from docsort.results import Result
from docsort.service.queue import Queue
from docsort.sorter.jobs import Snapshot, result_of
from docsort.workers.tasks import Rank

READ_AT_ONCE = 4  # Documents for each worker.

log = logging.getLogger(__name__)


class _Decided(NamedTuple):
    edition: str  # Of the model.
    time: float
    result: Result


class WaitingResults:
    """Keeps the current model's result for each waiting document. Thread-safe."""

    def __init__(self, reclassifier: Reclassifier, queue: Queue) -> None:
        self._reclassifier, self._archive, self._queue = reclassifier, reclassifier.archive, queue
        self._classifier = reclassifier.classifier
        self._decided: dict[tuple[str, str, int | None], _Decided] = {}
        self._unreadable: dict[str, Result] = {}  # By content.
        self.cleared = 0  # How many waited, and were filed with no person.
        self.changes = 0  # How often a document's status by the model has changed.

    def result(self, document: Document) -> Result | None:
        """Return a document's latest result, unless it has not been read."""
        decided = self._decided.get(_key(document))
        return decided.result if decided else self._unreadable.get(document.content)

    def work(self, model: Snapshot) -> tuple[list[Document], list[Document]]:
        """Return the documents that are still to be read, and those that this model is still to decide."""
        documents = [each for each in self._queue.waiting().values() if not each.type]
        documents += self._archive.documents(IS_TO_RECHECK)
        read, shown = readings.cached_contents(self._archive, model.extractor), self._queue.on_screen()
        unread = [
            each for each in documents if each.content not in read and each.content not in self._unreadable
        ]
        stale = [each for each in documents if self._is_stale(each, model, read) and each.id not in shown]
        return unread, stale

    def read_some(self) -> bool:
        """Read some documents with time that nothing else wants, and return whether there were any."""
        unread, _ = self.work(self._classifier.reader.model())
        some = list(
            islice(
                filter(self._reclassifier.folder.is_as_recorded, unread), READ_AT_ONCE * self._classifier.jobs
            )
        )
        for document, reading in zip(some, self._reclassifier.read(some, Rank.SPARE), strict=True):
            # One that was only moved meanwhile is read at its new place.
            if isinstance(reading, DocumentError) and self._archive.is_in_place(document):
                self._unreadable[document.content] = result_of(reading)
        self.changes += bool(some)
        return bool(some)

    def decide_some(self) -> bool:
        """Decide the documents that have gone longest without, and return whether there were any."""
        stale = self.work(self._classifier.reader.model())[1]
        count = AT_ONCE * self._classifier.jobs
        self.decide(
            heapq.nsmallest(
                count,
                stale,
                lambda each: self._decided[_key(each)].time if _key(each) in self._decided else 0,
            )
        )
        return bool(stale)

    def decide(
        self, documents: Sequence[Document], rank: Rank = Rank.USUAL, asking: str | None = None
    ) -> None:
        """Decide those of the documents that are read and that the model has changed for, and refile them."""
        model = self._classifier.reader.model()
        read, trouble = readings.cached_contents(self._archive, model.extractor), None
        stale = [each for each in documents if self._is_stale(each, model, read)]
        for document, (_, found) in zip(stale, self._reclassifier.decide(model, stale, rank), strict=True):
            edition, result, earlier = "", replace(found.result, path=None), self.result(document)
            self.changes += not earlier or earlier.status != result.status
            try:
                # An answer that this result rests on may have been undone meanwhile.
                if (
                    document.id not in self._queue.on_screen(asking)
                    and self._classifier.reader.model() is model
                ):
                    self._follow(document, result, model)
                    edition = model.edition
            except DocumentError as error:
                trouble = FolderError(f"{self._archive.path_of(document)}: {error}")
            self._decided[_key(document)] = _Decided(edition, time.monotonic(), result)
        if trouble:
            raise trouble

    def drop_old(self) -> None:
        """Forget the results of the documents that no longer wait."""
        waiting = self._queue.waiting()
        self._decided = {key: each for key, each in self._decided.copy().items() if key[0] in waiting}
        self._unreadable = {}

    def _follow(self, document: Document, result: Result, model: Snapshot) -> None:
        with self._archive.locked():  # Another thread may have filed it since it was listed.
            before = self._reclassifier.folder.locate(document)
            after = self._reclassifier.follow(document, result, model.revision)
            self.cleared += before.is_waiting and bool(after.type)
        if after.place != before.place:
            log.info("%s -> %s", self._archive.path_of(before), self._archive.path_of(after))

    def _is_stale(self, document: Document, model: Snapshot, read: set[str]) -> bool:
        """Return whether a document is to be decided. A spot check is about its first answer."""
        decided = self._decided.get(_key(document))
        is_due = document.recheck if document.type else not decided or decided.edition != model.edition
        return bool(is_due) and document.content in read


def _key(document: Document) -> tuple[str, str, int | None]:
    """Return what a document's result depends on, beside the model."""
    return document.id, document.content, document.answer
