"""However an image file stores a page, it decodes to the same page."""

import io

import numpy as np
import pytest
import resaving
from PIL import Image

from docsort.reading.images import ImageDecoder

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
