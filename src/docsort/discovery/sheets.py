"""Draws contact sheets, on which a person can spot the document that does not belong in its group."""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from docsort import disk, privacy
from docsort.archive.documents import SHEETS
from docsort.discovery.found import Group, Member
from docsort.errors import DocumentError, unwritable
from docsort.names import folder_name, numbered
from docsort.privacy import ShownScan, is_sheet
from docsort.reading import limits
from docsort.reading.files import plain_files
from docsort.reading.sources import as_input
from docsort.reading.thumbnail import HEIGHT, WIDTH
from docsort.results import Progress
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool

__all__ = ["is_sheet", "write_sheets"]

COLUMNS, ROWS = 6, 4
LONERS = "_loners"

_GAP, _LINE, _TEXT = 16, 24, 18  # Pixels.
# Pillow's own font has little but ASCII. These come with Linux, macOS or Windows.
_FONTS = "NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "msyh.ttc", "DejaVuSans.ttf"


def write_sheets(
    pool: Pool, ocr: str, groups: Sequence[Group], folder: Path, progress: Progress
) -> tuple[Group, ...]:
    """Write a sheet for each group and one for all the loners, and return the groups with their sheets.

    It first deletes the earlier sheets in `folder` that show a scan which is gone.
    """
    _remove_outdated(folder, [path for group in groups for path in group.paths])
    sheets = {group.name: group.members for group in groups if not group.loner}
    if loners := tuple(group.members[0] for group in groups if group.loner):
        sheets[LONERS] = loners
    files = [as_input(member.paths[0]) for members in sheets.values() for member in _shown(members)]
    pictures = pool.map(work.thumbnail_of, ocr, files, seconds=limits.MAX_SECONDS)
    written = {}
    for done, (name, members) in enumerate(sheets.items(), start=1):
        shown = _shown(members)
        comment = privacy.sheet_comment([_record(member.paths[0], folder) for member in shown])
        content = _draw(name, len(members), [(member, next(pictures)) for member in shown], comment)
        stem = folder_name(name) if name != LONERS else name
        written[name] = _save(folder, f"{stem}.jpg", content)
        progress(done, len(sheets))
    return tuple(replace(group, sheet=written[LONERS if group.loner else group.name]) for group in groups)


def _record(scan: Path, folder: Path) -> ShownScan:
    """Return what a sheet in `folder` records of a scan."""
    path = os.path.realpath(scan)
    with suppress(ValueError):  # Windows has no relative path to another drive.
        path = os.path.relpath(path, os.path.realpath(folder))
    return ShownScan(work.identity(scan), disk.size(scan) or 0, path)


def _remove_outdated(folder: Path, grouped: Sequence[Path]) -> None:
    """Delete each sheet that records no scans, or one that is not where it was, grouped now or filed."""
    sheets = dict(privacy.find_sheets(folder))
    if not sheets:
        return
    filed = plain_files(folder.absolute().parent) if folder.name == SHEETS else ()
    by_size: dict[int | None, list[Path]] = {}
    for path in (*grouped, *filed):
        by_size.setdefault(disk.size(path), []).append(path)
    sha256_of = cache(work.identity)

    def exists(scan: ShownScan) -> bool:
        places = [folder / scan.path, *by_size.get(scan.size, ())]
        return any(path.is_file() and sha256_of(path) == scan.sha256 for path in places)

    for sheet, scans in sheets.items():
        if not (scans and all(map(exists, scans))):
            privacy.delete_sheet(sheet)


def _shown(members: Sequence[Member]) -> Sequence[Member]:
    """Return the members to draw: of a large group, a row of the most typical and then the least typical."""
    if len(members) <= COLUMNS * ROWS:
        return members
    return [*members[:COLUMNS], *members[-COLUMNS * (ROWS - 1) :]]


def _draw(
    name: str, total: int, cells: Sequence[tuple[Member, bytes | DocumentError | None]], comment: bytes
) -> bytes:
    """Return a sheet as a JPEG file, with a caption and a thumbnail for each cell."""
    if name == LONERS:
        title = f"Loners: {len(cells)} of {total}"
    elif len(cells) < total:
        title = (
            f"{name}: of {total} documents, the {COLUMNS} most typical and the {len(cells) - COLUMNS} least"
        )
    else:
        title = f"{name}: {total} documents, the least typical last"
    across, down, top = WIDTH + _GAP, HEIGHT + 2 * _LINE + _GAP, _LINE + 2 * _GAP
    size = _GAP + across * min(len(cells), COLUMNS), top + down * -(-len(cells) // COLUMNS)
    sheet = Image.new("L", size, 215)
    pen = ImageDraw.Draw(sheet)
    pen.text((_GAP, _GAP), _fitted(title, size[0] - 2 * _GAP), 0, _font())
    for place, (member, picture) in enumerate(cells):
        x, y = _GAP + across * (place % COLUMNS), top + down * (place // COLUMNS)
        notes = [f"likeness {member.likeness:.2f}"] * (name != LONERS)
        notes += [f"{len(member.paths)} copies"] * (len(member.paths) > 1)
        pen.text((x, y), _fitted(member.paths[0].name, WIDTH), 0, _font())
        pen.text((x, y + _LINE), ", ".join(notes), 70, _font())
        if isinstance(picture, bytes):
            sheet.paste(Image.open(io.BytesIO(picture)), (x, y + 2 * _LINE))
    sheet.save(file := io.BytesIO(), "JPEG", quality=80, comment=comment)
    return file.getvalue()


def _fitted(text: str, width: int) -> str:
    """Shorten a caption to a width in pixels. The middle goes, since scanners number files at the end."""
    whole = text = "".join(each if each.isprintable() else "?" for each in text)
    keep = len(whole) // 2
    while _font().getlength(text) > width and (keep := keep - 1):
        text = f"{whole[:keep]}...{whole[-keep:]}"
    return text


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, _TEXT)
    return ImageFont.load_default(_TEXT)


def _save(folder: Path, name: str, content: bytes) -> Path:
    """Write a sheet that only its owner can read. It replaces an earlier sheet, and nothing else."""
    paths = (folder / numbered(name, number) for number in count(1))
    try:
        disk.make_folder(folder)
        with disk.locked(folder), disk.draft(folder, io.BytesIO(content), privacy.OWNER_ONLY) as draft:
            free = (path for path in paths if is_sheet(path) or not (path.exists() or path.is_symlink()))
            return draft.replace(next(free))
    except OSError as error:
        raise unwritable(folder, error) from error
