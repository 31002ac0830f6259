"""Telling when a scanner has finished with a file.

A PDF or TIFF that grows page by page is a sound document after each page, so only silence shows that it
is whole. Silence is timed on this machine's clock, since a network drive's may be hours off.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from docsort import disk
from docsort.results import Result, Status

OPEN_SECONDS = 600  # A program that keeps a file open for longer, and writes nothing, has forgotten it.

_ENDS = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}  # JPEG and PNG, by their first bytes.

Stamp = tuple[int, int, int, int]


def stamp_of(path: Path) -> Stamp:
    status = path.lstat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(eq=False)
class Arrival:
    """One state of a file. Any change to the file makes a new one."""

    path: Path
    stamp: Stamp
    grew: bool  # It was seen in an earlier state.
    seen: float = field(default_factory=time.monotonic)
    busy: bool = False
    retry: float = 0.0  # Not before then.
    result: Result | None = None
    edition: str = ""  # Of the model that gave the result.

    def is_whole(self, settle: float, writers_show: bool) -> bool:
        """One that cannot be read gets twice as long."""
        quiet = time.monotonic() - self.seen
        if self.result is None or self.result.status is Status.ERROR:
            over = quiet >= 2 * settle
        else:
            over = quiet >= settle or (self._was_moved_in() or self._has_its_end())
        may_be_open = (writers_show or quiet < settle) and quiet < OPEN_SECONDS
        return over and not (may_be_open and disk.being_written(self.path))

    def _was_moved_in(self) -> bool:
        """It was renamed, or given its original's time, well after the last write."""
        *_, written, changed = self.stamp
        return not self.grew and changed - written > 10**9

    def _has_its_end(self) -> bool:
        with suppress(OSError, KeyError), self.path.open("rb") as file:
            end = _ENDS[file.read(2)]
            file.seek(-len(end), os.SEEK_END)
            return file.read() == end
        return False
