"""Puts a document's file in its folder and records that, so that a kill at any moment leaves the two agreed.

The change is written to the table `moving` before the file is touched, and becomes an event once the file has
arrived. Whoever next locks the archive finishes or drops a change that was interrupted.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from docsort import disk
from docsort.archive import readings
from docsort.archive.database import Archive
from docsort.archive.documents import DOCSORT, Document, Kind
from docsort.archive.transfer import Version, filing_in, free_name, remove_original, transfer, version_of
from docsort.errors import DocumentError
from docsort.results import Lines


@dataclass(frozen=True)
class Filing:
    """A document's next state, with who brings it about. A new document has no state `before`."""

    before: Document | None
    after: Document
    kind: Kind
    by: str = DOCSORT
    cause: int | None = None


def move(archive: Archive, change: Filing) -> Document:
    """Record a change to a document of the archive, and move its file if its folder changes."""
    before = change.before
    assert before
    if before.gone or before.folder == change.after.folder:
        return archive.save(**vars(change))
    source = archive.path_of(before)
    with filing_in(archive.root / change.after.folder):
        version = (0 if archive.is_copy else version_of(source)[0]), before.size, before.modified
    return put(archive, source, version, change, move=True)


def put(
    archive: Archive,
    source: Path,
    version: Version,
    change: Filing,
    move: bool,
    lines: tuple[str, Lines] = ("", {}),
) -> Document:
    """Copy or move a file to the document's folder, under a free name, and record the change.

    `lines` are an extractor and what it read of the file. On a `DocumentError` the source is as it was.
    """
    folder = archive.root / change.after.folder
    if change.after.folder == archive.hot_folder:
        raise DocumentError(
            f"cannot be filed in {folder}, which is the hot folder. Give the type another name."
        )
    with archive.locked(), filing_in(folder):
        finish_interrupted(archive)
        name = free_name(change.after.name, lambda name: _is_taken(archive, change.after.folder, name))
        change = replace(change, after=replace(change.after, name=name))
        if archive.is_copy:
            return archive.save(**vars(change))
        with archive.transaction():
            if not folder.is_dir():
                disk.make_folder(folder)
                _note_own_change(archive, change.after.folder)
            archive.query("INSERT INTO moving VALUES (?)", json.dumps(asdict(change)))
        try:
            with archive.transaction():
                folders = {change.after.folder, *([change.before.folder] if change.before else [])}
                untouched = [each for each in folders if _is_as_recorded(archive, each)]
                transfer(source, version, folder / name, move)
                for each in untouched:
                    _note_own_change(archive, each)
                readings.add_lines(archive, change.after.content, *lines)
                return _record(archive, change)
        except OSError, DocumentError:
            finish_interrupted(archive)
            raise


def finish_interrupted(archive: Archive) -> None:
    """Record the change that a killed run was making if its file arrived, and else drop it."""
    if not archive.column("SELECT 1 FROM moving"):
        return
    with archive.transaction():
        for row in map(json.loads, archive.column("DELETE FROM moving RETURNING change")):
            before = row["before"] and Document(**row["before"])
            change = Filing(**row | {"before": before, "after": Document(**row["after"])})
            target = archive.path_of(change.after)
            with suppress(OSError, DocumentError):
                if os.path.lexists(target) and disk.content_hash(target) == change.after.content:
                    _record(archive, change)
                    if before and archive.is_in_place(before) and not archive.is_copy:
                        remove_original(archive.path_of(before), version_of(archive.path_of(before)), target)
                for path in () if archive.is_copy else target.parent.glob(".docsort-*.tmp"):
                    path.unlink()


def move_folder(source: Path, target: Path) -> None:
    """Rename a folder, or merge it into one that exists. The archive learns of it as of a person's move."""
    if not os.path.lexists(target) or source.samefile(target):
        source.rename(target)
        return
    for path in sorted(source.iterdir()):
        if path.is_dir() and not path.is_symlink() and (target / path.name).is_dir():
            move_folder(path, target / path.name)
        else:
            disk.rename_new(path, target / free_name(path.name, lambda name: os.path.lexists(target / name)))
    source.rmdir()


def _record(archive: Archive, change: Filing) -> Document:
    """Save the change, with the size and time that the file has at its new place."""
    _, size, modified = version_of(archive.path_of(change.after))
    archive.query("DELETE FROM moving")
    archive.query("INSERT OR IGNORE INTO folders VALUES (?, NULL, 0)", change.after.folder)
    archive.query("DELETE FROM inboxes WHERE name = ?", change.after.folder)
    return archive.save(**vars(replace(change, after=replace(change.after, size=size, modified=modified))))


def _is_taken(archive: Archive, folder: str, name: str) -> bool:
    """Return whether a name is in use. A copy of the archive alone knows what a dry run has moved away."""
    is_on_disk = not archive.is_copy and os.path.lexists(archive.root / folder / name)
    return is_on_disk or archive.at(folder, name) is not None


def _note_own_change(archive: Archive, folder: str) -> None:
    """Store a folder's new time, so that docsort's own change to it does not call for a new listing."""
    archive.query("REPLACE INTO folders VALUES (?, ?, 0)", folder, (archive.root / folder).stat().st_mtime_ns)


def _is_as_recorded(archive: Archive, folder: str) -> bool:
    """Return whether nobody else has changed a folder's list of files."""
    recorded = archive.column("SELECT modified FROM folders WHERE name = ?", folder)
    return recorded == [(archive.root / folder).stat().st_mtime_ns]
