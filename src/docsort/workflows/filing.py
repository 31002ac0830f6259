"""Putting each document in its folder: nothing overwritten, nothing lost, nothing filed twice."""

import errno
import hashlib
import heapq
import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError
from docsort.names import families, family, folder_name, numbered
from docsort.results import Result, Status

# The folders for documents that have no type.
TRAYS = {
    Status.REVIEW: "_review",
    Status.UNKNOWN: "_unknown",
    Status.BLANK: "_blank",
    Status.ERROR: "_failed",
}

_Version = tuple[int, int, int]


def output_folders(into: Path, types: Iterable[str]) -> list[Path]:
    """Where a file counts as filed."""
    return [into / name for name in (*TRAYS.values(), *map(folder_name, types))]


class Filer:
    """One run of filing, for one thread.

    Only the trays and the folders of `types` count as filed. Any other folder under `into` is the user's own.
    """

    def __init__(self, into: Path, types: Iterable[str], move: bool = False, dry_run: bool = False) -> None:
        self._into, self._move, self._dry_run = into, move, dry_run
        self._trays = {_real(into / tray) for tray in TRAYS.values()}
        self._folders = output_folders(into, types)
        self._numbers: dict[Path, int] = {}
        self._planned: dict[str, bool] = {}  # Which paths a dry run would have filled or freed.

    def file(self, source: Path, result: Result) -> Path:
        """Returns where the document now is. On failure, the source is left as it was."""
        folder = self._into / (folder_name(result.type) if result.type else TRAYS[result.status])
        try:
            destination = self._file(source, folder, answered=result.status is not Status.ERROR)
        except OSError as error:
            advice = "Check that it is there, that its folders allow it, and that the disk has room."
            raise DocumentError(f"cannot be filed in {folder} ({error.strerror}). {advice}") from error
        self._twins.spoken_for.add(destination)
        return destination

    def _file(self, source: Path, folder: Path, answered: bool) -> Path:
        if not stat.S_ISREG(source.stat().st_mode):
            raise DocumentError("is not an ordinary file, so it was left where it is.")
        home = _real(source.parent)
        in_tray = not self._trays.isdisjoint([home, *home.parents])
        if home not in self._twins.folders:
            return self._deliver(source, folder, answered, move=self._move or in_tray, trays=True)
        itself = self._twins.folders[home] / source.name
        self._twins.spoken_for.add(itself)
        # A filed document changes type only when the user names it and asks for a move.
        may_move = in_tray or (self._move and _real(folder) not in self._trays)
        if not may_move or not answered or home == _real(folder):
            return itself
        destination = self._deliver(source, folder, answered, move=True, trays=False)
        self._planned[_folded(itself)] = False
        return destination

    def _deliver(self, source: Path, folder: Path, answered: bool, move: bool, trays: bool) -> Path:
        """To the source's twin, if it has one, else to the first free name."""
        version, wanted, digest = _version(source), folder / source.name, cache(lambda: _digest(source))
        while not (twin := self._twins.claim(source, digest, folder, trays)):
            if target := self._place(source, version, wanted, move):
                return target
        if answered and twin.parent.name in TRAYS.values() and _real(twin.parent) != _real(folder):
            while not (target := self._place(twin, _version(twin), wanted, move=True)):
                pass
            self._planned[_folded(twin)] = False
            twin = target
        if move and not self._dry_run:
            _remove_original(source, version, twin)
        return twin

    def _place(self, source: Path, version: _Version, wanted: Path, move: bool) -> Path | None:
        """Try the next variant of the wanted name. If it is taken, a racing sort may have left a twin."""
        number = self._numbers.get(wanted, 1)
        target = wanted.with_name(numbered(wanted.name, number))
        taken = os.path.lexists(target)
        if self._dry_run:
            taken = self._planned.get(_folded(target), taken)
            self._planned[_folded(target)] = True
        elif not taken:
            taken = not _transfer(source, version, target, move)
        self._numbers[wanted] = number + 1
        if taken:
            self._twins.add(target)
        return None if taken else target

    @cached_property
    def _twins(self) -> "_Twins":
        twins = _Twins()
        for folder in self._folders:
            twins.folders[_real(folder)] = folder
            for path in _listing(folder):
                if not disk.DRAFT.fullmatch(path.name):
                    twins.add(path)
                elif not self._dry_run:
                    with disk.locked(folder), suppress(OSError):  # A live draft's writer has the lock.
                        path.unlink()
        return twins


