"""The same document gives the same answer however it was saved."""

import numpy as np
import pytest
import resaving
from PIL import Image, ImageDraw, ImageOps

import docsort
from docsort import Status
from docsort.demo import UNTAUGHT, Sheet, draw_pdf, draw_scan, scan, to_pdf

KINDS = ("receipt-grocer", "parking-ticket", "form-fr", UNTAUGHT)


@pytest.fixture(scope="module")
def pages():
    return [draw_scan(kind, 7)[0] for kind in KINDS]


@pytest.mark.parametrize("form", resaving.FORMS)
def test_each_form_of_a_scan(sorter, pages, form):
    results = list(sorter.classify_many(map(resaving.FORMS[form], pages)))
    assert [result.type for result in results] == [*KINDS[:-1], None]
    assert results[-1].status is Status.UNKNOWN


def test_text_pdfs_and_scans_match_each_other(sorter, tmp_path):
    kinds = ["form-de", "form-en", "hotel-bill", "receipt-hardware"]
    assert [result.type for result in sorter.classify_many(draw_pdf(kind, 11) for kind in kinds)] == kinds
    with docsort.Sorter(tmp_path) as from_pdfs:
        for kind in kinds:
            from_pdfs.learn(kind, [draw_pdf(kind, seed) for seed in range(5)])
        scans = [draw_scan(kind, 11)[0] for kind in [*kinds, "form-fr"]]
        assert [result.type for result in from_pdfs.classify_many(scans)] == [*kinds, None]


def test_a_cover_sheet_is_looked_behind(sorter):
    cover = Sheet()
    for number, line in enumerate(["FAX MESSAGE", "To: the accounts office", "Pages that follow: one"]):
        cover.text(80, 120 + 40 * number, line, 18)
    result = sorter.classify(resaving.pdf(*scan(to_pdf([cover]), 0), draw_scan("form-en", 3)[0]))
    assert (result.status, result.best, result.pages) == (Status.REVIEW, "form-en", 2)


def test_blank_pages_are_blank(sorter):
    blanks = [Image.new("1", (1, 1)), Image.new("L", (900, 1200), 255), to_pdf([Sheet(), Sheet()])]
    blanks += [resaving.blank(seed=seed) for seed in range(4)]
    blanks.append(Image.fromarray(np.random.default_rng(0).random((2339, 1654)) > 0.005))
    assert {(result.status, result.best) for result in sorter.classify_many(blanks)} == {(Status.BLANK, None)}


def test_white_or_very_faint_print_is_read(sorter):
    note = Sheet()
    note.text(60, 400, "Closed for stocktaking", 48)
    white = ImageOps.invert(scan(to_pdf([note]), 0)[0].convert("L"))
    assert [line.text for line in sorter.explain(white).lines] == ["Closed for stocktaking"]
    faint = draw_scan("form-en", 1)[0].convert("L").point(lambda value: 235 + value // 20)
    assert sorter.classify(faint).best == "form-en"
    assert sorter.classify(ImageOps.mirror(faint)).status is Status.BLANK  # As it shows through on the back.


def test_a_few_words_or_a_drawing_are_not_blank(sorter):
    note, drawing = Sheet(), Image.new("L", (900, 1200), 255)
    note.text(250, 400, "paid in cash", 9)
    for step in range(12):
        ImageDraw.Draw(drawing).circle((450, 600), 30 + 30 * step, outline=0, width=4)
    pages = [*scan(to_pdf([note]), 0, faded=True), drawing]
    assert [result.status for result in sorter.classify_many(pages)] == [Status.UNKNOWN] * 2
