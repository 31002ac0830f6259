import io

import pypdf
import pytest
import resaving

from docsort.demo import Sheet, scan, to_pdf
from docsort.ocr import engine
from docsort.reading.document import open_document

LINES = [
    f"{word} for the third quarter" for word in ("Statement", "Balance", "Interest", "Charges", "Credits")
]


def sheet(lines=LINES):
    page = Sheet()
    for number, line in enumerate(lines):
        page.text(70, 100 + 30 * number, line, 14)
    return page


def read(data):
    """Each page's text, and how many lines in all went to OCR."""
    real, crops = engine.load(), []

    def counting(batch):
        crops.extend(batch)
        return real.recognise(batch)

    with open_document(io.BytesIO(data), engine.Engine(real.detect, counting)) as document:
        return [page.read(99) for page in document], len(crops)


def with_map(pairs):
    """The same page, with a font that states other text than it shows."""
    table = " ".join(
        f"<{ord(shown):02x}> <{stated.encode('utf-16-be').hex()}>" for shown, stated in pairs.items()
    )

    def edit(writer):
        stream = pypdf.generic.DecodedStreamObject()
        stream.set_data(f"begincmap {len(pairs)} beginbfchar {table} endbfchar endcmap".encode())
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            font.get_object()[pypdf.generic.NameObject("/ToUnicode")] = writer._add_object(stream)

    return resaving.edited_pdf(to_pdf([sheet()]), edit)


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_sound_layer_is_used(turn):
    data = resaving.edited_pdf(with_map({"C": "K"}), lambda writer: writer.pages[0].rotate(turn))
    assert read(data)[0] == [[line.replace("C", "K") for line in LINES]]


def test_only_the_lines_that_check_a_sound_layer_go_to_ocr():
    assert read(to_pdf([sheet()])) == ([LINES], 2)


@pytest.mark.parametrize(
    "state", [lambda letter: chr(ord(letter) + 3), lambda letter: f"{letter} ", lambda _: "\ue001"]
)
def test_a_garbled_or_letter_spaced_layer_is_not(state):
    assert read(with_map({letter: state(letter) for letter in set("".join(LINES)) - {" "}}))[0] == [LINES]


def test_each_page_is_judged_by_itself():
    scanned = resaving.pdf(*scan(to_pdf([sheet()]), 0))
    data = resaving.edited_pdf(with_map({"C": "K"}), lambda writer: writer.append(io.BytesIO(scanned)))
    (first, second), _ = read(data)
    assert (first[-1], second[-1]) == ("Kredits for the third quarter", LINES[-1])


def test_a_line_wider_than_the_recogniser_is_read_whole():
    line = "Payment is due within thirty days of the date shown above and late payment bears interest"
    page = Sheet()
    for number in range(12):
        page.text(30, 100 + 50 * number, line, 11)
    [lines], _ = read(resaving.png(*scan(to_pdf([page]), 1)))
    assert max(lines, key=len) == line
