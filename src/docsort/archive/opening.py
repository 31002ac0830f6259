"""Opens an archive: checks it, migrates an old one, and copies one that is not to be changed."""

import os
import shutil
import sqlite3
import tempfile
import weakref
from contextlib import closing
from pathlib import Path

from docsort import disk, sqlite
from docsort.archive.database import DATABASE, FORMAT, Archive
from docsort.archive.migration import LEFTOVERS, migrate
from docsort.errors import FolderError, UsageError
from docsort.model import ModelFolder
from docsort.reading.files import writing_in

# A database up to this size is checked for damage whenever it is opened, which takes a few milliseconds.
_ALWAYS_CHECKED_BYTES = 1_000_000


def open_archive(root: Path, model: ModelFolder, dry_run: bool) -> Archive:
    """Return a folder's archive, in the current format. A dry run or a read-only folder gets a copy."""
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root}: is a file. Name a folder to sort into.")
    archive = Archive(root)
    if not archive.exists:
        return _copy_of(archive) if dry_run else archive
    if not os.access(archive.path, os.R_OK):
        raise FolderError(
            f"{archive.path}: holds the documents' text, so only its owner can read it. "
            "To share the folder with a group, the owner runs `chmod g+rw` on that file."
        )
    sqlite.check_locks(root)
    if dry_run or not all(os.access(each, os.W_OK) for each in (root, archive.path)):
        archive = _copy_of(archive)
    if format_of(archive) > FORMAT:
        raise FolderError(f"{archive.path}: was written by a newer docsort. Upgrade docsort.")
    if format_of(archive) < FORMAT:
        _migrate(archive, model)
    elif archive.path.stat().st_size <= _ALWAYS_CHECKED_BYTES:
        with archive.connected() as db:
            sqlite.check(db)
    return archive


def format_of(archive: Archive) -> int:
    """Return the version of the format that an archive is in."""
    return int(archive.column("PRAGMA user_version")[0])


def _copy_of(archive: Archive) -> Archive:
    """Return a copy of an archive in a private folder, which goes when the copy is no longer used."""
    copy = Archive(archive.root, Path(tempfile.mkdtemp(prefix="docsort-"), DATABASE))
    weakref.finalize(copy, shutil.rmtree, copy.path.parent, ignore_errors=True)
    if archive.exists:
        with archive.connected() as db, closing(sqlite3.connect(copy.path)) as target:
            db.backup(target)
    return copy


def _migrate(archive: Archive, model: ModelFolder) -> None:
    with disk.locked(archive.path.parent), writing_in(archive.root):
        if format_of(archive) < FORMAT:  # Else another run was first.
            for name in LEFTOVERS:
                (archive.path.parent / name).unlink(missing_ok=True)
            with archive.built_anew() as new:
                migrate(archive, new, model)
