import math

import numpy as np
import pytest
from backs import Back

from docsort.demo import draw_scan
from docsort.features.pages import TRAILING_PAGES, PageFeatures, page_features
from docsort.ocr.engine import load
from docsort.reading.decoding import Decoded
from docsort.reading.page import Page


def test_only_an_endless_budget_pays_for_the_scraps_at_the_end():
    page = PageFeatures(1, np.zeros(1), [2, 9] * 5 + [2] * 6, np.ones((16, 4)), lambda indices: [])
    assert [page.affordable(budget) for budget in (3, 12, 1000, math.inf)] == [1, 3, 10, 16]


@pytest.fixture(scope="module")
def pictures():
    """A front, its show-through, a scribble, a white page, and print that reads only in a mirror."""
    front = np.asarray(draw_scan("form-en", 1)[0])
    other = np.asarray(draw_scan("hotel-bill", 1)[0])
    back, scribble = Back(0, 150).show_through(front, 0.3, 0.1), Back(3, 150).note(0.15, words=1)
    return {
        "F": front,
        "b": back.scan().raster.reduced(1)[0],
        "s": scribble.scan().raster.reduced(1)[0],
        "-": np.full_like(front, 255),
        "M": other[:, ::-1].copy(),
    }


def chosen_and_decoded(pictures, kinds):
    decoded = []

    def page(number, kind):
        def decode():
            decoded.append(number)
            return Decoded(pictures[kind])

        return Page(number, decode, load())

    pages = (page(number, kind) for number, kind in enumerate(kinds, 1))
    return [each.number for each in page_features(pages)], decoded


@pytest.mark.parametrize(
    ("kinds", "numbers"),
    [
        ("FbFbFb", [1, 3, 5]),
        ("FFFFb", [1, 2, 3, 4]),
        ("FFFs", [1, 2, 3]),
        ("FFMF", [1, 2, 3, 4]),  # The third page is compared with the fourth.
        ("FFFF--", [1, 2, 3, 4]),
        ("-F-", [2]),
    ],
)
def test_the_last_page_is_the_last_with_print(pictures, kinds, numbers):
    assert chosen_and_decoded(pictures, kinds)[0] == numbers


def test_a_long_file_is_decoded_only_at_its_ends(pictures):
    assert chosen_and_decoded(pictures, "F" * 500) == ([1, 2, 3, 500], [1, 2, 3, 500])
    chosen, decoded = chosen_and_decoded(pictures, "FFF" + "-" * 497)
    assert (chosen, len(decoded)) == ([1, 2, 3], 3 + TRAILING_PAGES)
