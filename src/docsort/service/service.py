"""Builds the service from its parts, and runs its background jobs."""

import hashlib
import io
import logging
import os
import threading
import time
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
from docsort.archive.listing import Differences
from docsort.archive.notes import passed_over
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
from docsort.service.reviews import Reviews

DEFAULT_INTO = Path("docsort-sorted")
REASON = ".reason.txt"  # Added to the name of a file that failed.
THOROUGH_SECONDS = 3600  # Between two looks at every file, which alone notice one that was edited in place.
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
        self._last_found, self._next_thorough = Differences(), 0.0
        self._notes: set[str] = set()  # On what was passed over, as far as the log has them.
        self._taught_to, self._explained_to = -1, -1  # The numbers of events.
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
        self.background.start(self.notice_moves, 1)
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

    def notice_moves(self) -> bool:
        """Record and learn what people have done in a file manager, and return whether there was anything.

        It waits until the differences are the same at two looks, so that it never sees half of a large move.
        """
        is_thorough = time.monotonic() >= self._next_thorough and self.archive.exists
        found = self.folder.differences(is_thorough)
        at_rest, self._last_found = found.at_rest_since(self._last_found), found
        if at_rest is not None:
            if is_thorough:
                readings.drop_cached_readings(self.archive)
                self.reviews.results.drop_old()
                self._next_thorough = time.monotonic() + THOROUGH_SECONDS
            self.folder.refresh(found=at_rest)
            for note in passed_over(self.folder, []) if at_rest else ():
                if note not in self._notes:
                    log.info("%s", note)
                    self._notes.add(note)
        last = self.archive.last_event()
        if self.archive.query(
            "SELECT 1 FROM events WHERE number > ? AND by = 'person' LIMIT 1", self._taught_to
        ):
            corrections = self.reviews.corrections
            for each in corrections.teach(corrections.unlearned()):
                log.info("%s: %s", each.path, each.error or f"{each.change} as an example of {each.type}.")
            self.wake()
        self._taught_to = last
        return at_rest is not None and (is_thorough or bool(at_rest))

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

    def _read_some(self) -> bool:
        if is_busy := self.reviews.results.read_some():
            self._to_decide.set()
        return is_busy

    def _explain_failures(self) -> None:
        """Write the reason beside each file that has failed since the last round."""
        last = self.archive.last_event()
        condition = f"{IS_FAILED} AND number IN (SELECT document FROM events WHERE number > ?)"
        for document in (
            self.archive.documents(condition, self._explained_to) if last != self._explained_to else ()
        ):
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
