"""Copying or moving one file, so that a kill or a full disk loses nothing."""

import errno
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError

Version = tuple[int, int, int]


def transfer(source: Path, version: Version, target: Path, move: bool) -> bool:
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
        remove_original(source, version, target)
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


def remove_original(source: Path, version: Version, copy: Path) -> None:
    disk.sync(copy)
    disk.sync(copy.parent)
    with suppress(FileNotFoundError):  # A racing sort got there first.
        _check_unchanged(source, version)
        # Bind mounts and case-blind disks give one folder several real paths.
        if not (source.parent.samefile(copy.parent) and source.samefile(copy)):
            source.unlink()


def _check_unchanged(source: Path, version: Version) -> None:
    if version_of(source) != version:
        raise DocumentError("changed while it was being filed. Sort it again once it is complete.")


def version_of(path: Path) -> Version:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def steps(path: Path, folder: Path) -> tuple[str, ...] | None:
    """From the folder down to the path, if it lies there."""
    path, folder = real(path), real(folder)
    return path.relative_to(folder).parts if path.is_relative_to(folder) else None


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))
