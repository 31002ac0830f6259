"""The barcodes and QR codes on a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from docsort.ocr.runtime import Pixels
    from docsort.reading.raster import Points, Raster, Region

SMOOTHING = 0.8  # Pixels. On receipts it reads more codes than enlarging or another threshold does.

# From the names in a rule file to zxing-cpp's.
FORMATS = {
    "any": "any",
    "qr": "QRCode",
    "code128": "Code128",
    "code39": "Code39",
    "code93": "Code93",
    "ean13": "EAN13",
    "ean8": "EAN8",
    "itf": "ITF",
    "datamatrix": "DataMatrix",
    "pdf417": "PDF417",
    "aztec": "Aztec",
    "codabar": "Codabar",
    "databar": "DataBar",
    "upca": "UPCA",
    "upce": "UPCE",
    "qrcode": "QRCode",
}


@dataclass(frozen=True)
class Code:
    """A barcode or QR code that was read, with its centre on the page."""

    formats: frozenset[str]  # Its own, its family's and "any".
    label: str
    value: str
    centre: Points


def barcodes(raster: Raster, area: Region) -> list[Code]:
    """Return the codes read on the whole page as it is, and in an area once straightened and smoothed.

    Smoothing mends ragged thermal print. A code that reads both ways is listed twice.
    """
    size = max(1, round(area.width)), max(1, round(area.height))
    smooth = smoothed(raster.cut(area, *size))
    return [*read_codes(raster.reduced(1)[0], raster.whole), *read_codes(smooth, area)]


def smoothed(pixels: Pixels) -> Pixels:
    """Return a picture blurred just enough to mend ragged bars."""
    import cv2

    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), SMOOTHING), np.uint8)


def read_codes(pixels: Pixels, area: Region, only: Sequence[str] = ()) -> Iterator[Code]:
    """Yield the codes in a picture of an area of the page.

    To save time, `only` limits the search to these of the `FORMATS`, and to dark on light.
    """
    import zxingcpp

    wanted: Any = tuple(zxingcpp.BarcodeFormat[FORMATS[name]] for name in only) or None
    for found in zxingcpp.read_barcodes(
        pixels, wanted, try_invert=not only, text_mode=zxingcpp.TextMode.Plain
    ):
        one, other = found.position.top_left, found.position.bottom_right
        centre = np.array([one.x + other.x, one.y + other.y]) / 2 / pixels.shape[::-1]
        formats = {"any", found.format.name, found.symbology.name}
        if found.format.name == "EAN13" and found.text.startswith("0"):  # The two have the same bars.
            formats.add("UPCA")
        yield Code(frozenset(formats), str(found.format), found.text, area.to_page(centre))
