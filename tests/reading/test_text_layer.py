import io
import re

import pikepdf
import pypdf
import pytest
import resaving
from pikepdf import Dictionary, Name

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


def with_field(edit):
    """A page whose last line is a label, and a field in which "Parental leave" was typed."""
    with pikepdf.open(io.BytesIO(to_pdf([sheet([*LINES, "Kind of leave:"])]))) as pdf:
        page = pdf.pages[0]
        fonts = Dictionary(
            Font={"/F": Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)}
        )
        look = pdf.make_stream(
            b"BT /F 14 Tf 2 5 Td (Parental leave) Tj ET",
            Subtype=Name.Form,
            BBox=[0, 0, 200, 20],
            Resources=fonts,
        )
        bottom = float(page.MediaBox[3]) - 255
        field = pdf.make_indirect(
            Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="kind", V="Parental leave", F=4)
        )
        field.Rect, field.DA, field.AP = [158, bottom, 358, bottom + 20], "/F 14 Tf 0 g", Dictionary(N=look)
        page.Annots, pdf.Root.AcroForm = [field], Dictionary(Fields=[field], DR=fonts)
        edit(pdf.Root, field)
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def without(*keys):
    def edit(root, field):
        for key in keys:
            del next(each for each in (field, root, root.AcroForm) if key in each)[key]

    return edit


def with_stale_look(root, field):
    field.AP.N.write(b"")
    root.AcroForm.NeedAppearances = True


def as_choice(_, field):
    field.FT, field.Ff, field.Opt = Name.Ch, 1 << 17, ["Sick leave", "Parental leave"]
    del field.AP


def as_typed_note(root, field):
    field.Subtype, root.AcroForm.Fields = Name.FreeText, []


FIELDS = {
    "with an appearance": without(),
    "with no appearance": without("/AP"),
    "with no appearance or font": without("/AP", "/DA", "/DR"),
    "with a stale appearance": with_stale_look,
    "of a lost form": lambda root, _: delattr(root, "AcroForm"),
    "a choice": as_choice,
    "a typed note": as_typed_note,
}


@pytest.mark.filterwarnings("ignore:This document has")
@pytest.mark.parametrize("field", FIELDS)
def test_a_value_in_a_field_is_read(field):
    [lines], by_ocr = read(with_field(FIELDS[field]))
    assert lines[: len(LINES)] == LINES
    assert re.match("Kind of leave: ?Parental leave", " ".join(lines[len(LINES) :]))
    assert by_ocr <= 4


def test_an_empty_field_sends_no_line_to_ocr():
    assert read(with_field(without("/V", "/AP"))) == ([[*LINES, "Kind of leave:"]], 2)
