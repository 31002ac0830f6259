"""Separator sheets: pages that bear an agreed barcode or QR code."""

from collections.abc import Collection

from docsort.features.barcodes import read_codes
from docsort.reading.page import Page

PATCHT = "PATCHT"


def is_separator(page: Page, values: Collection[str]) -> bool:
    return any(code.value in values for code in read_codes(page.raster.reduced(1)[0], page.raster.whole))
