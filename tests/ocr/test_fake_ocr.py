"""The fake engine, on which other tests rely."""

import io

import fake_ocr
import pytest
from fake_ocr import page, pages
from PIL import Image

import docsort
from docsort.ocr import load
from docsort.reading.document import open_document


def texts(data):
    with open_document(io.BytesIO(data), load("fake")) as document:
        return [sorted(each.read(99)) for each in document]


def taught(folder, *kinds):
    sorter = docsort.Sorter(folder, ocr="fake", jobs=0)
    for kind in kinds:
        sorter.learn(kind, [page(kind, seed) for seed in range(5)])
    return sorter


def answers(sorter, kind):
    return {(each.status, each.type) for each in sorter.classify_many(page(kind, n) for n in range(10, 15))}


@pytest.mark.parametrize("turn", [0, 90, 180])
@pytest.mark.parametrize(
    "arguments", [("invoice", 1), ("Überweisung 請求書", 2, "Paid", "long " * 20 + "line")]
)
def test_every_line_is_read_from_the_pixels(arguments, turn):
    Image.open(io.BytesIO(page(*arguments))).rotate(turn, expand=True).save(file := io.BytesIO(), "PNG")
    assert texts(file.getvalue()) == [sorted(fake_ocr.lines(*arguments))]


def test_pages_are_repeatable_and_can_be_joined_and_counted():
    assert page("a", 1) == page("a", 1) != page("a", 2)
    before = fake_ocr.lines_recognised()
    expected = [sorted(fake_ocr.lines(kind, 1)) for kind in "ab"]
    assert texts(pages(page("a", 1), page("b", 1))) == expected
    assert fake_ocr.lines_recognised() - before == sum(map(len, expected))


@pytest.mark.parametrize("kinds", [("invoice", "receipt", "letter"), "abc", ("type 1", "type 2", "type 3")])
def test_taught_kinds_are_accepted_and_others_are_not(tmp_path, kinds):
    *known, late = kinds
    sorter = taught(tmp_path, *known)
    for kind in known:
        assert answers(sorter, kind) == {("accepted", kind)}
    assert answers(sorter, late) <= {("unknown", None), ("review", None)}
    for seed in range(3):
        sorter.learn(late, page(late, seed))
        assert answers(sorter, late) == {("accepted", late)}


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_extra_lines_are_read(tmp_path, count):
    extra = ["Paid in full", "Page 1 of 2", "Customer number 12345", "Reminder"][:count]
    found = taught(tmp_path, "invoice", "receipt").explain(page("invoice", 9, *extra))
    assert {line.text for line in found.lines} >= {"invoice", *extra}
