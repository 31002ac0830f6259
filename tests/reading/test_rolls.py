"""A long till roll is laid out like a short receipt."""

import cv2
import numpy as np
import pytest
from backs import Back, page_of

from docsort.demo import draw_scan
from docsort.features.look import likeness, look

MM = 200 / 25.4


def receipt():
    return np.asarray(draw_scan("receipt-grocer", 3)[0])


def heading(page):
    """The first two words. The logo beside them may be read as a scrap."""
    return [line for line in page.read(3) if len(line) > 3][:2]


def roll(metres):
    """The receipt with numbered items in its middle, and how many there are."""
    short = receipt()
    head, foot = np.split(short, [500 + short[500:560].mean(axis=1).argmax()])
    count = round((1000 * metres * MM - len(short)) / 36)
    items = np.full((36 * count, short.shape[1]), np.median(short), np.uint8)
    for row in range(count):
        cv2.putText(
            items, f"Item {row} of the day", (60, 36 * row + 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (30,), 2
        )
    return np.vstack([head, items, foot]), count


@pytest.mark.parametrize(("metres", "turns"), [(0.6, 0), (1, 1), (1, 2), (4, 0), (4.5, 3)])
def test_a_roll_has_each_line_once_and_starts_like_a_short_receipt(metres, turns):
    pixels, count = roll(metres)
    page, short = page_of(np.rot90(pixels, turns), 200), page_of(receipt())
    assert len(page.layout.lines) == pytest.approx(count + len(short.layout.lines), abs=6)
    assert heading(page) == heading(short) == ["Quillberry", "GROCERS"]
    assert any("Thank you for shopping" in line for line in page.read(90))


@pytest.mark.parametrize("repeats", [20, 150])
def test_a_roll_looks_like_a_short_receipt_of_its_shop(repeats):
    short = receipt()
    top, bottom = (row + short[row : row + 36].mean(axis=1).argmax() for row in (440, 640))
    pixels = np.vstack([short[:top], *[short[top:bottom]] * repeats, short[bottom:]])
    examples = [look(page_of(np.asarray(draw_scan("receipt-grocer", seed)[0])).layout) for seed in range(5)]
    assert likeness(look(page_of(pixels).layout)[None], np.array(examples)).max() > 0.6


def test_a_roll_that_leans_on_a_wide_page_is_straightened():
    pixels = np.pad(roll(1)[0], ((50, 50), (500, 500)), constant_values=245)
    turn = cv2.getRotationMatrix2D((pixels.shape[1] / 2, pixels.shape[0] / 2), 4, 1)
    page = page_of(cv2.warpAffine(pixels, turn, pixels.shape[::-1], borderValue=(245,)))
    assert page.layout.frame.width < 80 * MM
    assert heading(page) == ["Quillberry", "GROCERS"]


def test_one_long_line_of_text_is_no_roll():
    page = Back(0, 300).printed("Closed for stocktaking until Monday", 30, at=(10, 100)).scan()
    assert (page.layout.shortened, page.read(5)) == (None, ["Closed for stocktaking until Monday"])
