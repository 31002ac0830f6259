import os
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from backs import Back, page_of

from docsort.demo import draw_scan
from docsort.errors import DocumentError
from docsort.features.blanks import Content, examine, printed_pages
from docsort.ocr.engine import load
from docsort.reading.document import open_document
from docsort.reading.page import Page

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
    return examine(page, front).content is Content.BLANK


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
    assert examine(back, lambda: page_of(front)) == (Content.MARKS, False)
    assert examine(back, nothing, lambda: page_of(front)) == (Content.MARKS, True)
    other = page_of(np.asarray(draw_scan("form-en", 2)[0]))
    assert examine(other, lambda: page_of(front)).content is Content.PRINT


def test_a_back_that_is_cropped_unlike_its_front_is_known_by_its_text(front):
    back = Back(0, size=(148, 210)).show_through(front, 0.4, 0.1).scan().raster.reduced(1)[0]
    assert examine(page_of(back[:900]), nothing, lambda: page_of(front)) == (Content.MARKS, True)


def test_a_ticket_with_a_dark_band_is_no_back_of_its_other_side():
    sides = [
        Back(0, size=(86, 54)).printed(text, 11, at=(8, 42)) for text in ("0419 5388", "Keep this ticket")
    ]
    for side in sides:
        side.ink[40:260] = 0.8
    figures, words = (side.scan() for side in sides)
    assert list(printed_pages([figures, words])) == [figures, words]


def test_a_backs_own_print_counts_below_what_shows_through(front):
    back = Back(0, 150).show_through(front, 0.3, 0.1).printed("Payable within thirty days", 10, at=(20, 280))
    assert examine(back.scan(), lambda: page_of(front)).content is Content.PRINT


@pytest.mark.parametrize("depth", [0.04, 0.1])
@pytest.mark.parametrize("text", ["TAX INV 7928F713 (KL) SDN BHD", "paid in cash"])
def test_faint_print_that_reads_is_print(text, depth):
    page = Back(0).printed(text, 14, depth, at=(30, 60)).scan(noise=1)
    assert examine(page, never, never).content is Content.PRINT


def test_a_page_that_plainly_reads_costs_no_more_reading_and_no_other_page(front):
    page = page_of(front)
    assert page.layout
    read = dict(page.readings)
    assert next(printed_pages(chain([page], iter(never, None)))) is page
    assert page.readings == read


def test_backs_on_both_sides_of_a_front_are_passed_over(front):
    backs = [Back(seed).show_through(front, 0.3, 0.1).scan() for seed in range(2)]
    pages = [backs[0], page_of(front), backs[1], Back(0).dust().scan()]
    assert list(printed_pages(pages)) == [pages[1]]


def test_a_file_with_only_a_scribble_is_not_blank():
    scribble = Back(3, 150).note(0.15, words=1).scan()
    assert [page.raster for page in printed_pages([Back(0).scan(), scribble])] == [scribble.raster]


def test_speckle_is_blank_and_a_note_on_it_is_not():
    speckle = np.random.default_rng(0).random((2339, 1654)) > 0.005
    pages = [back.scan(threshold=0.8).raster.reduced(1)[0] for back in (Back(0), Back(0).note(0.6, words=1))]
    assert [is_blank(page_of(pixels * speckle, 200), nothing) for pixels in pages] == [True, False]


def test_damage_to_the_next_page_is_reported_in_its_turn(front):
    attempts = []

    def decode():
        attempts.append(1)
        raise DocumentError("is damaged.")

    mirrored = page_of(front[:, ::-1])
    pages = printed_pages([mirrored, Page(2, decode, load())])
    assert next(pages) is mirrored
    with pytest.raises(DocumentError, match="is damaged"):
        next(pages)
    assert len(attempts) == 1
