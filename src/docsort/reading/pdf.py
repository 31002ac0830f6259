"""PDF pages as grey images, with their text layer where they are not scans."""

import math
import os
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.damage import damage_named
from docsort.reading.decoding import ENOUGH_PIXELS, Decoded, Scale
from docsort.reading.pdf_scans import lone_scan, pixels_of
from docsort.reading.raster import Region

if TYPE_CHECKING:
    from pikepdf import Pdf

# Pages are rendered to a count of pixels, never to a dpi: a page box may state any size.
DRAWN_PIXELS = 3_800_000  # A4 at 200 dpi.
BARE = 0.004  # The share of ink under which a page may be taken for blank.
HUGE_POINTS = 1700  # A page with a side longer than A2's is cropped to what is on it.


class PdfDecoder:
    def __init__(self, file: BinaryIO, size: int) -> None:
        file.seek(-min(size, 1 << 20), os.SEEK_END)
        ends_properly = b"%%EOF" in file.read().rstrip(b"\0\t\n\r \x1a\xff")[-1024:]
        try:
            self._pdf = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise DocumentError("needs a password. Save an unlocked copy and try again.") from error
            raise DocumentError(limits.CUT_OFF) from error
        # PDFium repairs a cut-off file in silence, and would show its missing pages as blank.
        if not ends_properly and not raw.FPDF_DocumentHasValidCrossReferenceTable(self._pdf):
            self.close()
            raise DocumentError(limits.CUT_OFF)
        self._pdf.init_forms()
        self._file = file

    def __len__(self) -> int:
        return len(self._pdf)

    def decode(self, index: int) -> Decoded:
        try:
            if scan := lone_scan(page := self._pdf[index]):
                return self._scanned(scan, page, index)
            decoded = _render(page)
            drawn = not any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        except pdfium.PdfiumError as error:
            raise DocumentError(limits.CUT_OFF) from error
        if drawn and (decoded.pixels[::3, ::3] < 200).mean() < BARE:
            self._check_content(index)
        return decoded

    def _scanned(self, scan: pdfium.PdfImage, page: pdfium.PdfPage, index: int) -> Decoded:
        limits.check_pixels(*scan.get_px_size())
        pixels, (width, height) = pixels_of(scan, page, lambda: self._strict.pages[index]), page.get_size()
        dpi, scanned_dpi = (
            72 * math.sqrt(math.prod(size) / (width * height)) for size in (pixels.shape, scan.get_px_size())
        )
        return Decoded(pixels, scale=Scale(dpi, (width / 72 * 25.4, height / 72 * 25.4), scanned_dpi))

    def _check_content(self, index: int) -> None:
        """PDFium stops drawing at damage in silence, and the page would pass for blank."""
        import pikepdf

        with damage_named():
            page = self._strict.pages[index]
            self._strict.get_warnings()  # Those so far are not about this page's content.
            pikepdf.parse_content_stream(page)
        if self._strict.get_warnings():
            raise DocumentError(limits.CUT_OFF)

    @cached_property
    def _strict(self) -> "Pdf":
        import pikepdf

        self._file.seek(0)
        return pikepdf.open(self._file)

    def close(self) -> None:
        self._pdf.close()


def _render(page: pdfium.PdfPage) -> Decoded:
    width, height = page.get_size()
    if max(width, height) > HUGE_POINTS:
        _crop_to_content(page)
    area = math.prod(page.get_size())
    covered, pixels, scanned_dpi = 0.0, DRAWN_PIXELS, None
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        limits.check_pixels(*image.get_px_size())
        share = (right - left) * (top - bottom) / area
        covered += share
        if share > 0.02:
            pixels = max(pixels, min(math.prod(image.get_px_size()) / share, ENOUGH_PIXELS))
        if share > 0.9:
            scanned_dpi = 72 * math.sqrt(math.prod(image.get_px_size()) / (share * area))
    zoom = math.sqrt(pixels / area)
    scale = Scale(72 * zoom, (width / 72 * 25.4, height / 72 * 25.4), scanned_dpi)
    bitmap = page.render(zoom, grayscale=True)
    grey = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
    text = page.get_textpage()
    # A scan's text layer is another OCR's guess, which would not match what docsort reads in other scans.
    if covered > 0.5 or text.count_chars() == 0:
        return Decoded(grey, scale=scale)
    to_page = bitmap.get_posconv(page).to_page

    def text_in(line: Region) -> str:
        # PDFium returns every character that touches the box, so ask along the line's middle only.
        corners = replace(line, height=line.height / 5).corners()
        points = np.array([to_page(round(x), round(y)) for x, y in corners.tolist()])
        return " ".join(text.get_text_bounded(*points.min(axis=0), *points.max(axis=0)).split())

    return Decoded(grey, text_in, scale)


def _crop_to_content(page: pdfium.PdfPage) -> None:
    bounds = np.array([item.get_bounds() for item in page.get_objects(max_depth=1)]).reshape(-1, 4)
    box = np.array(page.get_bbox())
    low = np.maximum(bounds[:, :2].min(axis=0, initial=np.inf) - 20, box[:2])
    high = np.minimum(bounds[:, 2:].max(axis=0, initial=-np.inf) + 20, box[2:])
    if (low < high).all():
        page.set_cropbox(*low, *high)
