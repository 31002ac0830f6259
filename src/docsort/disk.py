"""Writes files so that they survive a kill or a power cut, and tells the state that a file is in."""

import ctypes
import errno
import hashlib
import os
import re
import shutil
import signal
import stat
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

DRAFT = re.compile(r"\.docsort-[0-9a-f]{16}\.tmp")
_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM}
_AT_FDCWD = -100
_held_locks: set[tuple[int, int, int]] = set()  # Each is a thread, a device and an inode.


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
    """Make a folder with its parents, and put their names on the disk."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(mode, parents=True, exist_ok=True)
    for path in missing:
        sync(path.parent)


@contextmanager
def draft(folder: Path, content: BinaryIO, mode: int) -> Iterator[Path]:
    """Write a durable, hidden copy of `content`, which is removed unless the caller renames it."""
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
    """Take turns at a folder with other threads and processes, where the system can.

    A thread may lock it again while it holds it. A kill releases the lock.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                status = os.fstat(handle)
                key = threading.get_ident(), status.st_dev, status.st_ino
                if key not in _held_locks:
                    fcntl.flock(handle, fcntl.LOCK_EX)
                    _held_locks.add(key)
                    stack.callback(_held_locks.remove, key)
        yield


def rename_new(source: Path, target: Path) -> None:
    """Rename, but raise FileExistsError rather than replace. Some disks need the caller to hold a lock."""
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
        rename_noreplace, rename_excl = 1, 4
        if sys.platform == "darwin":
            failed = libc.renamex_np(bytes(source), bytes(target), rename_excl)
        elif sys.platform == "linux" and hasattr(libc, "renameat2"):
            failed = libc.renameat2(_AT_FDCWD, bytes(source), _AT_FDCWD, bytes(target), rename_noreplace)
        else:
            raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
        if failed:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _relink(source: Path, target: Path) -> None:
    """Rename by way of a hard link, since NFS has no exclusive rename."""
    os.link(source, target)
    sync(target.parent)
    source.unlink(missing_ok=True)


def being_written(path: Path) -> bool:
    """Return whether a program has a file open for writing. Only Linux tells, and only of a local disk."""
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


def birth_time(path: Path) -> float | None:
    """Return when a file was made, if the system tells. Python 3.14 does not ask Linux for it."""
    if sys.platform != "linux":
        return getattr(path.stat(), "st_birthtime", None)
    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(256)
    wanted, offset = 0x800, 80  # STATX_BTIME, and the place of stx_btime in struct statx.
    if not statx or statx(_AT_FDCWD, bytes(path), 0, wanted, answer):
        return None
    (given,), (seconds, nanoseconds) = (
        struct.unpack_from("I", answer),
        struct.unpack_from("qI", answer, offset),
    )
    return seconds + nanoseconds / 1e9 if given & wanted else None


def size(path: Path) -> int | None:
    """Return a file's size, or None if it cannot be reached."""
    with suppress(OSError):
        return path.stat().st_size
    return None


def content_hash(path: Path) -> str:
    """Return a file's SHA-256, or nothing if it is no ordinary file that can be read."""
    with suppress(OSError):
        if stat.S_ISREG(path.stat().st_mode):  # Opening a pipe would wait for ever.
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def parts_below(path: Path, folder: Path) -> tuple[str, ...] | None:
    """Return the names that lead from a folder down to a path, if it lies there. Links are resolved."""
    path, folder = Path(os.path.realpath(path)), Path(os.path.realpath(folder))
    return path.relative_to(folder).parts if path.is_relative_to(folder) else None
