"""Builds the service from its parts, and runs its background jobs."""

import hashlib
import io
import logging
import os
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO

from docsort import disk
from docsort.api import Sorter
from docsort.archive import readings
from docsort.archive.documents import IS_FAILED, ORIGINALS, TRAYS, Document
from docsort.errors import DocumentError, FolderError, UsageError
from docsort.inputs import uploads
from docsort.inputs.hot_folder import Handlers, HotFolder
from docsort.model import Example
from docsort.pipeline.doubtful_cuts import DoubtfulCuts
from docsort.pipeline.ingest import Filed, Ingest, Scan, remove_stagings
from docsort.pipeline.reclassify import Reclassifier
from docsort.reading.sources import as_input
from docsort.results import Cutting, Status, StrPath
from docsort.service.background import Background
from docsort.service.move_watcher import MoveWatcher
from docsort.service.reviews import Reviews
from docsort.sorter.auditing.audit import Report

DEFAULT_INTO = Path("docsort-sorted")
REASON = ".reason.txt"  # Added to the name of a file that failed.
TIDY_SECONDS = 3600
THUMBNAILS = 256  # Of examples, that are kept: one for each type that the queue may offer, in 6 MB.

log = logging.getLogger(__name__)


class Service:
    """Serves one sorted folder, by default the one that the model last sorted into. Thread-safe.

    With `cutting`, the files of the hot folder `watch` are batches. No thread runs until `start`.
    """

    def __init__(
        self,
        sorter: Sorter,
        into: Path | None,
        watch: Path | None = None,
        settle: float = 0,
        cutting: Cutting | None = None,
    ) -> None:
        sorter.model.check()
        sorter.reader.warm()
        root = into or next((each.root for each in sorter.known_sorted_folders()), DEFAULT_INTO)
        self.into = Path(os.path.abspath(root))  # noqa: PTH100 - Links stay links.
        self.sorter, self.folder, self.background = sorter, sorter.sorted_folder(self.into), Background()
        self.archive = self.folder.archive
        self.folder.check()
        self.reviews = Reviews(Reclassifier(sorter, self.folder))
        self.cuts = DoubtfulCuts(sorter, sorter.cutter, self.folder)
        self.taken = Counter[Status]()  # The documents that this process has put in the folder.
        self.advice = lru_cache(1)(lambda revision: sorter.advice())
        self.example_thumbnail = lru_cache(THUMBNAILS)(self._example_thumbnail)
        self._to_read, self._to_decide = threading.Event(), threading.Event()
        self.moves = MoveWatcher(self.folder, self.reviews.corrections, self.wake)
        self._audit_report = lru_cache(1)(lambda version: sorter.audit.report(with_files=False))
        self._explained_to = -1  # The number of an event.
        self.hot = self._hot_folder(watch, settle, cutting) if watch else None
        if into or self.archive.exists:
            self.folder.prepare([watch] if watch else [])
            self.folder.refresh()
            sorter.model.add_sorted_folder(self.into)
            self.cuts.finish_recutting()
        uploads.remove_leftovers(self.into)
        remove_stagings(self.into)

    def start(self) -> None:
        """Start the background jobs."""
        self.background.start(self._read_some, 1, self._to_read)
        self.background.start(self.reviews.results.decide_some, 1, self._to_decide)
        self.background.start(self.moves.look, 1)
        self.background.start(self._tidy, TIDY_SECONDS)
        self.background.start(self._explain_failures, 2)
        if self.hot is not None:
            self.background.start(self.hot.look, 0.3)

    def stop(self) -> None:
        """Stop the jobs and the workers, once a move that is under way has finished."""
        self.background.stop()
        if self.hot is not None:
            self.hot.close()
        with suppress(FolderError), self.archive.locked():
            self.sorter.close()

    def wake(self) -> None:
        """Have the background jobs look at once at a change to the model or the queue."""
        self._to_decide.set()
        self._to_read.set()

    def upload(
        self, name: str, content: BinaryIO, cutting: Cutting | None = None
    ) -> tuple[Scan, list[Filed]]:
        """File an upload as the hot folder would. One that cannot be read is not kept, and is not filed."""
        self._prepare()
        with uploads.received(self.into, name, content) as path:
            scan = replace(self.read(cutting, path), source=name)
            return scan, [] if scan.failure else self.file(cutting, scan)

    def audit_report(self) -> Report:
        """Return the measured misfiling rate, which is worked out once for each change to the audit."""
        audit_log = self.folder.audit_log
        return self._audit_report(
            (audit_log.edition(), audit_log.count_waiting(), self.sorter.model.revision())
        )

    def place_of(self, path: StrPath) -> str:
        """Return a path under the sorted folder, as programs are told it."""
        return Path(path).relative_to(self.into).as_posix()

    def newest_failures(self, count: int) -> list[Document]:
        """Return the latest documents that could not be read."""
        return self.archive.documents(f"{IS_FAILED} ORDER BY number DESC LIMIT ?", count)

    def _hot_folder(self, inbox: Path, settle: float, cutting: Cutting | None) -> HotFolder:
        below = disk.parts_below(inbox, self.into)
        if below == () or (below and below[0] in {*self.folder.type_folders(), *TRAYS.values(), ORIGINALS}):
            raise UsageError(f"{inbox}: is where documents are filed. Watch a folder of its own.")
        if disk.parts_below(inbox, self.sorter.folder) is not None:
            raise UsageError(f"{inbox}: is part of the model. Watch a folder of its own.")
        self.archive.hot_folder = below[0] if below else None
        handlers = Handlers(
            partial(self.read, cutting),
            partial(self.file, cutting),
            lambda: self.sorter.reader.model().edition,
            self.background.guarded,
            self.background.solved,
        )
        return HotFolder(
            inbox.absolute(), [self.into, self.sorter.folder], settle, self.sorter.jobs, handlers
        )

    def _prepare(self) -> None:
        """Make the sorted folder and its archive, if they are not there."""
        if self.archive.is_copy:
            raise FolderError(f"{self.into}: is read-only. Change its permissions, and start docsort again.")
        if not self.archive.exists:
            self.folder.prepare([self.hot.inbox] if self.hot is not None else [])
            self.sorter.model.add_sorted_folder(self.into)

    def read(self, cutting: Cutting | None, path: Path) -> Scan:
        """Classify one file, or cut it."""
        [scan] = self._ingest(cutting).read([path])
        return scan

    def file(self, cutting: Cutting | None, scan: Scan) -> list[Filed]:
        """Move a file that was read into the sorted folder, unless somebody has taken it away meanwhile."""
        self._prepare()
        filed = self._ingest(cutting).file(scan)
        for each in filed:
            if each.problem and not os.path.lexists(scan.path):
                return []
            if each.problem:
                raise FolderError(f"{scan.source}: {each.problem}")
            self.taken[each.result.status] += 1
            # Any other reason may quote the document.
            reason = f"  {each.result.reason}" if each.result.status is Status.ERROR else ""
            log.info("%s -> %s%s", scan.source, each.destination, reason)
            if not each.result.type:
                self._to_read.set()
        return filed

    def _ingest(self, cutting: Cutting | None) -> Ingest:
        return Ingest(self.sorter, self.sorter.cutter, self.folder, move=True, cutting=cutting)

    def _tidy(self) -> None:
        """Drop what is cached of documents that no longer wait, and have the audit's report ready."""
        readings.drop_cached_readings(self.archive)
        self.reviews.results.drop_old()
        self.audit_report()

    def _read_some(self) -> bool:
        if is_busy := self.reviews.results.read_some():
            self._to_decide.set()
        return is_busy

    def _explain_failures(self) -> None:
        """Write the reason beside each file that has failed since the last round."""
        last = self.archive.last_event()
        condition = f"{IS_FAILED} AND number IN (SELECT document FROM events WHERE number > ?)"
        if last == self._explained_to:
            return
        for document in self.archive.documents(condition, self._explained_to):
            note = Path(f"{self.archive.path_of(document)}{REASON}")
            text = f"{document.reason}\n".encode(errors="replace")
            if disk.content_hash(note) != hashlib.sha256(text).hexdigest():
                # A name can be too long for more. The reason is then only in the archive.
                with (
                    suppress(OSError),
                    self.archive.locked(),
                    disk.draft(note.parent, io.BytesIO(text), 0o666) as draft,
                ):
                    draft.replace(note)
        self._explained_to = last

    def _example_thumbnail(self, example: Example) -> bytes:
        if picture := self.sorter.reader.thumbnail(as_input(example.path)):
            return picture
        raise DocumentError("is blank.")
