import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import zxingcpp
from backs import Back, page_of

from docsort.demo import draw_scan
from docsort.features.separators import PATCHT, is_separator
from docsort.reading.document import open_document


def sheet(value, format, module_mm, dpi=200, skew=0, under=None):
    """A code that lies off the middle of an A4 page."""
    back, module = Back(0, dpi), round(module_mm / 25.4 * dpi)
    if under is not None:
        back.ink[:] = 1 - cv2.resize(under, back.ink.shape[::-1]) / 255
    code = zxingcpp.create_barcode(value, zxingcpp.BarcodeFormat[format]).to_image(scale=module)
    ink = np.pad(1 - np.array(code) / 255, 2 * module)
    back.ink[dpi : dpi + ink.shape[0], dpi : dpi + ink.shape[1]] = ink
    turn = cv2.getRotationMatrix2D((4 * dpi, 6 * dpi), skew, 1)
    back.ink = cv2.warpAffine(back.ink, turn, back.ink.shape[::-1])
    return back


@pytest.mark.parametrize(("format", "module_mm"), [("Code39", 0.5), ("Code128", 0.5), ("QRCode", 3)])
@pytest.mark.parametrize(
    ("dpi", "skew", "turns", "threshold"),
    [(150, 4, 1, None), (200, -3, 2, 0.5), (300, 2, 3, 0.6), (400, 0, 0, None)],
)
def test_a_sheet_however_it_was_scanned(format, module_mm, dpi, skew, turns, threshold):
    scan = sheet(PATCHT, format, module_mm, dpi, skew).scan(noise=8, threshold=threshold)
    assert is_separator(page_of(np.rot90(scan.raster.reduced(1)[0], turns)), [PATCHT])


@pytest.mark.parametrize(
    ("format", "module_mm"), [("Code128", 0.25), ("QRCode", 0.35), ("DataMatrix", 0.7), ("Aztec", 0.7)]
)
def test_a_small_label_on_a_printed_page(format, module_mm):
    page = sheet(PATCHT, format, module_mm, 300, 2, np.asarray(draw_scan("form-en", 1)[0])).scan()
    assert is_separator(page, [PATCHT])


@pytest.mark.parametrize("value", ["ASN00123", "PATCHT2", "patcht", "TAG:invoice"])
def test_another_value_separates_only_when_it_is_named(value):
    page = sheet(value, "QRCode", 2, 150).scan()
    assert [is_separator(page, values) for values in ([PATCHT], [PATCHT, value], [])] == [False, True, False]


def test_pages_with_no_code():
    pages = [Back(0, 150).printed(PATCHT, 40).photo().scan(), page_of(np.zeros((1, 1), np.uint8))]
    pages += [page_of(np.zeros((3, 5000), np.uint8)), page_of(np.asarray(draw_scan("receipt-grocer", 1)[0]))]
    assert [is_separator(page, [PATCHT]) for page in pages] == [False] * 4


@pytest.mark.skipif(
    "DOCSORT_FORMATS" not in os.environ, reason="DOCSORT_FORMATS names no folder of real files"
)
@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("barcode-128-custom.pdf", [1]),
        ("barcode-39-custom.pdf", [1]),
        ("barcode-qr-custom.pdf", [1]),
        ("barcode-39-asn-123.pdf", []),
        ("barcode-fax-image.pdf", [2]),
        ("patch-code-t-double.pdf", [2, 3]),
        ("patch-code-t-middle-alpha.tiff", [2]),
        ("patch-code-t-middle-distorted.pdf", [2]),
        ("patch-code-t-middle-fuzzy.pdf", [2]),
        ("patch-code-t-middle-reverse.pdf", [2]),
        ("patch-code-t-middle-unreadable.pdf", []),
        ("patch-code-t-qr.pdf", [1]),
        ("split-by-tag-basic.pdf", []),
    ],
)
def test_the_sheets_of_paperless_ngx(name, numbers):
    path = Path(os.environ["DOCSORT_FORMATS"], "paperless-barcodes", name)
    with path.open("rb") as file, open_document(file, None) as pages:
        assert [page.number for page in pages if is_separator(page, [PATCHT, "CUSTOM BARCODE"])] == numbers


@pytest.mark.parametrize("format", ["Code39", "Code128"])
@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("module_mm", "width", "grey"), [(0.4, 2, 20), (0.5, 4, 90), (0.9, 2, 240)])
def test_a_streak_along_the_bars_hides_no_sheet(format, turns, module_mm, width, grey):
    clean = sheet(PATCHT, format, module_mm).scan().raster.reduced(1)[0]
    for left in range(300, 440, 17):
        streaked = clean.copy()
        streaked[:, left : left + width] = grey
        assert is_separator(page_of(np.rot90(streaked, turns)), [PATCHT]), left
