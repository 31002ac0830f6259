"""A file as lazy pages. Its content says what it is, never its name."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from functools import partial
from typing import BinaryIO

from docsort.errors import DocumentError
from docsort.ocr.engine import Engine
from docsort.reading import limits
from docsort.reading.decoding import Decoder
from docsort.reading.images import ImageDecoder, is_image
from docsort.reading.page import Page
from docsort.reading.wrappers import refuse_wrapper


class Document:
    def __init__(self, decoder: Decoder, engine: Engine) -> None:
        limits.check_pages(len(decoder))
        self._decoder = decoder
        self._engine = engine

    def __len__(self) -> int:
        return len(self._decoder)

    def __iter__(self) -> Iterator[Page]:
        """Each page once. The document keeps none, so a long one takes no more memory than a short one."""
        return map(self.page, range(1, len(self) + 1))

    def page(self, number: int) -> Page:
        """Counted from 1. Keep it: a file of one image can be decoded only once."""
        return Page(number, partial(self._decoder.decode, number - 1), self._engine)

    def part(self, numbers: Sequence[int], *read: Page) -> Document:
        """Some pages as a document of their own. Those that are `read` already are not decoded again."""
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
def open_document(file: BinaryIO, engine: Engine) -> Iterator[Document]:
    with closing(_decoder(file)) as decoder:
        yield Document(decoder, engine)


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
