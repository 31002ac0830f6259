import os
from pathlib import Path

import numpy as np
import pytest
from backs import Back, page_of

from docsort.demo import draw_scan
from docsort.features.blanks import Back as Verdict
from docsort.features.blanks import as_back
from docsort.ocr.engine import load
from docsort.reading.document import open_document

WEAR = ("dust", "streaks", "folds", "edges", "holes", "staple")
SCANS = {
    "grey": {"noise": 6},
    "tinted jpeg": {"paper": 170, "quality": 40},
    "1-bit": {"noise": 10, "threshold": 0.72},
}
MARKS = {
    "pencil": lambda back: back.note(0.15),
    "one word in the margin": lambda back: back.note(0.3, words=1, at=(6, 30)),
    "small print in a corner": lambda back: back.printed("see over", 7, at=(190, 5)),
    "pale stamp": lambda back: back.stamp(0.2),
    "photo": Back.photo,
}


def is_blank(page, front):
    return as_back(page, front) is Verdict.BLANK


def nothing():
    return None


def never():
    raise AssertionError("The front was asked for.")


@pytest.fixture(scope="module")
def front():
    return np.asarray(draw_scan("form-en", 1)[0])


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize("wear", WEAR)
def test_wear_is_blank_with_no_look_at_the_front(wear, scan):
    back = getattr(Back(list(SCANS).index(scan), 150), wear)()
    assert is_blank(back.scan(**SCANS[scan]), never)


@pytest.mark.parametrize("mark", MARKS)
def test_a_small_or_faint_mark_is_not_blank(mark):
    assert is_blank(Back(3, 150).dust().holes().scan(quality=60), nothing)
    assert not is_blank(MARKS[mark](Back(3, 150).dust().holes()).scan(quality=60), nothing)


def test_print_is_not_blank_with_no_look_at_the_front(front):
    assert not is_blank(page_of(front), never)
    assert not is_blank(page_of(255 - (255 - front) // 8), never)


@pytest.mark.parametrize("paper", [0, 150])
def test_white_print_on_a_dark_page_is_not_blank(paper):
    ink = Back(0, 150).printed("HOTEL", 40, 1).ink
    assert not is_blank(page_of((paper + ink * (255 - paper)).astype(np.uint8)), nothing)


@pytest.mark.parametrize(
    ("depth", "blur", "scan", "pen"), [(0.3, 0.2, "grey", 0.2), (0.33, 0.1, "1-bit", 0.6)]
)
@pytest.mark.parametrize("turns", [0, 2])
def test_the_front_explains_its_show_through_but_not_a_note_on_it(front, depth, blur, scan, pen, turns):
    def before():
        return page_of(np.rot90(front, turns))

    back = Back(turns).show_through(front, depth, blur)
    page = back.scan(**SCANS[scan])
    assert (is_blank(page, before), is_blank(page, nothing)) == (True, False)
    assert not is_blank(back.note(pen, at=(30, 60)).scan(**SCANS[scan]), before)


def test_faint_and_blurred_show_through_needs_no_front(front):
    back = Back(0, 150).show_through(front, 0.25, 0.5)
    other = page_of(np.asarray(draw_scan("hotel-bill", 1)[0]), 200)
    assert [is_blank(back.scan(), before) for before in (nothing, lambda: other)] == [True, True]
    assert not is_blank(back.note(0.25, at=(30, 60)).scan(), nothing)


def test_a_page_is_no_show_through_of_its_twin():
    page = Back(0, 150).printed("O X O", 60, at=(77, 130)).scan()
    assert not is_blank(page, lambda: page)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000)])
def test_a_page_of_any_shape(shape):
    assert is_blank(page_of(np.full(shape, 255, np.uint8)), never)


@pytest.mark.skipif("DOCSORT_CORPUS" not in os.environ, reason="DOCSORT_CORPUS names no folder of real scans")
def test_no_real_document_starts_with_a_blank_page():
    engine = load()
    for path in sorted(Path(os.environ["DOCSORT_CORPUS"]).rglob("*.*"))[::5]:
        with path.open("rb") as file, open_document(file, engine) as document:
            assert not is_blank(document.page(1), nothing), path.name


def test_show_through_as_dark_as_its_front_is_still_a_back(front):
    back = Back(0, 150).show_through(front, 0.6, 0.1).scan(threshold=0.8)
    assert as_back(back, lambda: page_of(front)) is Verdict.MARKED
    assert as_back(page_of(np.asarray(draw_scan("form-en", 2)[0])), lambda: page_of(front)) is None
