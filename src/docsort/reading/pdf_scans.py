"""PDF pages that show one scanned image and nothing else. Rendering would scale it, which is slow."""

import io
import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from docsort.ocr.runtime import Pixels
from docsort.reading.decoding import ENOUGH_PIXELS
from docsort.reading.images import reduced_grey

if TYPE_CHECKING:
    from pikepdf import Page

SLACK = 0.01  # The share by which the image's edges and proportions may differ from the page's.
_PLAIN_COLOURS = {raw.FPDF_COLORSPACE_DEVICEGRAY, raw.FPDF_COLORSPACE_DEVICERGB, raw.FPDF_COLORSPACE_ICCBASED}
_RECOLOURING = {"/Decode", "/DecodeParms", "/Mask", "/SMask", "/OC"}  # PDFium does not tell of these.


def lone_scan(page: pdfium.PdfPage) -> pdfium.PdfImage | None:
    """Return the page's only image if it fills the page, upright and unstretched, or else None.

    The page may have nothing else but an OCR's invisible text.
    """
    drawn = (each for each in page.get_objects() if each.type != raw.FPDF_PAGEOBJ_FORM)
    shown = (each for each in drawn if not _is_invisible(each))
    image = next(shown, None)
    if not isinstance(image, pdfium.PdfImage) or next(shown, None) or raw.FPDFPage_GetAnnotCount(page):
        return None
    (width, height), (a, b, c, d, *_) = image.get_px_size(), _matrix_on_page(image).get()
    upright = min(a, d, width) > 0 and b == c == 0 and math.isclose(a * height, d * width, rel_tol=SLACK)
    gaps = np.abs(np.subtract(bounds_on_page(image), page.get_bbox()))
    fills = np.all(gaps <= SLACK * np.array([a, d, a, d]))
    return image if upright and fills else None


def bounds_on_page(image: pdfium.PdfImage) -> tuple[float, float, float, float]:
    """Return the image's left, bottom, right and top on the page."""
    left, bottom, right, top = _matrix_on_page(image).on_rect(0, 0, 1, 1)
    return left, bottom, right, top


def share_under_pictures(page: pdfium.PdfPage) -> float:
    """Return the area of a page's images over that of the page."""
    boxes = map(bounds_on_page, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(covered / math.prod(page.get_size()))


def _matrix_on_page(item: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """Return the matrix that places an object on the page. PDFium's own places it in its form XObject."""
    matrix = item.get_matrix()
    return matrix if item.container is None else matrix.multiply(_matrix_on_page(item.container))


def pixels_of(image: pdfium.PdfImage, page: pdfium.PdfPage, described: Callable[[], Page]) -> Pixels:
    """Return the grey pixels of a page's lone scan, much as the image would give as a file of its own."""
    if (grey := _from_jpeg(image, described)) is not None:
        return np.ascontiguousarray(np.rot90(grey, -page.get_rotation() // 90))
    stored = math.prod(image.get_px_size())
    factor = max(1, int(math.sqrt(stored / ENOUGH_PIXELS)))
    zoom = math.sqrt(stored / math.prod(page.get_size())) / factor
    bitmap = page.render(zoom, grayscale=True, no_smoothimage=factor == 1)
    return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)


def _is_invisible(item: pdfium.PdfObject) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _from_jpeg(image: pdfium.PdfImage, described: Callable[[], Page]) -> Pixels | None:
    """Return the grey pixels of a plain JPEG, or None for any other image.

    Pillow decodes the brightness alone, and at a reduced size.
    """
    clipped = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(image)) > 0
    if image.get_filters() != ["DCTDecode"] or clipped or raw.FPDFPageObj_HasTransparency(image):
        return None
    if image.container is not None:  # A form XObject may clip or fade it.
        return None
    with suppress(Exception):  # PDFium is more forgiving than the other two libraries.
        plain = [_RECOLOURING.isdisjoint(each.keys()) for each in described().get_images().values()]
        if plain and all(plain) and image.get_metadata().colorspace in _PLAIN_COLOURS:
            with Image.open(io.BytesIO(image.get_data()), formats=["JPEG"]) as jpeg:
                if jpeg.mode != "CMYK" and jpeg.size == image.get_px_size():
                    return np.asarray(reduced_grey(jpeg))
    return None
