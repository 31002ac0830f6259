"""Writes that survive a kill or a power cut, and never show half a file."""

import ctypes
import errno
import os
import re
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

DRAFT = re.compile(r"\.docsort-[0-9a-f]{16}\.tmp")
_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM}


def sync(path: Path) -> None:
    """Put a file's content, or a folder's list of names, on the disk itself."""
    try:
        handle = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    except PermissionError:  # Windows opens no folder, and flushes no read-only file.
        return
    try:
        os.fsync(handle)
        if sys.platform == "darwin":  # There, fsync stops at the drive's cache.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in {*_UNSUPPORTED, errno.ENOTTY}:
            raise
    finally:
        os.close(handle)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(mode, parents=True, exist_ok=True)
    for path in missing:
        sync(path.parent)


@contextmanager
def draft(folder: Path, content: BinaryIO, mode: int) -> Iterator[Path]:
    """A durable, hidden copy of `content`, which is removed unless the caller renames it."""
    path = folder / f".docsort-{os.urandom(8).hex()}.tmp"
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode & 0o666 | 0o600)) as file:
            shutil.copyfileobj(content, file)
        sync(path)
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Take turns with other docsort processes, where the system can. A kill releases the lock."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def rename_new(source: Path, target: Path) -> None:
    """Rename, but raise FileExistsError rather than replace. Call it with the target's folder locked."""
    for rename in (_rename_exclusively, _relink):
        try:
            return rename(source, target)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    source.rename(target)
    return None


def _rename_exclusively(source: Path, target: Path) -> None:
    if sys.platform == "win32":
        source.rename(target)  # Windows never replaces.
    else:
        libc = ctypes.CDLL(None, use_errno=True)
        at_fdcwd, rename_noreplace, rename_excl = -100, 1, 4
        if sys.platform == "darwin":
            failed = libc.renamex_np(bytes(source), bytes(target), rename_excl)
        elif sys.platform == "linux" and hasattr(libc, "renameat2"):
            failed = libc.renameat2(at_fdcwd, bytes(source), at_fdcwd, bytes(target), rename_noreplace)
        else:
            raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
        if failed:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _relink(source: Path, target: Path) -> None:
    """NFS has no exclusive rename, and its folder locks do not reach other machines."""
    os.link(source, target)
    sync(target.parent)
    source.unlink(missing_ok=True)


def being_written(path: Path) -> bool:
    """Whether a program has it open for writing. Only Linux tells, and of a network drive it may say True."""
    if sys.platform == "linux":
        with suppress(OSError), path.open("rb") as file:
            # A writer that comes during the lease would end this process with SIGIO. SIGURG is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    return False


def size(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_size
    return None
