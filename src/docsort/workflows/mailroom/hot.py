"""The hot folder. It is polled, since network drives send no events.

A file is read as soon as it rests, and filed once it is known to be whole, so waiting costs no throughput.
"""

import io
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from docsort import disk
from docsort.errors import FolderError, UsageError
from docsort.model.filings import ASIDE, ORIGINALS, TRAYS
from docsort.reading.files import plain_files
from docsort.results import Result, Status
from docsort.sorter.sorter import Sorter
from docsort.workflows.mailroom.arrivals import Arrival, stamp_of
from docsort.workflows.mailroom.chores import RETRY_SECONDS, Chores
from docsort.workflows.transfer import steps

_SPARE_THREADS = 2  # Beyond one for each worker, so that none idles while a file is being moved.


def check_inbox(inbox: Path, into: Path, model: Path, folders: set[str]) -> None:
    """`folders` are those of the types."""
    below = steps(inbox, into)
    if below == () or (below and below[0] in {*folders, *TRAYS.values(), ASIDE, ORIGINALS}):
        raise UsageError(f"{inbox}: is where documents are filed. Watch a folder of its own.")
    if steps(inbox, model) is not None:
        raise UsageError(f"{inbox}: is part of the model. Watch a folder of its own.")


class HotFolder:
    def __init__(
        self,
        sorter: Sorter,
        inbox: Path,
        into: Path,
        settle: float,
        take: Callable[[Path, Result, float], object],
        chores: Chores,
    ) -> None:
        self.inbox, self._skip, self._settle = inbox, [into, sorter.folder], settle
        self._sorter, self._take, self._chores = sorter, take, chores
        self._arrivals: dict[Path, Arrival] = {}
        # Those that have rested do not queue behind those that are still to be read.
        self._readers, self._filers = (ThreadPoolExecutor(sorter.jobs + _SPARE_THREADS) for _ in range(2))
        try:
            inbox.mkdir(exist_ok=True)
            with disk.draft(inbox, io.BytesIO(), 0o600) as probe:
                self._writers_show = not disk.being_written(probe)
        except OSError as error:
            raise FolderError(
                f"{inbox}: cannot be a hot folder ({error.strerror}). Name one that docsort may write to."
            ) from error

    def __len__(self) -> int:
        return len(self._arrivals)

    def look(self) -> None:
        try:
            os.scandir(self.inbox).close()
        except OSError as error:
            raise FolderError(
                f"{self.inbox}: cannot be read ({error.strerror}). docsort keeps trying."
            ) from error
        before, self._arrivals = self._arrivals, dict(self._arrivals)
        present = set(plain_files(self.inbox, self._skip))
        for path in before.keys() - present:
            del self._arrivals[path]
            self._chores.solved(path)
        for path in sorted(present, key=str):
            with suppress(OSError):
                stamp, arrival = stamp_of(path), before.get(path)
                if arrival and arrival.stamp == stamp:
                    self._tend(arrival)
                elif not (arrival and arrival.busy):
                    self._arrivals[path] = Arrival(path, stamp, grew=arrival is not None)
                    if not arrival:  # Most are whole when first seen.
                        self._tend(self._arrivals[path])

    def close(self) -> None:
        for threads in (self._readers, self._filers):
            threads.shutdown(wait=False, cancel_futures=True)

    def _tend(self, arrival: Arrival) -> None:
        if arrival.busy or time.monotonic() < arrival.retry:
            return
        if arrival.result is None or self._is_whole(arrival):
            arrival.busy = True
            (self._filers if arrival.result else self._readers).submit(self._handle, arrival)

    def _handle(self, arrival: Arrival) -> None:
        done = False
        with self._chores.guarded(arrival.path):
            self._advance(arrival)
            done = True
        arrival.retry, arrival.busy = 0.0 if done else time.monotonic() + RETRY_SECONDS, False

    def _advance(self, arrival: Arrival) -> None:
        asked, edition = time.monotonic(), self._sorter.studies.model().edition
        # A lock on the file may have been lifted, or a correction made, while it rested.
        if not arrival.result or arrival.result.status is Status.ERROR or arrival.edition != edition:
            arrival.result, arrival.edition = self._sorter.classify(arrival.path), edition
        if self._is_whole(arrival):
            with suppress(FileNotFoundError):
                if arrival.result.status is not Status.ERROR:
                    disk.sync(arrival.path)  # A rename alone would not put it on the disk.
                if stamp_of(arrival.path) == arrival.stamp:
                    self._take(arrival.path, arrival.result, asked)

    def _is_whole(self, arrival: Arrival) -> bool:
        return arrival.is_whole(self._settle, self._writers_show)
