"""Finding where a PDF ends, and telling junk after its end from a PDF that is cut off."""

import io
import os
import re
from typing import BinaryIO

from docsort.errors import DocumentError

END_MARK = b"%%EOF"
END_BYTES = 1024  # Readers look for the mark in so many of a file's last bytes.

_PDF_SYNTAX = re.compile(rb"\d\s+\d+\s+obj\b|\bendobj\b|\bendstream\b")
_START_MARK = re.compile(rb"%PDF-\d\.\d")
_JOINT = re.compile(END_MARK + rb"[\s\0]*" + _START_MARK.pattern)
_LINEARISED_LENGTH = re.compile(rb"/Linearized\b[^>]*/L\s+(\d+)")
_TABLE_PLACE = re.compile(rb"startxref\s+(\d+)")


def up_to_end(file: BinaryIO, size: int) -> BinaryIO | None:
    """Return the PDF without any junk that follows its last end mark, or None if it has no proper end.

    A mark that more of the PDF follows is no end: it closes an earlier revision, or an attachment.
    """
    file.seek(-min(size, END_BYTES), os.SEEK_END)
    if END_MARK in file.read():
        return file
    file.seek(0)
    pdf, mark, rest = file.read().rpartition(END_MARK)
    if not mark or _PDF_SYNTAX.search(rest):
        return None
    return io.BytesIO(pdf + mark)


def refuse_several(file: BinaryIO, has_valid_table: bool) -> None:
    """Raise `DocumentError` if another PDF starts after one has ended. PDFium would show only one.

    Joined PDFs have a valid cross-reference table if the last states the same place for it as the first,
    as linearised ones do.
    """
    if _has_joint_after_table(file) if has_valid_table else _has_second_start(file):
        raise DocumentError("holds several PDFs, one after the other. Save each as a file of its own.")


def _has_joint_after_table(file: BinaryIO) -> bool:
    """Say whether a PDF starts directly after the end of another. Of an ordinary file, little is read."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    stated = _LINEARISED_LENGTH.search(file.read(END_BYTES))
    if stated and int(stated[1]) == size:
        return False
    file.seek(max(0, size - END_BYTES))
    places = _TABLE_PLACE.findall(file.read())
    file.seek(min(int(places[-1]), size) if places else 0)
    return _JOINT.search(file.read()) is not None


def _has_second_start(file: BinaryIO) -> bool:
    """Say whether a PDF that is not an attachment starts anywhere after the first end mark."""
    file.seek(0)
    content = file.read()
    first_end = content.find(END_MARK)
    if first_end < 0:
        return False
    starts = (mark.start() for mark in _START_MARK.finditer(content, first_end))
    return any(not content[start - 16 : start].rstrip().endswith(b"stream") for start in starts)
