"""Files that hold more than one document, or a cover sheet. They go through the real OCR."""

import pytest
from PIL import Image
from stacks import blank, joined, lease

import docsort
from docsort import Status
from docsort.demo import draw_scan, scan, to_pdf
from docsort.demo.families import cover_sheet


def cover(seed, style=200):
    return scan(to_pdf([cover_sheet(style, seed)]), seed)


def test_two_receipts_side_by_side_go_to_review(sorter):
    one, other = (draw_scan(kind, 90)[0] for kind in ("receipt-grocer", "receipt-hardware"))
    sheet = Image.new("L", (one.width + other.width + 60, max(one.height, other.height)), 245)
    sheet.paste(one, (0, 0))
    sheet.paste(other, (one.width + 60, 0))
    result = sorter.classify(sheet)
    assert result.status is Status.REVIEW
    assert "two documents" in result.reason


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("receipt-grocer", "receipt-hardware"),
        ("receipt-grocer", "receipt-grocer"),
        ("form-en", "form-de"),
        ("parking-ticket", "parking-ticket"),
        ("parking-ticket", "receipt-grocer"),
        ("form-en", "water-bill"),
    ],
)
def test_one_document_after_another_goes_to_review(sorter, first, second):
    result = sorter.classify(joined(draw_scan(first, 90), draw_scan(second, 91)))
    assert (result.status, result.best) == (Status.REVIEW, first)
    assert "page 2 seems to be a second document" in result.reason


def test_two_pictures_of_one_odd_size_are_not_taken_for_front_and_back(sorter):
    def framed(kind):
        [receipt], picture = draw_scan(kind, 90), Image.new("L", (900, 1600), 245)
        picture.paste(receipt, (100, 50))
        return [picture]

    result = sorter.classify(joined(framed("receipt-grocer"), framed("receipt-hardware")))
    assert (result.status, result.best) == (Status.REVIEW, "receipt-grocer")


def test_a_stranger_with_a_second_page_stays_unknown(sorter):
    result = sorter.classify(joined(draw_scan("water-bill", 90), draw_scan("water-bill", 91)))
    assert result.status is Status.UNKNOWN


def test_a_blank_back_and_a_types_own_later_pages_are_no_second_document(model):
    with docsort.Sorter(model) as sorter:
        sorter.learn("lease", [joined(lease(seed, 3)) for seed in range(5)])
        assert sorter.classify(joined(lease(9, 3))).type == "lease"
        assert sorter.classify(joined(draw_scan("form-en", 90), blank())).type == "form-en"
        assert sorter.classify(joined(lease(9, 1), draw_scan("form-de", 90))).status is Status.REVIEW


def test_a_cover_is_trusted_only_for_the_type_whose_examples_show_it(model):
    def covered(kind, seed):
        return joined(cover(seed), draw_scan(kind, seed))

    with docsort.Sorter(model) as sorter:
        first_seen = sorter.classify(covered("form-en", 90))
        assert (first_seen.status, first_seen.best) == (Status.REVIEW, "form-en")
        sorter.learn("form-en", [covered("form-en", seed) for seed in (80, 81)])
        results = sorter.classify_many([covered(kind, 90) for kind in ("form-en", "water-bill", "form-de")])
        assert [result.type for result in results] == ["form-en", None, None]
