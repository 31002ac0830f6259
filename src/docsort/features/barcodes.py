"""The barcodes and QR codes on a page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docsort.reading.raster import Raster

# By users' names, zxing-cpp's.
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
    formats: frozenset[str]
    label: str
    value: str
    centre: tuple[float, float]


def barcodes(raster: Raster) -> list[Code]:
    import zxingcpp

    codes = []
    for found in zxingcpp.read_barcodes(raster.reduced(1)[0], text_mode=zxingcpp.TextMode.Plain):
        one, other = found.position.top_left, found.position.bottom_right
        formats = frozenset({"any", found.format.name, found.symbology.name})
        codes.append(
            Code(formats, str(found.format), found.text, ((one.x + other.x) / 2, (one.y + other.y) / 2))
        )
    return codes
