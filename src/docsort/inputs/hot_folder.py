"""Watches a folder, and files each document in it once the scanner has finished with it.

The folder is polled, since network drives send no events. A file is read as soon as it is seen and filed once
it is known to be whole, so waiting costs no throughput. A PDF or TIFF that grows page by page is a sound
document after each page, so only silence shows that it is whole. A scanner sets a file's modification time
by its own clock, so that time is never taken for proof of silence.
"""

import io
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from docsort import disk
from docsort.errors import FolderError
from docsort.pipeline.ingest import Scan
from docsort.reading.files import plain_files
from docsort.results import Status

RETRY_SECONDS = 5
OPEN_SECONDS = 600  # A program that keeps a file open for longer, and writes nothing, has forgotten it.

_SPARE_THREADS = 2  # Beyond one for each worker, so that none idles while a file is being moved.
_ENDS = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}  # JPEG and PNG, by their first bytes.

type Stamp = tuple[int, int, int, int]


@dataclass(eq=False)
class _Arrival:
    """One state of a file in the hot folder. Any change to the file makes a new one."""

    path: Path
    stamp: Stamp
    was_finished_before: bool  # It is known not to have been written in place.
    seen: float = field(default_factory=time.monotonic)
    busy: bool = False
    retry: float = 0.0  # Not before then.
    scan: Scan | None = None
    edition: object = None  # Of the model that it was read with.

    @property
    def is_unreadable(self) -> bool:
        return not self.scan or any(each.status is Status.ERROR for each in self.scan.results)


@dataclass(frozen=True)
class Handlers:
    """What a hot folder does with its files, and how it reports trouble with one."""

    read: Callable[[Path], Scan]
    file: Callable[[Scan], object]
    edition: Callable[[], object]  # Differs after any change to the model.
    guarded: Callable[[Path], AbstractContextManager[None]]
    solved: Callable[[Path], None]


class HotFolder:
    """Hands each whole file in `inbox` to the handlers. `settle` is the longest pause within a file."""

    def __init__(self, inbox: Path, skip: list[Path], settle: float, jobs: int, handlers: Handlers) -> None:
        self.inbox, self._skip, self._settle, self._handlers = inbox, skip, settle, handlers
        self._arrivals: dict[Path, _Arrival] = {}
        self._looked: float | None = None  # When the last look began.
        # Those that have rested do not queue behind those that are still to be read.
        self._readers, self._filers = (ThreadPoolExecutor(jobs + _SPARE_THREADS) for _ in range(2))
        try:
            inbox.mkdir(exist_ok=True)
            with disk.draft(inbox, io.BytesIO(), 0o600) as probe:
                self._writers_show = not disk.being_written(probe)
                self._started = probe.stat().st_ctime  # By the clock of the folder's own disk.
        except OSError as error:
            raise FolderError(
                f"{inbox}: cannot be a hot folder ({error.strerror}). Name one that docsort may write to."
            ) from error

    def __len__(self) -> int:
        return len(self._arrivals)

    def look(self) -> None:
        """List the folder, and start on each file that can be read or filed."""
        began = time.monotonic()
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
            self._handlers.solved(path)
        for path in sorted(present, key=str):
            with suppress(OSError):
                stamp, arrival = _stamp_of(path), before.get(path)
                if arrival and arrival.stamp == stamp:
                    self._start(arrival)
                elif not arrival:  # Most are whole when first seen.
                    self._arrivals[path] = _Arrival(path, stamp, self._was_finished_before(path))
                    self._start(self._arrivals[path])
                elif not arrival.busy:
                    self._arrivals[path] = _Arrival(path, stamp, False)
        self._looked = began

    def close(self) -> None:
        """Start on no further file."""
        for threads in (self._readers, self._filers):
            threads.shutdown(wait=False, cancel_futures=True)

    def _was_finished_before(self, path: Path) -> bool:
        """Return whether a new file was moved in, or had long been silent when the service started.

        The change time, which the disk's own clock sets, is that of the move. Windows does not report it.
        """
        status, born = path.lstat(), disk.birth_time(path)
        if sys.platform == "win32":
            return False
        if self._looked is None:
            return self._started - status.st_ctime >= self._settle
        # One that was made before the last look, and was not here then, was made elsewhere.
        is_older = born is not None and status.st_ctime - born > max(time.monotonic() - self._looked, 1)
        return is_older and status.st_ctime - status.st_mtime > 1

    def _start(self, arrival: _Arrival) -> None:
        if (
            not arrival.busy
            and time.monotonic() >= arrival.retry
            and (not arrival.scan or self._is_whole(arrival))
        ):
            arrival.busy = True
            (self._filers if arrival.scan else self._readers).submit(self._handle, arrival)

    def _handle(self, arrival: _Arrival) -> None:
        """Read a file, and file it if it is whole."""
        handlers, retry = self._handlers, time.monotonic() + RETRY_SECONDS
        with handlers.guarded(arrival.path):
            edition = handlers.edition()
            # A lock on the file may have been lifted, or a correction made, while it rested.
            if not arrival.scan or arrival.is_unreadable or arrival.edition != edition:
                arrival.scan, arrival.edition = handlers.read(arrival.path), edition
            with suppress(FileNotFoundError):
                if self._is_whole(arrival) and _stamp_of(arrival.path) == arrival.stamp:
                    if not arrival.is_unreadable:
                        disk.sync(arrival.path)  # A rename alone would not put it on the disk.
                    handlers.file(arrival.scan)
            retry = 0.0
        arrival.retry, arrival.busy = retry, False

    def _is_whole(self, arrival: _Arrival) -> bool:
        """Return whether a file's writer is done with it. One that cannot be read gets twice as long."""
        quiet = time.monotonic() - arrival.seen
        if arrival.is_unreadable:
            is_over = quiet >= 2 * self._settle
        else:
            is_over = quiet >= self._settle or arrival.was_finished_before or _has_its_end(arrival.path)
        may_be_open = (self._writers_show or quiet < self._settle) and quiet < OPEN_SECONDS
        return is_over and not (may_be_open and disk.being_written(arrival.path))


def _stamp_of(path: Path) -> Stamp:
    status = path.lstat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _has_its_end(path: Path) -> bool:
    """Return whether a file is a JPEG or a PNG that ends as its format requires."""
    with suppress(OSError, KeyError), path.open("rb") as file:
        end = _ENDS[file.read(2)]
        file.seek(-len(end), os.SEEK_END)
        return file.read() == end
    return False
