"""The sorted folder, as a service that runs for months fills it: one file at a time, from any thread."""

import io
import logging
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from docsort import disk
from docsort.errors import DocumentError, FolderError, UsageError
from docsort.model.filings import ORIGINALS, TRAYS
from docsort.model.memory import note_output
from docsort.names import folder_name
from docsort.reading.files import is_wanted, subfolders, writing_in
from docsort.results import Result, Status
from docsort.sorter.sorter import Sorter
from docsort.workflows.filing import Filer, tidied
from docsort.workflows.history import History
from docsort.workflows.transfer import steps

REASON = ".reason.txt"  # Added to the name of a file that failed.
_UPLOADS = ".docsort-upload-"

log = logging.getLogger(__name__)


class Cabinet:
    def __init__(self, sorter: Sorter, into: Path, types: Callable[[], Iterable[str]]) -> None:
        if into.exists() and not into.is_dir():
            raise UsageError(f"{into}: is a file. Name a folder to sort into.")
        self.into, self.failed = into, into / TRAYS[Status.ERROR]
        self.lock = threading.RLock()  # Held for each move, and by whoever keeps track of where files are.
        self._sorter, self._types, self._numbers = sorter, types, dict[Path, int]()
        self._hot: str | None = None  # Its subfolder that is, or holds, the hot folder.
        for left in into.glob(f"{_UPLOADS}*"):
            shutil.rmtree(left, ignore_errors=True)

    def open(self, inbox: Path | None = None) -> None:
        """Make the folder and its record, if need be."""
        if inbox and (below := steps(inbox, self.into)):
            self._hot = below[0]
        with self._filer(inbox):
            note_output(self._sorter.folder, self.into)

    def tidy(self) -> None:
        for folder in subfolders(self.into):
            tidied(folder)

    def file(self, source: Path, result: Result) -> Path:
        """Move it to where the result says, as `sort --move` would. Returns where it now is."""
        with self._filer(source=source) as filer:
            self._check_free(filer.folder_for(result).name)
            destination = filer.file(source, result)
            if filer.placed:
                self._sorter.audit.offer(destination, result)
            if destination.parent == self.failed:
                self._give_reason(destination, result)
        if destination != source:
            log.info("%s -> %s%s", source, destination, "" if result.type else f"  {result.reason}")
        return destination

    def move(self, source: Path, folder: str, answered: bool) -> Path:
        self._check_free(folder)
        if source.parent == self.into / folder:
            return source
        with self._filer(source=source) as filer:
            destination = filer.move(source, self.into / folder, answered)
        log.info("%s -> %s", source, destination)
        return destination

    def keep_original(self, source: Path) -> None:
        with self._filer(source=source) as filer:
            destination = filer.keep(source, self.into / ORIGINALS)
        log.info("%s -> %s", source, destination)

    @contextmanager
    def received(self, name: str, content: BinaryIO) -> Iterator[Path]:
        """An upload as a file, under the sender's name as far as that is safe."""
        safe = folder_name(name)
        self.open()
        with writing_in(self.into), TemporaryDirectory(prefix=_UPLOADS, dir=self.into) as folder:
            path = Path(folder, safe if is_wanted(safe) else f"upload {safe[:50]}.scan")
            with disk.draft(path.parent, content, 0o666) as draft:
                yield draft.rename(path)

    def _check_free(self, folder: str) -> None:
        if folder == self._hot:
            raise FolderError(f"{self.into / folder}: is for the hot folder. Give the type another name.")

    def _give_reason(self, file: Path, result: Result) -> None:
        text = io.BytesIO(f"{result.reason}\n".encode(errors="replace"))
        # A name can be too long for more. The reason is then only in the log.
        with suppress(OSError), disk.locked(file.parent), disk.draft(file.parent, text, 0o666) as draft:
            draft.replace(f"{file}{REASON}")

    @contextmanager
    def _filer(self, inbox: Path | None = None, source: Path | None = None) -> Iterator[Filer]:
        types = [type for type in self._types() if folder_name(type) != self._hot]
        with self.lock:
            try:
                history = History(self.into, self._sorter.folder, types)
                with closing(history.record):
                    history.begin([inbox / "any"] if inbox else [], dry_run=False)
                    yield Filer(self.into, types, move=True, history=history, numbers=self._numbers)
            except DocumentError as error:
                raise FolderError(f"{source}: {error}") from error
            except UsageError as error:
                raise FolderError(str(error)) from error
