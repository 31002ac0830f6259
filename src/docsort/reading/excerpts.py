"""Copying pages into a new file, with their data as it is stored and nothing of the other pages."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from docsort.errors import DocumentError
from docsort.reading import limits, tiff
from docsort.reading.files import open_file
from docsort.reading.images import is_image
from docsort.reading.wrappers import refuse_wrapper


class Pages(Protocol):
    """An open PDF or TIFF file whose pages can be copied."""

    suffix: str

    def __len__(self) -> int: ...

    @staticmethod
    def write(pages: Sequence[tuple[Any, int]], file: BinaryIO) -> None:
        """Write pages into one new file. Each is given as a file of this format and an index from 0."""


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    """Open a PDF or TIFF file for copying its pages. Raises `DocumentError` for any other file."""
    with open_file(path) as file:
        head, size = file.read(1024), file.seek(0, os.SEEK_END)
        refuse_wrapper(head)
        if head.startswith(tiff.MARKS):
            yield tiff.TiffPages(file)
        elif b"%PDF-" in head and not is_image(head):
            from docsort.reading.pdf_pages import PdfPages

            with closing(PdfPages(file, size)) as pages:
                yield pages
        else:
            raise DocumentError("is not a PDF or TIFF file. Save it as one of these.")


def write_pages(pages: Sequence[tuple[Pages, int]], target: Path) -> None:
    """Copy pages from files of one format into a new file.

    Pages count from 1. The same pages always give the same bytes. A failure may leave half a file.
    """
    if len({source.suffix for source, _ in pages}) > 1:
        raise DocumentError("cannot be joined to a file of another format. Save both as PDF.")
    for source, number in pages:
        if not 1 <= number <= len(source):
            raise DocumentError(f"has no page {number}. Name one from 1 to {len(source)}.")
    with target.open("wb") as file, limits.damage_named(OSError):  # A full disk is not the document's fault.
        pages[0][0].write([(source, number - 1) for source, number in pages], file)
