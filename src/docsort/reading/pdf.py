"""PDF pages as grey images, with their text layer where they are not scans."""

import logging
import math
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.decoding import ENOUGH_PIXELS, Decoded, Scale
from docsort.reading.pdf_ends import refuse_several, up_to_end
from docsort.reading.pdf_placeholders import refuse_placeholder
from docsort.reading.pdf_scans import bounds_on_page, lone_scan, pixels_of, share_under_pictures
from docsort.reading.pdf_text import has_fields, text_layer
from docsort.reading.soundness.screening import looks_unfinished

if TYPE_CHECKING:
    from pikepdf import Pdf

# Pages are rendered to a count of pixels, never to a dpi: a page box may state any size.
DRAWN_PIXELS = 3_800_000  # A4 at 200 dpi.
BARE = 0.004  # The share of ink under which a page may be taken for blank.
LOGOS = 0.1  # Pictures that cover less of a printed page are not its content.
HUGE_POINTS = 1700  # A page with a side longer than A2's is cropped to what is on it.

# It would advise another build of PDFium for each static XFA form, which this one draws well.
logging.getLogger("pypdfium2").setLevel(logging.ERROR)


class PdfDecoder:
    """Decodes the pages of a PDF.

    It refuses one that is locked, cut off, several in one, or only a placeholder.
    """

    def __init__(self, file: BinaryIO, size: int) -> None:
        ended = up_to_end(file, size)
        self.file = ended or file  # Without any junk after its end.
        try:
            self._pdf = pdfium.PdfDocument(self.file)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise DocumentError("needs a password. Save an unlocked copy and try again.") from error
            raise DocumentError(limits.CUT_OFF) from error
        try:
            # PDFium repairs a file in silence, and would show the missing pages of a cut-off one as blank.
            has_valid_table = bool(raw.FPDF_DocumentHasValidCrossReferenceTable(self._pdf))
            if ended is None and not has_valid_table:
                raise DocumentError(limits.CUT_OFF)
            refuse_several(self.file, has_valid_table)
            with limits.damage_named():
                refuse_placeholder(self._pdf, lambda: self._strict)
        except DocumentError:
            self.close()
            raise
        self._pdf.init_forms()

    def __len__(self) -> int:
        return len(self._pdf)

    def decode(self, index: int) -> Decoded:
        """Return a page in grey, from its one scan or else rendered.

        Raises `DocumentError` if it is damaged or has too large an image.
        """
        try:
            page, unit = self._page(index), self._unit(index)
            scan = lone_scan(page)
            decoded = self._scanned(scan, page, index, unit) if scan else _render(page, unit)
            suspect = looks_unfinished(decoded.pixels) and not _stands_without_pictures(page, decoded)
        except pdfium.PdfiumError as error:
            raise DocumentError(limits.CUT_OFF) from error
        if suspect:
            from docsort.reading.pdf_content import check_page

            with limits.damage_named():
                check_page(page, self._strict, index)
        return decoded

    def _page(self, index: int) -> pdfium.PdfPage:
        """Load a page. PDFium draws no field of a file that has lost its form, so those are flattened."""
        page = self._pdf[index]
        if page.formenv or not has_fields(page):
            return page
        page.set_mediabox(*page.get_bbox())  # Flattening overlooks a box that the page inherits.
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        return self._pdf[index]

    def _scanned(self, scan: pdfium.PdfImage, page: pdfium.PdfPage, index: int, unit: float) -> Decoded:
        limits.check_pixels(*scan.get_px_size())
        pixels = pixels_of(scan, page, lambda: self._strict.pages[index])
        width, height = (side * unit for side in page.get_size())
        dpi, scanned_dpi = (
            72 * math.sqrt(math.prod(size) / (width * height)) for size in (pixels.shape, scan.get_px_size())
        )
        return Decoded(pixels, scale=Scale(dpi, (width / 72 * 25.4, height / 72 * 25.4), scanned_dpi))

    def _unit(self, index: int) -> float:
        """Return the points in one unit of the page's box. PDFium ignores this, the page's UserUnit."""
        with suppress(Exception):  # PDFium opens files that pikepdf does not.
            unit = float(self._strict.pages[index].obj.get("/UserUnit", 1))
            if unit > 0:
                return unit
        return 1.0

    @cached_property
    def _strict(self) -> Pdf:
        import pikepdf

        self.file.seek(0)
        return pikepdf.open(self.file)

    def close(self) -> None:
        """Close the document in PDFium."""
        self._pdf.close()


def _stands_without_pictures(page: pdfium.PdfPage, decoded: Decoded) -> bool:
    """Say whether a page has enough print of its own, and its pictures are no more than logos."""
    inked = (decoded.pixels[::3, ::3] < 200).mean()
    return bool(share_under_pictures(page) < LOGOS and inked >= BARE)


def _render(page: pdfium.PdfPage, unit: float) -> Decoded:
    width, height = (side * unit for side in page.get_size())
    if max(width, height) > HUGE_POINTS:
        _crop_to_content(page)
    area = math.prod(page.get_size())
    covered, pixels, scanned_dpi = 0.0, float(DRAWN_PIXELS), None
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = bounds_on_page(image)
        limits.check_pixels(*image.get_px_size())
        share = (right - left) * (top - bottom) / area
        covered += share
        if share > 0.02:
            pixels = max(pixels, min(math.prod(image.get_px_size()) / share, ENOUGH_PIXELS))
        if share > 0.9:
            scanned_dpi = 72 / unit * math.sqrt(math.prod(image.get_px_size()) / (share * area))
    zoom = math.sqrt(pixels / area)
    scale = Scale(72 / unit * zoom, (width / 72 * 25.4, height / 72 * 25.4), scanned_dpi)
    bitmap = page.render(zoom, grayscale=True)
    grey = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
    # A scan's text layer is another OCR's guess, which would not match what docsort reads in other scans.
    return Decoded(grey, None if covered > 0.5 else text_layer(page, bitmap), scale)


def _crop_to_content(page: pdfium.PdfPage) -> None:
    bounds = np.array([item.get_bounds() for item in page.get_objects(max_depth=1)]).reshape(-1, 4)
    box = np.array(page.get_bbox())
    low = np.maximum(bounds[:, :2].min(axis=0, initial=np.inf) - 20, box[:2])
    high = np.minimum(bounds[:, 2:].max(axis=0, initial=-np.inf) + 20, box[2:])
    if (low < high).all():
        page.set_cropbox(*low, *high)
