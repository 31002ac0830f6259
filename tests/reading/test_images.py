"""However an image file stores a page, it decodes to the same page."""

import io
import struct

import numpy as np
import pytest
import resaving
import tifftools
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag

from docsort.reading.excerpts import open_pages, write_pages
from docsort.reading.images import LONG_TIFF, ImageDecoder

WIDTH, HEIGHT = 240, 320


def drawn():
    pixels = np.full((HEIGHT, WIDTH), 255, np.uint8)
    pixels[20:150, 20:120], pixels[260:290, 100:220] = 0, 120
    return Image.fromarray(pixels)


def decoder_of(data):
    return ImageDecoder(io.BytesIO(data), len(data))


def difference(decoded):
    assert decoded.pixels.shape == (HEIGHT, WIDTH)
    return np.abs(np.subtract(decoded.pixels, drawn(), dtype=int)).mean()


def with_general_brand(data):
    return data[:8] + b"mif1" + data[12:]


def sixteen_bits(page):
    return Image.fromarray(np.asarray(page).astype(np.uint16) * 257)


FORMS = {
    "AVIF in colour": lambda page: resaving.save(page.convert("RGB"), "AVIF"),
    "AVIF turned": lambda page: resaving.exif_turned(page, "AVIF"),
    "AVIF of the general brand": lambda page: with_general_brand(resaving.save(page, "AVIF")),
    "HEIC of the general brand": lambda page: with_general_brand(resaving.heic(page)),
    "JPEG 2000 in colour": lambda page: resaving.save(page.convert("RGBA"), "JPEG2000"),
    "JPEG 2000 of 16 bits": lambda page: resaving.save(sixteen_bits(page), "JPEG2000"),
    "JPEG 2000 codestream": lambda page: resaving.save(page, "JPEG2000", no_jp2=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_decodes_to_the_page(form):
    assert difference(decoder_of(FORMS[form](drawn())).decode(0)) < 2


def with_tags(data, frame, values):
    """The TIFF with these short values in one of its frames."""
    described = tifftools.read_tiff(io.BytesIO(data))
    for tag, value in values.items():
        described["ifds"][frame]["tags"][tag] = {"datatype": 3, "data": [value]}
    tifftools.write_tiff(described, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "black", "tags", "compression"),
    [
        ("<u2", 65535, {}, "raw"),
        ("<u2", 65535, {}, "tiff_lzw"),
        (">u2", 65535, {}, "raw"),
        ("<u2", 4095, {Tag.MaxSampleValue: 4095}, "raw"),
        ("<f4", 1, {}, "raw"),
        ("u1", 255, {}, "raw"),
    ],
)
def test_white_is_zero_is_not_read_as_a_negative(kind, black, tags, compression):
    negative = Image.fromarray((np.asarray(ImageOps.invert(drawn())) / 255 * black).astype(kind))
    data = resaving.save(negative, "TIFF", compression=compression)
    decoded = decoder_of(with_tags(data, 0, {Tag.PhotometricInterpretation: 0, **tags})).decode(0)
    assert difference(decoded) < 1


@pytest.mark.parametrize(
    ("tag", "value", "pages"), [(Tag.SubfileType, 2, 1), (Tag.SubfileType, 3, 2), (Tag.NewSubfileType, 1, 1)]
)
def test_a_thumbnail_is_no_page(tag, value, pages):
    decoder = decoder_of(with_tags(resaving.save(drawn().reduce(8), "TIFF", drawn()), 0, {tag: value}))
    assert len(decoder) == pages
    assert difference(decoder.decode(pages - 1)) == 0


# What a file stores for each Orientation, so that a viewer shows the page upright.
STORED = {
    3: Image.Transpose.ROTATE_180,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("frames", [2, LONG_TIFF + 1])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize("orientation", STORED)
def test_a_turned_fax_is_stretched_along_its_coarse_side(orientation, compression, frames):
    stored = drawn().resize((WIDTH, HEIGHT // 2), Image.Resampling.BOX).transpose(STORED[orientation])
    options = {"dpi": (200, 100) if orientation == 3 else (100, 200), "compression": compression}
    more = [stored] * (frames - 1)
    decoder = decoder_of(resaving.save(stored, "TIFF", *more, tiffinfo={274: orientation}, **options))
    for index in 1, 1, 0:
        decoded = decoder.decode(index)
        assert difference(decoded) < 2
        assert decoded.scale.size_mm == pytest.approx((WIDTH / 200 * 25.4, HEIGHT / 200 * 25.4))


def old_jpeg_tiff(pages, stated_length, header_in_strip):
    """A TIFF of compression 6, in which tag 513 points to each page's JPEG stream."""
    data, link = bytearray(b"II*\0\0\0\0\0"), 4
    for page in pages:
        stream, start = resaving.save(page, "JPEG"), len(data)
        scan = stream.index(b"\xff\xda") + 2
        header = 0 if header_in_strip else scan + int.from_bytes(stream[scan : scan + 2])
        tags = {256: WIDTH, 257: HEIGHT, 258: 8, 259: 6, 262: 1, 273: start + header, 277: 1, 278: HEIGHT}
        tags |= {279: len(stream) - header, 512: 1, 513: start}
        if stated_length is not None:
            tags[514] = stated_length
        data += stream + bytes(len(stream) % 2)
        struct.pack_into("<I", data, link, len(data))
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        link = len(data)
        data += bytes(4)
    return bytes(data)


@pytest.mark.parametrize("header_in_strip", [False, True])
@pytest.mark.parametrize("stated_length", [0, None, 10**8])
def test_a_part_of_an_old_style_jpeg_tiff_is_readable(tmp_path, stated_length, header_in_strip):
    other = ImageOps.flip(drawn())
    (tmp_path / "stack").write_bytes(old_jpeg_tiff([other, drawn(), other], stated_length, header_in_strip))
    with open_pages(tmp_path / "stack") as pages:
        write_pages([(pages, 2)], tmp_path / "part")
    part = (tmp_path / "part").read_bytes()
    assert difference(decoder_of(part).decode(0)) < 2
    assert resaving.save(other, "JPEG")[-400:] not in part
