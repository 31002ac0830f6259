"""A file as lazy pages. Its content says what it is, never its name."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from functools import partial
from typing import BinaryIO

from docsort.errors import DocumentError
from docsort.ocr.engine import Engine, LineText, load
from docsort.reading import limits
from docsort.reading.decoding import Decoder
from docsort.reading.images import ImageDecoder, is_image
from docsort.reading.page import Page
from docsort.reading.raster import Region
from docsort.reading.sources import Input
from docsort.reading.wrappers import refuse_wrapper
from docsort.results import Lines


class Document:
    """Gives the pages of an open file. The `known` lines of an earlier reading need no OCR."""

    def __init__(self, decoder: Decoder, engine: Engine, known: Lines) -> None:
        limits.check_pages(len(decoder))
        self._decoder = decoder
        self._engine = engine
        self._known = known

    def __len__(self) -> int:
        return len(self._decoder)

    def __iter__(self) -> Iterator[Page]:
        """Yield each page once. None is kept, so a long file takes no more memory than a short one."""
        return map(self.page, range(1, len(self) + 1))

    def page(self, number: int) -> Page:
        """Return a page, counted from 1. Keep it: a file of one image can be decoded only once."""
        page = Page(number, partial(self._decoder.decode, number - 1), self._engine)
        # A confidence of 1 is a text layer's, which must not pass for what OCR saw.
        by_ocr = (line for line in self._known.get(number, ()) if line.confidence < 1)
        page.readings = {Region(*line.box): LineText(line.text, line.confidence) for line in by_ocr}
        return page

    def part(self, numbers: Sequence[int], *read: Page) -> Document:
        """Return some pages as a document. Those that are `read` already are not decoded again."""
        return _Part(self, numbers, {page.number: page for page in read})


class _Part(Document):
    def __init__(self, whole: Document, numbers: Sequence[int], read: dict[int, Page]) -> None:
        self._whole, self._numbers, self._read = whole, numbers, read

    def __len__(self) -> int:
        return len(self._numbers)

    def page(self, number: int) -> Page:
        within = self._numbers[number - 1]
        page = copy(self._read.get(within) or self._whole.page(within))
        page.number = number
        return page


@contextmanager
def open_document(file: BinaryIO, engine: Engine, known: Lines | None = None) -> Iterator[Document]:
    """Open a file as a document, or raise a `DocumentError` that says why it is none."""
    with closing(_decoder(file)) as decoder:
        yield Document(decoder, engine, known or {})


@contextmanager
def opened(item: Input, ocr: str, known: Lines | None = None) -> Iterator[Document]:
    """Open a document with an OCR engine. The `known` lines are not read again."""
    with item.open() as file, open_document(file, load(ocr), known) as document:
        yield document


def _decoder(file: BinaryIO) -> Decoder:
    size = file.seek(0, os.SEEK_END)
    limits.check_bytes(size)
    file.seek(0)
    head = file.read(1024)
    file.seek(0)
    refuse_wrapper(head)
    # Readers allow a kilobyte of anything before a PDF's mark, and an image's comment may quote it.
    if b"%PDF-" in head and not is_image(head):
        from docsort.reading.pdf import PdfDecoder

        return PdfDecoder(file, size)
    if not is_image(head):
        raise DocumentError(
            "is not a PDF, TIFF, JPEG, JPEG 2000, PNG, WebP, HEIC, AVIF, BMP or GIF file. "
            "Save it as one of these."
        )
    return ImageDecoder(file, size)
