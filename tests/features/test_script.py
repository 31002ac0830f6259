"""Print in a script that the engine lacks is told from print that is merely poor."""

import cv2
import numpy as np
import pytest
from backs import page_of
from PIL import Image, ImageDraw, ImageFont

from docsort.demo import draw_scan
from docsort.features.blanks import printed_pages
from docsort.features.script import LINES, is_unread_script
from docsort.ocr.engine import LineText

WORDS = {
    "Russian": "Счёт за электроэнергию просим оплатить до конца месяца через любое отделение банка",
    "Greek": "Λογαριασμός ρεύματος παρακαλούμε πληρώστε μέχρι τέλος μήνα στην τράπεζα της περιοχής",
    "Hebrew": "חשבון חשמל נא לשלם עד סוף החודש בכל סניף של הבנק",
    "Arabic": "فاتورة الكهرباء يرجى الدفع قبل نهاية الشهر في أي فرع للبنك",
    "Polish": "Rachunek za prąd prosimy zapłacić do końca miesiąca w dowolnym oddziale banku",
}


def picture(language):
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 30)
    except OSError:
        pytest.skip("The DejaVu fonts are not installed.")
    words, image = WORDS[language].split() * 2, Image.new("L", (1200, 1600), 245)
    rows = ["www.example.com", "12.03.2024", *(" ".join(words[start : start + 4]) for start in range(10))]
    ImageDraw.Draw(image).multiline_text((100, 100), "\n".join(rows), 20, font, spacing=36)
    return image


def drawn(language):
    return page_of(np.asarray(picture(language)))


def is_unread(page):
    lines = page.layout.lines[:LINES]
    return is_unread_script(page.readings_of(lines), [line.length for line in lines])


@pytest.mark.parametrize("language", WORDS)
def test_only_a_script_that_the_engine_lacks_is_unread_and_none_is_blank(language):
    page = drawn(language)
    assert is_unread(page) == (language != "Polish")
    assert list(printed_pages([page])) == [page]


@pytest.mark.parametrize("kind", ["parking-ticket", "receipt-grocer", "form-de"])
def test_a_poor_latin_scan_is_not_blamed_on_its_script(kind):
    coarse = cv2.resize(
        np.asarray(draw_scan(kind, 1)[0]), None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA
    )
    assert not is_unread(page_of(coarse))


def test_the_reason_names_the_script_and_the_remedy(sorter):
    result = sorter.classify(picture("Russian"))
    assert result.type is None
    assert "cannot read" in result.reason
    assert "--ocr tesseract:" in result.reason
    assert "cannot read" not in sorter.classify(picture("Polish")).reason


def test_greek_from_an_engine_that_knows_it_is_read():
    assert not is_unread_script([LineText(WORDS["Greek"][:30], 0.92)] * 6, [14] * 6)


def test_too_few_lines_show_no_script():
    assert [is_unread_script([LineText("", 0)] * count, [10] * count) for count in (0, 2, 3)] == [
        False,
        False,
        True,
    ]
