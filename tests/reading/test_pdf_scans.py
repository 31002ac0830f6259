"""A scan taken out of a PDF shows what a viewer would."""

import io

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
import resaving
from PIL import Image

from docsort.demo import draw_pdf
from docsort.reading.pdf import PdfDecoder

WIDTH, HEIGHT = 300, 420


def scan():
    pixels = np.full((HEIGHT, WIDTH), 230, np.uint8)
    pixels[20:150, 20:120], pixels[300:330, 100:290] = 0, 120
    return Image.fromarray(pixels)


def drawing(before=b"", after=b""):
    def edit(pdf, page, _):
        page.Contents = pdf.make_stream(b"q " + before + page.Contents.read_bytes() + b" Q " + after)

    return edit


def masked(pdf, page, image):
    half = {"Width": 2, "Height": 1, "BitsPerComponent": 8, "ColorSpace": pikepdf.Name.DeviceGray}
    image.SMask = pdf.make_stream(b"\0\xff", Subtype=pikepdf.Name.Image, **half)


def stamped(pdf, page, _):
    square = {"Subtype": pikepdf.Name.Square, "Rect": [150, 300, 280, 400], "IC": [0, 0, 0], "F": 4}
    page.Annots = [pdf.make_indirect(pikepdf.Dictionary(**square))]


def in_forms(*zooms, box=1):
    """Moves what the page draws into form XObjects, each of which is drawn at a size that undoes its own."""

    def edit(pdf, page, _):
        for zoom in zooms:
            form = pdf.make_stream(
                b"%f 0 0 %f 0 0 cm " % (zoom / 2, zoom / 2) + page.Contents.read_bytes(),
                Subtype=pikepdf.Name.Form,
                BBox=[0, 0, WIDTH * zoom / 2, HEIGHT * zoom / 2 * box],
                Matrix=[2, 0, 0, 2, 7, 0],
                Resources=page.Resources,
            )
            page.Resources = pikepdf.Dictionary(XObject={"/Form": form})
            page.Contents = pdf.make_stream(b"%f 0 0 %f %f 0 cm /Form Do" % (1 / zoom, 1 / zoom, -7 / zoom))

    return edit


# Each edit, and whether the page then comes at the size of its image.
EDITS = {
    "none": (lambda *_: None, True),
    **{
        f"turned {turn}": (lambda _, page, __, turn=turn: setattr(page, "Rotate", turn), True)
        for turn in (90, 270)
    },
    "inverted": (lambda _, __, image: setattr(image, "Decode", [1, 0] * 3), True),
    "masked": (masked, True),
    "clipped": (drawing(b"0 0 300 200 re W n "), True),
    "an OCR's text": (drawing(after=b"BT 3 Tr /F 12 Tf 20 20 Td (total) Tj ET"), True),
    "in a small form": (in_forms(0.1), True),
    "in two forms": (in_forms(4, 0.5), True),
    "clipped by its form": (in_forms(0.1, box=0.5), True),
    "mirrored": (drawing(b"-1 0 0 1 300 0 cm "), False),
    "blacked out": (drawing(after=b"150 300 130 100 re f"), False),
    "stamped": (stamped, False),
    "cropped": (lambda _, page, __: setattr(page, "CropBox", [0, 200, 300, 420]), False),
}


@pytest.mark.parametrize("mode", ["RGB", "1"])
@pytest.mark.parametrize("name", EDITS)
def test_it_matches_the_rendered_page(mode, name):
    edit, taken = EDITS[name]
    with pikepdf.open(io.BytesIO(resaving.pdf(scan().convert(mode), resolution=72))) as pdf:
        edit(pdf, pdf.pages[0], *pdf.pages[0].get_images().values())
        pdf.save(file := io.BytesIO())
    shown = pdfium.PdfDocument(file.getvalue())[0].render(grayscale=True).to_pil()
    decoded = PdfDecoder(file, len(file.getvalue())).decode(0)
    assert (decoded.pixels.shape == shown.size[::-1]) == taken
    assert decoded.scale.size_mm == pytest.approx(np.multiply(shown.size, 25.4 / 72))
    ours, theirs = (
        each.resize((30, 42), Image.Resampling.BOX) for each in (Image.fromarray(decoded.pixels), shown)
    )
    assert np.abs(np.subtract(ours, theirs, dtype=int)).mean() < 3


def decoded_after(data, *edits):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        for edit in edits:
            edit(pdf, pdf.pages[0], None)
        pdf.save(file := io.BytesIO(), object_stream_mode=pikepdf.ObjectStreamMode.generate)
    return PdfDecoder(file, len(file.getvalue())).decode(0)


PAGE_NUMBER = drawing(after=b"BT /F 12 Tf 20 20 Td (Page 1) Tj ET")


@pytest.mark.parametrize("zoom", [0.1, 4])
def test_a_scan_in_a_scaled_form_is_a_scan_beside_other_print(zoom):
    decoded = decoded_after(resaving.pdf(scan(), resolution=72), in_forms(zoom), PAGE_NUMBER)
    assert (decoded.scale.scanned_dpi, decoded.text_in) == (pytest.approx(72), None)


@pytest.mark.parametrize(("stated", "unit"), [(2.5, 2.5), (0.5, 0.5), (0, 1), ("wide", 1)])
@pytest.mark.parametrize("kind", ["scan", "numbered scan", "text"])
def test_the_user_unit_scales_the_page(kind, stated, unit):
    data = draw_pdf("form-en", 0) if kind == "text" else resaving.pdf(scan(), resolution=72)
    edits = [PAGE_NUMBER] if kind == "numbered scan" else []
    plain = decoded_after(data, *edits).scale
    scaled = decoded_after(data, *edits, lambda _, page, __: setattr(page.obj, "UserUnit", stated)).scale
    assert scaled.size_mm == pytest.approx(np.multiply(plain.size_mm, unit))
    assert scaled.dpi == pytest.approx(plain.dpi / unit)
    assert scaled.scanned_dpi == (None if kind == "text" else pytest.approx(72 / unit))
