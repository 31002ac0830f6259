import io
import pickle
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw
from PIL.ExifTags import IFD, Base

from docsort.demo import Sheet, scan, to_pdf
from docsort.demo.sheet import MONO, SANS, SERIF
from docsort.errors import DocumentError, RuleError
from docsort.ocr.engine import load
from docsort.reading.document import open_document
from docsort.rules.document import MAX_PAGES, DocumentMeasurer
from docsort.rules.file import read_rules
from docsort.rules.permission import allow_code, with_permission

PROSE = [
    "We thank you for your order of 12 March and",
    "enclose the goods that you have requested.",
    "Payment is due within thirty days of delivery.",
]


def letter(size=12, font=SANS, title="Delivery Note"):
    sheet = Sheet()
    sheet.text(60, 70, title, 20)
    sheet.lines(60, 120, PROSE, size, font)
    sheet.text(60, 780, "Account", size, font)
    sheet.text(380, 780, "DE4450010517", size, font)
    return sheet


def scanned(sheet):
    return scan(to_pdf([sheet]), 1)[0]


def saved(image, format="TIFF", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def with_code(image, format="QRCode", value="TICKET-42", at=(1200, 150)):
    code = zxingcpp.create_barcode(value, getattr(zxingcpp.BarcodeFormat, format))
    image.paste(Image.fromarray(np.array(code.to_image(scale=3))), at)
    return image


@pytest.fixture
def opened(tmp_path):
    """Gives, for a file's bytes, a function that measures a characteristic as a rule file would state it."""
    with ExitStack() as stack:

        def opened(data, engine=None):
            subject = DocumentMeasurer(stack.enter_context(open_document(io.BytesIO(data), engine or load())))

            def measure(entry):
                (tmp_path / "rules.toml").write_text(f"characteristics.x = {{ {entry} }}\ntypes.t.has = 'x'")
                allow_code(tmp_path)
                rules = with_permission(read_rules(tmp_path / "rules.toml").prepared(["x"]), ["x"])
                rules = pickle.loads(pickle.dumps(rules))
                return subject.measure("x", rules.characteristics["x"])

            measure.subject = subject
            return measure

        yield opened


@pytest.mark.parametrize("turn", [0, 90, 173])
def test_regions_are_of_the_upright_document_wherever_it_lies(opened, turn):
    page = Image.new("L", (2600, 3400), 245)
    page.paste(with_code(scanned(letter())), (900, 1000))
    measure = opened(saved(page.rotate(turn, Image.Resampling.BILINEAR, True, fillcolor=245)))
    assert measure("words = 'Delivery Note', region = 'top-left'") == (1, 'read "Delivery Note" on page 1')
    assert measure("words = 'Delivery Note', region = 'bottom'").value == 0
    assert measure(r"regex = 'DE\d{10}', region = 'bottom-right'").value == 1
    assert measure(r"regex = 'DE\d{10}', region = 'left'").value == 0
    assert measure("barcode = 'qr', region = 'top-right'").value == 1
    assert measure("barcode = 'qr', region = 'top-left'").value == 0


def test_text_is_joined_along_rows_and_down_columns(opened):
    sheet = letter(title="Certificate of")
    sheet.text(60, 95, "Origin", 20)
    sheet.text(400, 70, "Harbour Office", 20)
    measure = opened(saved(scanned(sheet)))
    assert measure("words = ['Bill of Lading', 'Certificate of Origin']").value == 1
    assert measure(r"regex = '^Account DE\d+$'").value == 1
    assert measure(r"regex = 'March and\nenclose'").value == 1


def test_reads_only_what_it_needs_and_nothing_twice(opened):
    crops = []
    engine = replace(load(), recognise=lambda given: crops.extend(given) or load().recognise(given))
    sheet = letter()
    sheet.lines(60, 200, PROSE * 3, 12)
    measure = opened(saved(scanned(sheet)), engine)
    measure("page_count = 1"), measure("page_size = 'A4'")
    assert not crops
    measure("words = 'Delivery Note'"), measure("words = 'Absent', region = 'bottom'")
    assert len(crops) <= 8
    measure("words = 'Absent'")
    [page] = measure.subject.pages()
    assert len(page.read(99)) == len(crops) == 15


def test_chooses_pages(opened):
    sheets = [Sheet(), letter(title="Opening"), letter(title="Middle"), letter(title="Closing"), Sheet()]
    measure = opened(to_pdf(sheets))
    assert measure("words = 'Opening'").note == 'read "Opening" on page 2'
    assert measure("words = 'Middle'").value == 0
    assert measure("words = 'Middle', page = 3").value == 1
    assert measure("words = 'Middle', page = 'any'").value == 1
    assert measure("words = 'Closing', page = 'last'").value == 1
    assert measure("words = 'Closing', page = 9") == (0, "only 5 pages")
    assert [measure(f"page_count = {count}").value for count in (5, 4, [2, 5], [6, 9])] == [1, 0, 1, 0]


def test_any_page_is_bounded_and_says_so(opened):
    measure = opened(to_pdf([Sheet()] * 499 + [letter()]))
    assert measure("words = 'Delivery', page = 'any'") == (0, f"not found on pages 1 to {MAX_PAGES} of 500")
    assert measure("words = 'Delivery', page = 'last'").value == 1


@pytest.mark.parametrize("font", [SANS, SERIF, MONO])
@pytest.mark.parametrize("size", [10, 12, 14])
def test_tells_font_sizes_apart(opened, font, size):
    for data in (to_pdf([letter(size, font)]), saved(scanned(letter(size, font)), dpi=(200, 200))):
        measure = opened(data)
        assert [each for each in (10, 12, 14) if measure(f"font_size = {each}").value >= 0.5] == [size]
        assert measure("font_size = [9, 15]").value == 1


def camera():
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif)[Base.FocalLength] = 4.2
    return exif


