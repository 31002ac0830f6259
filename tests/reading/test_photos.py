"""A photo of a sheet on a table is laid out like a scan of it."""

import cv2
import numpy as np
import pytest
from backs import page_of
from photos import TABLES, photo
from rapidfuzz import fuzz

from docsort.demo import draw_scan
from docsort.features.look import likeness, look


def scan_of(kind):
    return np.asarray(draw_scan(kind, 3)[0])


def shows(page, words):
    return any(fuzz.partial_ratio(words, line) > 85 for line in page.read(200) if len(line) >= len(words))


@pytest.mark.parametrize("table", [name for name in TABLES if name != "marble"])
@pytest.mark.parametrize("kind", ["receipt-grocer", "form-en"])
def test_a_photo_has_the_shape_and_look_of_the_scan(kind, table):
    scan = scan_of(kind)
    flat, clean = page_of(photo([scan], table, seed=4), dpi=72), page_of(scan)
    assert flat.raster.whole.length == pytest.approx(clean.raster.whole.length, rel=0.05)
    assert likeness(look(flat.layout)[None], look(clean.layout)[None]) > 0.6
    assert flat.scale is None


@pytest.mark.parametrize("shift", [(0, 0.25), (0.2, 0), (0.15, 0.2)])
def test_a_sheet_that_the_picture_cuts_off_has_level_lines(shift):
    page = page_of(photo([scan_of("form-en")], "wood", seed=2, shift=shift))
    slants = [abs(np.sin(line.angle - page.layout.frame.angle)) for line in page.layout.lines]
    assert np.quantile(slants, 0.9) < np.sin(np.radians(2))
    assert np.median(page.raster.reduced(1)[0]) > 240


@pytest.mark.parametrize("table", ["dark", "wood", "light"])
def test_two_sheets_both_stay_in_view(table):
    page = page_of(photo([scan_of("receipt-grocer"), scan_of("receipt-hardware")], table, seed=3))
    assert (shows(page, "Orchard Row"), shows(page, "FOUNDRY YARD")) == (True, True)


@pytest.mark.parametrize("seed", range(4))
def test_a_table_as_light_as_the_paper_costs_no_text(seed):
    page = page_of(photo([scan_of("receipt-grocer")], "marble", seed))
    assert (shows(page, "Quillberry"), shows(page, "Fresh every day")) == (True, True)


def test_text_beside_the_sheet_is_not_cropped_away():
    picture = photo([scan_of("receipt-grocer")], "light", seed=3, fill=0.6)
    cv2.putText(picture, "Second notice", (500, 2250), cv2.FONT_HERSHEY_SIMPLEX, 3, (20,), 6)
    assert np.array_equal(page_of(picture).raster.reduced(1)[0], picture)


@pytest.mark.parametrize("lid", [0, 150, 255])
@pytest.mark.parametrize("kind", ["receipt-grocer", "form-en"])
def test_a_flatbed_scan_stays_as_it_is(kind, lid):
    scan = np.pad(scan_of(kind), 250, constant_values=lid)
    turn = cv2.getRotationMatrix2D((scan.shape[1] / 2, scan.shape[0] / 2), 4, 1)
    scan = cv2.warpAffine(scan, turn, scan.shape[::-1], borderValue=(lid,))
    page = page_of(scan, dpi=200)
    assert np.array_equal(page.raster.reduced(1)[0], scan)
    assert page.scale.dpi == 200
