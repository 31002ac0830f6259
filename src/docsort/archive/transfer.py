"""Copies or moves one file, so that nothing is overwritten and a kill or a full disk loses nothing."""

import errno
import os
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError
from docsort.names import numbered

CHANGED = "changed while it was being filed. Sort it again once it is complete."

type Version = tuple[int, int, int]


def version_of(path: Path) -> Version:
    """Return a file's inode, size and time, which change when it is replaced or written to."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def checked_version(source: Path, content: str) -> Version:
    """Return the version of a file that still has the hash `content`, or raise a `DocumentError`."""
    version = version_of(source)
    if not source.is_file():
        raise DocumentError("is not an ordinary file, so it was left where it is.")
    if disk.content_hash(source) != content:
        raise DocumentError(CHANGED)
    return version


def free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return the name, or a numbered variant that is free. It tries few, however many are taken."""
    most = 1
    while is_taken(numbered(name, most)):
        most *= 2
    first = bisect_left(range(most), True, most // 2 + 1, key=lambda each: not is_taken(numbered(name, each)))
    return numbered(name, first)


def transfer(source: Path, version: Version, target: Path, move: bool) -> None:
    """Put this version of a file at `target`, or raise `FileExistsError` if that is taken."""
    _check_unchanged(source, version)
    if move and _rename(source, version, target):
        return
    status = source.stat()
    with source.open("rb") as content, disk.draft(target.parent, content, status.st_mode) as draft:
        _check_unchanged(source, version)
        with suppress(PermissionError):  # Some network drives keep their own time.
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
        disk.rename_new(draft, target)
    if move:
        remove_original(source, version, target)


def move_once(source: Path, content: str, folder: Path) -> None:
    """Move a file into a folder under a free name, unless a variant of that name has the same content."""
    version = checked_version(source, content)
    disk.make_folder(folder)
    with disk.locked(folder):
        for target in (folder / numbered(source.name, number) for number in count(1)):
            if not os.path.lexists(target):
                return transfer(source, version, target, move=True)
            if (
                disk.size(target) == version[1]
                and not target.is_symlink()
                and disk.content_hash(target) == content
            ):
                return remove_original(source, version, target)
    return None


def remove_original(source: Path, version: Version, copy: Path) -> None:
    """Delete this version of a file, once its copy is on the disk."""
    disk.sync(copy)
    disk.sync(copy.parent)
    with suppress(FileNotFoundError):  # Another run got there first.
        _check_unchanged(source, version)
        # Bind mounts and case-blind disks give one folder several real paths.
        if not (source.parent.samefile(copy.parent) and source.samefile(copy)):
            source.unlink()


@contextmanager
def filing_in(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into a `DocumentError` about the file that was to go into this folder."""
    try:
        yield
    except OSError as error:
        advice = "Check that it is there, that its folders allow it, and that the disk has room."
        raise DocumentError(f"cannot be filed in {folder} ({error.strerror}). {advice}") from error


def _rename(source: Path, version: Version, target: Path) -> bool:
    """Rename a file, or return False if it takes a copy: across disks, or for a link."""
    if source.is_symlink():
        return False
    try:
        disk.rename_new(source, target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        raise
    if version_of(target)[1:] != version[1:]:  # It was replaced at the last moment.
        disk.rename_new(target, source)
        raise DocumentError(CHANGED)
    disk.sync(target.parent)
    return True


def _check_unchanged(source: Path, version: Version) -> None:
    if version_of(source) != version:
        raise DocumentError(CHANGED)
