"""Separator sheets: pages that bear an agreed barcode or QR code."""

import math
from collections.abc import Collection, Iterator
from itertools import chain

import cv2
import numpy as np

from docsort.features.barcodes import Code, read_codes, smoothed
from docsort.features.streaks import without_streaks
from docsort.ocr.runtime import Pixels
from docsort.reading.page import Page
from docsort.reading.raster import Raster, Region

PATCHT = "PATCHT"

USUAL = ("code39", "code128", "qr")  # What separator sheets are printed with. The rest cost 6 times as much.
OVERVIEW_PIXELS = 700_000  # At least. A4 at 85 dpi, where a sheet's large code still reads.
# A code is a patch of shade with no white line through it, which text has. Measured on a small copy.
SIDE = 600  # That copy's longer side: 2 pixels to the millimetre on A4.
SHADE = 0.22  # The share of ink. Codes have about a half, and a third when printed thin.
LEAST = 9  # The side of the smallest patch: 4.5 mm, which is more than a heading's letters.
QUIET_ZONE = 12  # The margin around a patch, which also joins the pieces of one code.
MOST_PATCHES = 4  # The largest ones. This and the next bound the time spent on a page of photos.
MOST_PIXELS = 400_000  # A larger patch is halved. It takes 10 by 3 cm at 300 dpi.
SMALL_PIXELS = 40_000  # A smaller one is doubled, for QR labels with two pixels to a module.
MEDIAN_SIZE = 5  # A median over so many pixels closes a white streak of two, which shows only within a bar.


def is_separator(page: Page, values: Collection[str]) -> bool:
    """Return whether the page bears a code with one of these values, even under a scanner's streak."""
    return bool(values) and any(code.value in values for code in _codes(page.raster))


def _codes(raster: Raster) -> Iterator[Code]:
    """Yield the codes on a small copy of the whole page, and then those in each patch that may be a code."""
    overview, _ = raster.reduced(math.sqrt(raster.width * raster.height / OVERVIEW_PIXELS))
    yield from read_codes(overview, raster.whole, USUAL)
    for area in _patches(raster):
        pixels, factor = raster.reduced(math.sqrt(area.width * area.height / MOST_PIXELS))
        (left, top), _, (right, bottom), _ = (area.corners() / factor).round().astype(int)
        rows, columns = slice(top, bottom), slice(left, right)
        crop = pixels[rows, columns]
        if crop.size < SMALL_PIXELS:
            crop = np.asarray(cv2.resize(crop, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), np.uint8)
        found = list(read_codes(crop, area))
        yield from found
        if not found:
            for mended in chain(_filtered(crop), without_streaks(pixels, rows, columns)):
                yield from read_codes(mended, area, USUAL)


def _filtered(crop: Pixels) -> Iterator[Pixels]:
    """Yield the crop with ragged bars smoothed, and then with white streaks closed."""
    yield smoothed(crop)
    yield np.asarray(cv2.medianBlur(crop, MEDIAN_SIZE), np.uint8)


def _patches(raster: Raster) -> Iterator[Region]:
    factor = max(raster.width / SIDE, raster.height / SIDE, 1)
    width, height = math.ceil(raster.width / factor), math.ceil(raster.height / factor)
    small = cv2.resize(raster.reduced(factor)[0], (width, height))
    paper = np.quantile(small[::8, ::8], 0.9)
    shade = (cv2.blur(small, (3, 3)) < (1 - SHADE) * paper).view(np.uint8)
    cores = cv2.erode(shade, np.ones((LEAST, LEAST), np.uint8), borderValue=(0,))
    grown = cv2.dilate(cores, np.ones((LEAST + 2 * QUIET_ZONE,) * 2, np.uint8))
    boxes = map(cv2.boundingRect, cv2.findContours(grown, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    scale = np.array([raster.width / width, raster.height / height])
    for box in sorted(boxes, key=lambda box: -box[2] * box[3])[:MOST_PATCHES]:
        yield Region.around(box[:2] * scale, np.add(box[:2], box[2:]) * scale, 0.0)
