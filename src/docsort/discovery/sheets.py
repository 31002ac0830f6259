"""Contact sheets, on which a person can spot the document that does not belong."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from docsort import disk
from docsort.discovery.found import Group, Member
from docsort.errors import DocumentError, unwritable
from docsort.names import folder_name, numbered
from docsort.reading import limits
from docsort.reading.files import open_file
from docsort.reading.sources import as_input
from docsort.reading.thumbnail import HEIGHT, WIDTH
from docsort.results import Progress
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool

COLUMNS, ROWS = 6, 4
LONERS = "_loners"

_GAP, _LINE, _TEXT = 16, 24, 18  # Pixels.
_MARK = b"docsort contact sheet"  # A JPEG comment, which tells a sheet from a user's scan.
# Pillow's own font has little but ASCII. These come with Linux, macOS or Windows.
_FONTS = "NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "msyh.ttc", "DejaVuSans.ttf"


def write_sheets(
    pool: Pool, ocr: str, groups: Sequence[Group], folder: Path, progress: Progress
) -> tuple[Group, ...]:
    """One for each group, and one for all the loners."""
    sheets = {group.name: group.members for group in groups if not group.loner}
    if loners := tuple(group.members[0] for group in groups if group.loner):
        sheets[LONERS] = loners
    files = [as_input(member.paths[0]) for members in sheets.values() for member in _shown(members)]
    pictures = pool.map(work.thumbnail_of, ocr, files, seconds=limits.MAX_SECONDS)
    written = {}
    for done, (name, members) in enumerate(sheets.items(), start=1):
        shown = _shown(members)
        content = _draw(name, len(members), [(member, next(pictures)) for member in shown])
        stem = folder_name(name) if name != LONERS else name
        written[name] = _save(folder, f"{stem}.jpg", content)
        progress(done, len(sheets))
    return tuple(replace(group, sheet=written[LONERS if group.loner else group.name]) for group in groups)


def is_sheet(path: Path) -> bool:
    if path.suffix == ".jpg":
        with suppress(DocumentError, OSError), open_file(path) as file:
            return _MARK in file.read(64)
    return False


def _shown(members: Sequence[Member]) -> Sequence[Member]:
    """Of a large group, a row of the most typical to compare with, and then the least typical."""
    if len(members) <= COLUMNS * ROWS:
        return members
    return [*members[:COLUMNS], *members[-COLUMNS * (ROWS - 1) :]]


def _draw(name: str, total: int, cells: Sequence[tuple[Member, bytes | DocumentError | None]]) -> bytes:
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
    sheet.save(file := io.BytesIO(), "JPEG", quality=80, comment=_MARK)
    return file.getvalue()


def _fitted(text: str, width: int) -> str:
    """Cut in the middle, since scanners number their files at the end."""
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
    """It replaces an earlier sheet, and nothing else."""
    paths = (folder / numbered(name, number) for number in count(1))
    try:
        disk.make_folder(folder)
        with disk.locked(folder), disk.draft(folder, io.BytesIO(content), 0o666) as draft:
            free = (path for path in paths if is_sheet(path) or not (path.exists() or path.is_symlink()))
            return draft.replace(next(free))
    except OSError as error:
        raise unwritable(folder, error) from error
