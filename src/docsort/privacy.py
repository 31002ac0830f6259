"""Keeps pictures of scans private, and deletes the contact sheets that show scans which are gone."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docsort import disk
from docsort.errors import unwritable

# The mode of every picture of a scan. Its owner has read the scan, so this is safe whatever the scan's
# mode, group, access list and folders are.
OWNER_ONLY = 0o600

_SHEET_MARK = b"docsort contact sheet"  # Starts the JPEG comment, and tells a sheet from a user's scan.
_HEADER_BYTES = 64  # Pillow writes the comment straight after a JFIF header of 20 bytes.
_MAX_COMMENT_BYTES = 65_000  # A JPEG segment holds 65,533.


class ShownScan(NamedTuple):
    """A contact sheet's record of one scan that it shows."""

    sha256: str
    size: int
    path: str  # From the sheet's folder.


def sheet_comment(scans: Sequence[ShownScan]) -> bytes:
    """Return the JPEG comment of a sheet that shows these scans. Paths are left out if they do not fit."""
    comment = _SHEET_MARK + json.dumps(scans).encode()
    if len(comment) > _MAX_COMMENT_BYTES:
        return _SHEET_MARK + json.dumps([scan._replace(path="") for scan in scans]).encode()
    return comment


def is_sheet(path: Path) -> bool:
    """Return whether a file is a contact sheet that docsort wrote."""
    return _shown_scans(path) is not None


def find_sheets(folder: Path) -> Iterator[tuple[Path, list[ShownScan]]]:
    """Yield each contact sheet in a folder, with the scans that it records. Links are passed over."""
    for path in sorted(folder.glob("*.jpg")):
        if not path.is_symlink() and (scans := _shown_scans(path)) is not None:
            yield path, scans


def delete_sheet(path: Path) -> None:
    """Delete one contact sheet durably, or raise UsageError."""
    try:
        path.unlink(missing_ok=True)
        disk.sync(path.parent)
    except OSError as error:
        raise unwritable(path.parent, error) from error


def remove_sheets(folder: Path, contents: Collection[str]) -> None:
    """Delete docsort's contact sheets in `folder` that show a scan with one of these SHA-256 hashes.

    A sheet that this user cannot read is not recognised, and stays. The folder need not exist.
    """
    for path, scans in find_sheets(folder):
        if any(scan.sha256 in contents for scan in scans):
            delete_sheet(path)


def _shown_scans(path: Path) -> list[ShownScan] | None:
    """Return the scans that a sheet records, or None if the file is no sheet."""
    if path.suffix != ".jpg" or not path.is_file():  # Opening a pipe would wait for ever.
        return None
    try:
        with path.open("rb") as file:
            before, mark, _ = file.read(_HEADER_BYTES).partition(_SHEET_MARK)
            if not (mark and before.startswith(b"\xff\xd8") and before[-4:-2] == b"\xff\xfe"):
                return None
            file.seek(len(before))
            comment = file.read(int.from_bytes(before[-2:]))[:-2]  # The length counts its own two bytes.
    except OSError:
        return None
    with suppress(ValueError, TypeError, RecursionError):
        records = json.loads(comment.removeprefix(_SHEET_MARK))
        return [ShownScan(str(sha256), int(size), str(place)) for sha256, size, place in records]
    return []
