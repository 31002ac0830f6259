"""A page whose picture is damaged is refused, and one that is blank or only oddly stored is not."""

import base64
import io
import re
import zlib
from functools import cache

import coding
import numpy as np
import pikepdf
import pytest
import resaving
from pikepdf import Name
from PIL import Image

from docsort import Status
from docsort.demo import Sheet, draw_scan, to_pdf
from docsort.errors import DocumentError
from docsort.reading.document import open_document
from docsort.reading.images import LONG_TIFF
from docsort.reading.soundness import jpeg
from docsort.reading.soundness.screening import looks_unfinished

PAGE = draw_scan("form-en", 0)[0].convert("L").reduce(2)
WHITE = Image.new("L", PAGE.size, 255)


def few_words():
    page = WHITE.copy()
    page.paste(PAGE.crop((0, 0, PAGE.width, 110)))
    return page


def pixels(data, number=1):
    with open_document(io.BytesIO(data), None) as document:
        return document.page(number).raster.reduced(1)[0]


@cache
def coded(codec):
    return coding.CODECS[codec](PAGE)


def zeroed(data, start, end):
    return data[:start] + bytes(len(data[start:end])) + data[end:]


HARMS = {
    "zeroed from early on": lambda data: zeroed(data, len(data) // 20, len(data)),
    "zeroed but for its ends": lambda data: zeroed(data, len(data) // 20, len(data) - 16),
    "cut early": lambda data: data[: len(data) // 20],
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("codec", coding.CODECS)
def test_a_damaged_picture_is_refused(codec, harm):
    data, wrap = coded(codec)
    with pytest.raises(DocumentError, match="damaged"):
        pixels(wrap(HARMS[harm](data)))


@pytest.mark.parametrize("format", ["BMP", "TIFF"])
def test_an_uncompressed_picture_is_refused_when_most_of_it_is_zeroed(format):
    data = resaving.save(PAGE, format)
    with pytest.raises(DocumentError, match="damaged picture"):
        pixels(zeroed(data, len(data) // 20, len(data)))
    for grey in 0, 255:
        assert pixels(resaving.save(Image.new("L", PAGE.size, grey), format)).mean() == grey


@pytest.mark.parametrize("codec", ["JPEG PDF", "Flate PDF", "JPX PDF", "JBIG2 PDF"])
def test_one_zeroed_byte_is_an_error_and_not_blank(sorter, codec):
    data, wrap = coded(codec)
    place = {"JPX PDF": 4, "JBIG2 PDF": 34}.get(codec, 1)
    result = sorter.classify(wrap(zeroed(data, place, place + 1)))
    assert (result.status, "damaged picture on page 1" in result.reason) == (Status.ERROR, True)


BARE = {
    "white": lambda: WHITE,
    "black": lambda: Image.new("L", PAGE.size, 0),
    "mid-grey": lambda: Image.new("L", PAGE.size, 128),
    "scanned": lambda: resaving.blank(PAGE.size),
    "a few words": few_words,
}


@pytest.mark.parametrize("kind", BARE)
@pytest.mark.parametrize("codec", coding.CODECS)
def test_a_sound_page_with_little_on_it_is_decoded(codec, kind):
    page = BARE[kind]()
    data, wrap = coding.CODECS[codec](page)
    decoded = pixels(wrap(data))
    assert looks_unfinished(decoded)
    expected = (np.mean(page), np.mean(coding.one_bit(page).convert("L")))
    assert np.abs(np.subtract(expected, decoded.mean())).min() < 3


def jpeg_pdf(page, change=bytes, **options):
    return coding.pdf_of(change(resaving.save(page, "JPEG", **options)), page.size, Filter=Name.DCTDecode)


def flate_pdf(page, change):
    return coding.pdf_of(change(page.tobytes()), page.size, Filter=Name.FlateDecode)


def changed(codec, page, change):
    data, wrap = coding.CODECS[codec](page)
    return wrap(change(data))


def fax(page, compression="group4", **options):
    return resaving.save(coding.one_bit(page), "TIFF", compression=compression, **options)


def padded_exif():
    exif = Image.Exif()
    exif[0xEA1C] = bytes(4000)
    return exif


ODD = {
    "JPEG with no end mark": lambda page: jpeg_pdf(page, lambda data: data[:-2]),
    "JPEG with stray bytes": lambda page: jpeg_pdf(page, lambda data: data[:-2] + b"stray" * 9 + data[-2:]),
    "JPEG padded inside": lambda page: jpeg_pdf(page, lambda data: data[:-2] + bytes(500) + data[-2:]),
    "JPEG padded after": lambda page: resaving.save(page, "JPEG") + bytes(90_000),
    "JPEG with its own tables": lambda page: resaving.save(page, "JPEG", optimize=True),
    "JPEG that restarts often": lambda page: resaving.save(page, "JPEG", restart_marker_blocks=1),
    "JPEG with a long profile": lambda page: resaving.save(page, "JPEG", icc_profile=bytes(200_000)),
    "CMYK JPEG": lambda page: resaving.save(page.convert("CMYK"), "JPEG"),
    "JPEG in ASCII85": lambda page: coding.pdf_of(
        base64.a85encode(resaving.save(page, "JPEG")) + b"~>",
        page.size,
        Filter=[Name.ASCII85Decode, Name.DCTDecode],
    ),
    "JPEG TIFF in strips": lambda page: resaving.save(page.convert("RGB"), "TIFF", compression="jpeg"),
    "Flate with no checksum": lambda page: flate_pdf(page, lambda data: zlib.compress(data)[:-4]),
    "Flate with bytes after": lambda page: flate_pdf(page, lambda data: zlib.compress(data) + b"\r\n"),
    "Flate that lacks a row": lambda page: flate_pdf(page, lambda data: zlib.compress(data[: -page.width])),
    "G4 with no end mark": lambda page: changed("G4 PDF", page, lambda data: data[:-3]),
    "G4 padded": lambda page: changed("G4 PDF", page, lambda data: data + bytes(4000)),
    "G4 as Pillow puts it in a PDF": lambda page: resaving.pdf(coding.one_bit(page)),
    "G4 in strips": lambda page: fax(page, strip_size=900),
    "G4 turned": lambda page: fax(page, tiffinfo={274: 6}),
    "G4 with its bits reversed": lambda page: fax(page, tiffinfo={266: 2}),
    "G3 in strips": lambda page: fax(page, "group3", strip_size=900, tiffinfo={292: 5}),
    "WebP of the best quality": lambda page: resaving.save(page, "WEBP", quality=100, method=2),
    "WebP with EXIF": lambda page: resaving.save(page, "WEBP", exif=padded_exif()),
    "AVIF with EXIF": lambda page: resaving.save(page, "AVIF", exif=padded_exif(), speed=10),
    "JPEG 2000 in tiles": lambda page: resaving.save(
        page, "JPEG2000", tile_size=(256, 256), quality_layers=[80, 40, 20]
    ),
}


@pytest.mark.parametrize("kind", ["white", "scanned", "a few words"])
@pytest.mark.parametrize("oddity", ODD)
def test_an_oddly_stored_page_is_decoded(oddity, kind):
    assert np.median(pixels(ODD[oddity](BARE[kind]()))) > 230


STRAYS = {
    "in the header": lambda data: data.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1),
    "before the scan": lambda data: data.replace(b"\xff\xda", b"stray\xff\xda", 1),
    "before the end mark": lambda data: data[:-2] + b"stray" * 9 + data[-2:],
    "zeros before the end mark": lambda data: data[:-2] + bytes(20) + data[-2:],
}


@pytest.mark.parametrize("kind", ["white", "a few words"])
@pytest.mark.parametrize("option", ["optimize", "progressive"])
@pytest.mark.parametrize("stray", STRAYS)
def test_stray_bytes_do_no_harm_to_a_jpeg_with_runs_of_zeros(stray, option, kind):
    data = resaving.save(BARE[kind](), "JPEG", **{option: True})
    assert bytes(64) in data
    assert np.array_equal(pixels(STRAYS[stray](data)), pixels(data))


@pytest.mark.parametrize("codec", ["JPEG", "optimised JPEG", "progressive JPEG"])
@pytest.mark.parametrize("stray", STRAYS)
def test_stray_bytes_hide_no_damage(stray, codec):
    with pytest.raises(DocumentError, match="damaged"):
        pixels(HARMS["zeroed but for its ends"](STRAYS[stray](coded(codec)[0])))


def height_last(data, stated=b"\xff\xff"):
    """Return the JPEG with its height in a DNL segment after the scan."""
    place = data.index(b"\xff\xc0") + 5
    return (
        data[:place] + stated + data[place + 2 : -2] + b"\xff\xdc\0\4" + data[place : place + 2] + data[-2:]
    )


@pytest.mark.parametrize("change", [height_last, lambda data: b"\n" + data])
def test_a_jpeg_that_only_pdfium_takes_is_judged_by_its_picture(change):
    for page in WHITE, few_words():
        assert pixels(jpeg_pdf(page, change)).mean() == pytest.approx(np.mean(page), abs=0.5)
    with pytest.raises(DocumentError, match="damaged"):
        pixels(jpeg_pdf(PAGE, lambda data: HARMS["cut early"](change(data))))


def test_a_jpeg_that_pdfium_leaves_out_is_not_blank():
    with pytest.raises(DocumentError, match="damaged"):
        pixels(jpeg_pdf(PAGE, lambda data: height_last(data, bytes(2))))


def test_a_large_jpeg_with_little_data_is_not_coded_again(monkeypatch):
    monkeypatch.delattr(jpeg, "_size_coded_again")
    assert not jpeg.is_damaged(resaving.save(few_words(), "JPEG"))


def edited(data, edit):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        edit(pdf, pdf.pages[0])
        pdf.save(file := io.BytesIO(), compress_streams=False)
    return file.getvalue()


def cut_flate(pdf, size=PAGE.size):
    keys = {"Width": size[0], "Height": size[1], "BitsPerComponent": 8, "ColorSpace": Name.DeviceGray}
    return pdf.make_stream(b"x\0lost", Subtype=Name.Image, Filter=Name.FlateDecode, **keys)


def in_form(pdf, page):
    resources = pikepdf.Dictionary(XObject={"/Scan": cut_flate(pdf)})
    keys = {"Subtype": Name.Form, "BBox": page.MediaBox, "Resources": resources}
    page.Resources.XObject.Form = pdf.make_stream(page.Contents.read_bytes(), **keys)
    page.Contents = pdf.make_stream(b"/Form Do")


def beside_a_footer(pdf, page):
    page.Resources.XObject.Scan = cut_flate(pdf)
    page.contents_add(b"BT /F 9 Tf 20 20 Td (Scanned with a phone) Tj ET", prepend=True)


def inline(data):
    def edit(pdf, page):
        start = b"200 0 0 300 0 0 cm BI /W 200 /H 300 /BPC 8 /CS /G /F [/AHx /Fl] ID "
        page.Contents = pdf.make_stream(start + data.hex().encode() + b"> EI")

    return edit


LOSSES = {
    "the picture is gone": lambda _, page: delattr(page.Resources.XObject, "Scan"),
    "its colours are unknown": lambda _, page: setattr(page.Resources.XObject.Scan, "ColorSpace", Name.Lost),
    "its mask is damaged": lambda pdf, page: setattr(page.Resources.XObject.Scan, "SMask", cut_flate(pdf)),
    "its content is zeroed": lambda _, page: page.Contents.write(bytes(40)),
    "in a form": in_form,
    "beside a footer": beside_a_footer,
    "inline": inline(b"x\0lost"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_damage_is_found_wherever_a_page_keeps_its_picture(loss):
    with pytest.raises(DocumentError, match="damaged"):
        pixels(edited(jpeg_pdf(WHITE), LOSSES[loss]))


@pytest.mark.parametrize(
    "edit",
    [
        lambda pdf, page: setattr(page.Resources.XObject, "Undrawn", cut_flate(pdf)),
        inline(zlib.compress(b"\xff" * 200 * 300)),
    ],
)
def test_a_blank_page_is_judged_by_what_it_draws(edit):
    assert pixels(edited(jpeg_pdf(WHITE), edit)).min() == 255


def misplace_table(data):
    return re.sub(rb"(?<=startxref\n)\d+", lambda place: b"%d" % (int(place[0]) + 7), data)


def lose_object(data, key):
    """Return the PDF with the object that a key refers to zeroed."""
    start = data.index(b"\n%s 0 obj" % re.search(key + rb" (\d+) 0 R", data)[1])
    return zeroed(data, start, data.index(b"endobj", start) + 6)


@pytest.mark.parametrize("table", [bytes, misplace_table])
def test_a_page_that_never_had_content_is_blank_and_one_that_lost_it_is_not(table):
    data = edited(jpeg_pdf(PAGE), lambda _, page: delattr(page.obj, "Contents"))
    assert pixels(table(data)).min() == 255
    with pytest.raises(DocumentError, match="damaged"):
        pixels(table(lose_object(jpeg_pdf(PAGE), b"/Contents")))


def test_a_name_that_stands_for_nothing_does_no_harm_to_a_whole_scan():
    data = jpeg_pdf(few_words())
    assert np.array_equal(pixels(edited(data, lambda _, page: page.contents_add(b" /Fm0 Do"))), pixels(data))


@pytest.mark.parametrize("table", [bytes, misplace_table])
def test_a_lost_layer_over_a_whole_scan_is_damage(table):
    def add_layer(pdf, page):
        page.Resources.XObject.Print = cut_flate(pdf)
        page.contents_add(b" /Print Do")

    with pytest.raises(DocumentError, match="damaged"):
        pixels(table(lose_object(edited(jpeg_pdf(WHITE), add_layer), b"/Print")))


def test_a_damaged_logo_leaves_a_short_letter_readable():
    def add_logo(pdf, page):
        page.Resources.XObject = {"/Logo": cut_flate(pdf, (50, 50))}
        page.contents_add(b"q 50 0 0 50 400 700 cm /Logo Do Q", prepend=True)

    letter = Sheet()
    for number in range(4):
        letter.text(70, 200 + 20 * number, "We have received your payment, with thanks.", 12)
    assert looks_unfinished(pixels(edited(to_pdf([letter]), add_logo)))


@pytest.mark.parametrize("count", [3, LONG_TIFF + 1])
@pytest.mark.parametrize("compression", ["group4", "tiff_lzw"])
def test_a_damaged_page_is_refused_each_time_and_its_neighbours_are_read(compression, count):
    page = coding.one_bit(PAGE)
    data = resaving.save(page, "TIFF", *[page] * (count - 1), compression=compression, strip_size=10**9)
    with Image.open(io.BytesIO(data)) as frames:
        frames.seek(1)
        [start], [length] = frames.tag_v2[273], frames.tag_v2[279]
    with open_document(io.BytesIO(zeroed(data, start + 40, start + length)), None) as document:
        for number in 1, 2, 2, 3:
            if number == 2:
                with pytest.raises(DocumentError, match="damaged"):
                    document.page(number).raster  # noqa: B018
            else:
                assert np.array_equal(document.page(number).raster.reduced(1)[0], page.convert("L"))


def test_a_page_of_print_is_not_examined():
    assert not looks_unfinished(np.asarray(PAGE))
