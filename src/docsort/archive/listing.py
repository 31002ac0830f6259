"""Compares the files in a sorted folder with the archive.

Only the folders whose time has changed are listed, so a large archive that nobody touched costs little.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from docsort import disk
from docsort.archive.database import Archive, loaded
from docsort.archive.documents import ORIGINALS, SHEETS, Document, File
from docsort.reading.files import is_plain_folder, is_wanted


@dataclass
class Differences:
    """What differs between the disk and the archive. A file that was changed in place is in both lists."""

    missing: list[Document] = field(default_factory=list)
    arrived: list[File] = field(default_factory=list)
    # The time of each folder that was listed, or None if it is gone.
    folders: dict[str, int | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.missing or self.arrived)

    def at_rest_since(self, earlier: Differences) -> Differences | None:
        """Return these without the files that are still being written, or None if files are still moving."""
        if self and (self._places() != earlier._places()):
            return None
        busy = {file[:2] for file in {*self.arrived} - {*earlier.arrived}}
        return Differences(
            [each for each in self.missing if (each.folder, each.name) not in busy],
            [each for each in self.arrived if each[:2] not in busy],
            self.folders | {folder: 0 for folder, _ in busy},  # So that those are listed again.
        )

    def _places(self) -> tuple[list[str], list[tuple[str, str]]]:
        return [each.place for each in self.missing], [each[:2] for each in self.arrived]


def differences(
    archive: Archive, model: Path, types: Collection[str], distrust: Callable[[bool], bool]
) -> Differences:
    """Return what differs, in all folders but the model's and the inboxes.

    `types` are the folders that may be links. `distrust` says whether to list a folder whose time is as
    recorded, given whether that time comes from a listing or from docsort's own last filing there.
    """
    rows = archive.query("SELECT * FROM folders")
    recorded = {loaded(name): (modified, is_listed) for name, modified, is_listed in rows}
    skipped = {ORIGINALS, SHEETS, "/".join(disk.parts_below(model, archive.root) or ())}
    skipped.update(archive.column("SELECT name FROM inboxes"))
    with os.scandir(archive.root) as entries:
        tops = [each for each in entries if is_wanted(each.name)]
    folders = [*{*recorded, *(each.name for each in tops if is_plain_folder(each) or each.name in types)}]
    found, seen = Differences(), {*folders}
    for folder in folders:  # It grows as subfolders are found.
        if folder in skipped or folder.partition("/")[0] in skipped:
            continue
        before, is_listed = recorded.get(folder, (None, False))
        try:
            modified = (archive.root / folder).stat().st_mtime_ns
            if modified == before and not distrust(is_listed):
                continue
            files, subfolders = _listed(archive.root, folder)
            found.folders[folder] = modified
        except FileNotFoundError, NotADirectoryError:
            top = archive.root / folder.partition("/")[0]
            if top.is_symlink() and not top.exists():  # Its disk may only be unmounted.
                continue
            files, subfolders, found.folders[folder] = set(), set(), None
        except OSError:  # What cannot be looked at is not taken for gone.
            continue
        folders += subfolders - seen
        seen |= subfolders
        statement = "SELECT name, size, modified, number FROM documents WHERE folder = ? AND NOT gone"
        known = {(folder, loaded(row[0]), row[1], row[2]): row[3] for row in archive.query(statement, folder)}
        found.arrived += (File(*each) for each in files - known.keys())
        found.missing += (
            one for each in known.keys() - files for one in archive.documents("number = ?", known[each])
        )
    found.arrived.sort()
    found.missing.sort(key=lambda document: document.place)
    return found


def hashes(root: Path, found: Differences) -> dict[File, str]:
    """Return each new file's hash. One with the name, size and time of just one missing file is not read."""
    known = {(each.name, each.size, each.modified): each.content for each in found.missing}
    counts = Counter((each.name, each.size, each.modified) for each in found.missing)
    return {
        file: (counts[file[1:]] == 1 and known[file[1:]]) or disk.content_hash(root / file.folder / file.name)
        for file in found.arrived
    }


def still_true(archive: Archive, found: Differences) -> Differences:
    """Return the differences that no other run or further change has overtaken since the listing."""
    recorded = (archive.at(each.folder, each.name) for each in found.missing)
    now = Differences(
        [each for each in recorded if each and not archive.is_in_place(each)], [], {**found.folders}
    )
    freed = {(each.folder, each.name) for each in now.missing}
    for file in found.arrived:
        if not archive.is_in_place(file):
            now.folders[file.folder] = 0  # So that it is listed again.
        elif file[:2] in freed or not archive.at(file.folder, file.name):
            now.arrived.append(file)
    return now


def record_folders(archive: Archive, found: Differences) -> None:
    """Store the times of the folders that were listed."""
    for folder, modified in found.folders.items():
        if modified is None:
            archive.query("DELETE FROM folders WHERE name = ?", folder)
        else:
            archive.query("REPLACE INTO folders VALUES (?, ?, 1)", folder, modified)


def _listed(root: Path, folder: str) -> tuple[set[tuple[str, str, int, int]], set[str]]:
    """Return a folder's ordinary files and its subfolders."""
    files, subfolders = set(), set()
    with os.scandir(root / folder) as entries:
        for entry in (each for each in entries if is_wanted(each.name)):
            if is_plain_folder(entry):
                subfolders.add(f"{folder}/{entry.name}")
            elif entry.is_file(follow_symlinks=False):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                files.add((folder, entry.name, status.st_size, status.st_mtime_ns))
    return files, subfolders