@pytest.mark.parametrize(
    ("size", "format", "options"),
    [
        ((4961, 7016), "JPEG", {"dpi": (600, 600)}),
        ((1687, 1146), "TIFF", {"dpi": (204, 98)}),
        ((2339, 1654), "PNG", {"dpi": (200, 200)}),
        ((794, 1123), "PNG", {"dpi": (96, 96)}),
        ((1654, 2339), "PDF", {"resolution": 200}),
    ],
)
def test_page_size_survives_decoding(opened, size, format, options):
    measure = opened(saved(Image.new("L", size, 255), format, **options))
    assert [measure(f"page_size = '{name}'").value for name in ("A4", "Letter", "A5")] == [1, 0, 0]
    assert measure("page_size = [297, 210]").value == 1


@pytest.mark.parametrize(
    ("format", "options"),
    [("PNG", {}), ("JPEG", {"dpi": (72, 72)}), ("JPEG", {"dpi": (350, 350), "exif": camera()}), ("PDF", {})],
)
def test_goes_by_shape_and_says_so_where_the_scale_is_unknown(opened, format, options):
    measure = opened(saved(scanned(letter()), format, **options))
    for value, note in (measure("page_size = 'A4'"), measure("font_size = 12")):
        assert 0.5 <= value < 1
        assert "no believable resolution" in note
    assert measure("page_size = 'Letter'").value == measure("font_size = 10").value == 0


def test_does_not_guess_the_font_size_of_an_odd_shape(opened):
    measure = opened(saved(scanned(letter()).crop((0, 0, 1000, 600)), "PNG"))
    assert measure("font_size = [1, 99]").value == 0


@pytest.mark.parametrize(
    ("name", "format", "value"),
    [
        ("qr", "QRCode", "TICKET-42"),
        ("code128", "Code128", "TICKET-42"),
        ("code39", "Code39", "T42"),
        ("ean13", "EAN13", "4006381333931"),
        ("upca", "UPCA", "036000291452"),
        ("datamatrix", "DataMatrix", "TICKET-42"),
    ],
)
def test_reads_a_barcode_that_is_alone_on_its_page(opened, name, format, value):
    measure = opened(saved(with_code(Image.new("L", (1654, 2339), 255), format, value)))
    assert measure("barcode = 'any'").value == 1
    assert measure(f"barcode = '{name}', pattern = '{value}$', region = 'top-right'").value == 1
    assert measure("barcode = 'any', region = 'bottom'").value == 0
    assert measure("barcode = 'any', pattern = 'OTHER'").value == 0
    assert measure("barcode = 'aztec'").value == 0


def test_finds_a_logo_in_its_region(opened, tmp_path):
    logo = Image.new("RGBA", (160, 160))
    pen = ImageDraw.Draw(logo)
    pen.ellipse((5, 5, 155, 155), outline="black", width=12)
    pen.polygon([(80, 30), (125, 115), (35, 100)], "black")
    logo.save(tmp_path / "logo.png")
    page = scanned(letter())
    assert opened(saved(page))("logo = 'logo.png'").value < 0.5
    page.paste(logo, (1300, 120), logo)
    measure = opened(saved(page))
    assert measure("logo = 'logo.png', region = 'top-right'").value > 0.8
    assert measure("logo = 'logo.png', region = 'bottom'").value < 0.5


@pytest.mark.parametrize("kind", ["regex =", "barcode = 'any', pattern ="])
def test_stops_a_runaway_pattern(opened, kind):
    measure = opened(saved(with_code(scanned(letter()), value=PROSE[0] * 2)))
    measure("words = 'Absent'")
    start = time.process_time()
    with pytest.raises(DocumentError, match='characteristic "x" run away'):
        measure(rf"{kind} '(?s)(.|..|...)+\1\1\1\1\1'")
    assert time.process_time() - start < 3


def test_calls_a_function_and_notices_when_it_changes(opened, tmp_path, capsys):
    measure = opened(to_pdf([letter(), letter()]))
    (tmp_path / "checks.py").write_text(
        "def check(page):\n"
        "    print('looking')\n"
        "    assert (page.number, page.page_count) == (2, 2) and page.image.width > page.image.height\n"
        "    return 'Account' in page.text and 'Delivery' not in page.text\n"
    )
    assert measure("python = 'checks.py:check', region = 'bottom', page = 2").value == 1
    assert capsys.readouterr().out == ""
    (tmp_path / "checks.py").write_text("def check(page): return 0.25")
    assert measure("python = 'checks.py:check'").value == 0.25
    assert measure("python = 'operator:truth'").value == 1


@pytest.mark.parametrize(
    ("source", "error", "expected"),
    [
        ("def check(page): return 1 / 0", DocumentError, '"x".* ZeroDivisionError'),
        ("def check(page): raise SystemExit", DocumentError, "SystemExit"),
        ("def check(page): pass", DocumentError, 'got None .*"x"'),
        ("def check(page): return 7", DocumentError, "from 0 to 1"),
        ("def checks(page): pass", RuleError, 'characteristics.x.python: .* Did you mean "checks"'),
        ("def check(page:", RuleError, "characteristics.x.python: .*SyntaxError"),
    ],
)
def test_names_a_function_that_fails(opened, tmp_path, source, error, expected):
    (tmp_path / "checks.py").write_text(source)
    with pytest.raises(error, match=expected):
        opened(to_pdf([Sheet()]))("python = 'checks.py:check'")