class _Twins:
    """Files that are already filed. Each is read at most once, and only if its name and size match."""

    def __init__(self) -> None:
        self.folders: dict[Path, Path] = {}  # By real path.
        self.spoken_for: set[Path] = set()
        self._seen: set[Path] = set()
        self._unread = defaultdict[tuple[str, int], list[tuple[int, Path]]](list)
        self._read = defaultdict[tuple[str, bytes], dict[Path, list[tuple[int, Path, _Version]]]](dict)

    def add(self, path: Path) -> None:
        with suppress(OSError):
            if path not in self._seen and stat.S_ISREG((status := path.lstat()).st_mode):
                self._seen.add(path)
                for kin, number in families(path.name).items():
                    self._unread[kin, status.st_size].append((number, path))

    def claim(self, source: Path, digest: Callable[[], bytes], folder: Path, trays: bool) -> Path | None:
        """A free twin: in `folder` if possible, else in a type's folder, else, if `trays`, in a tray."""
        kin, size = family(source.name), source.stat().st_size
        if (kin, size) not in self._unread:
            return None
        while self._unread[kin, size]:
            number, path = self._unread[kin, size].pop()
            with suppress(OSError):
                if path not in self.spoken_for:
                    entry = number, path, _version(path)
                    heapq.heappush(self._read[kin, _digest(path)].setdefault(path.parent, []), entry)
        found = self._read.get((kin, digest()), {})
        for place in sorted(found, key=lambda place: (place != folder, place.name in TRAYS.values(), place)):
            while found[place] and (trays or place.name not in TRAYS.values()):
                _, path, version = heapq.heappop(found[place])
                with suppress(OSError):
                    if path not in self.spoken_for and _version(path) == version:
                        self.spoken_for.add(path)
                        return path
        return None


def _transfer(source: Path, version: _Version, target: Path, move: bool) -> bool:
    """False if the name was taken meanwhile."""
    disk.make_folder(target.parent)
    try:
        with disk.locked(target.parent):
            if move and _rename(source, target):
                return True
            status = source.stat()
            with source.open("rb") as content, disk.draft(target.parent, content, status.st_mode) as draft:
                _check_unchanged(source, version)
                with suppress(PermissionError):  # Some network drives keep their own time.
                    os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
                disk.rename_new(draft, target)
    except FileExistsError:
        return False
    if move:
        _remove_original(source, version, target)
    return True


def _rename(source: Path, target: Path) -> bool:
    """False if it takes a copy: across disks, or for a link, which might lead nowhere once moved."""
    if source.is_symlink():
        return False
    try:
        disk.rename_new(source, target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        raise
    disk.sync(target.parent)
    return True


def _remove_original(source: Path, version: _Version, copy: Path) -> None:
    disk.sync(copy)
    disk.sync(copy.parent)
    with suppress(FileNotFoundError):  # A racing sort got there first.
        _check_unchanged(source, version)
        # Bind mounts and case-blind disks give one folder several real paths.
        if not (source.parent.samefile(copy.parent) and source.samefile(copy)):
            source.unlink()


def _check_unchanged(source: Path, version: _Version) -> None:
    if _version(source) != version:
        raise DocumentError("changed while it was being filed. Sort it again once it is complete.")


def _version(path: Path) -> _Version:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _listing(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _folded(path: Path) -> str:
    return str(path).casefold() if sys.platform in ("darwin", "win32") else str(path)
