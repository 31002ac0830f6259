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


def refuse_several(file: BinaryIO) -> None:
    """Raise `DocumentError` if another PDF starts after one has ended. PDFium would show only one."""
    file.seek(0)
    content = file.read()
    first_end = content.find(END_MARK)
    if first_end < 0:
        return
    for start in _START_MARK.finditer(content, first_end):
        is_attachment = content[start.start() - 16 : start.start()].rstrip().endswith(b"stream")
        if not is_attachment:
            raise DocumentError("holds several PDFs, one after the other. Save each as a file of its own.")
