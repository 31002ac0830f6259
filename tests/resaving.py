"""One scan as users really save it. Each form takes a grey page and gives a file's bytes."""

import io

import cv2
import numpy as np
import pillow_heif
import pypdf
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag


def save(image, format, *more, **options):
    file = io.BytesIO()
    if more:
        options |= {"save_all": True, "append_images": [page.copy() for page in more]}
    image.save(file, format, **options)
    return file.getvalue()


def png(image, **options):
    return save(image, "PNG", compress_level=1, **options)


def one_bit(page):

    return Image.fromarray(cv2.adaptiveThreshold(np.asarray(page), 1, 0, cv2.THRESH_BINARY, 51, 14) > 0)


def blank(size=(1654, 2339), seed=0):
    """Paper with a scanner's noise, specks and two punch holes."""
    chance = np.random.default_rng(seed)
    pixels = chance.normal(238, 5, size[::-1])
    for y, x in chance.integers(0, size[::-1], (25, 2)):
        pixels[y : y + 3, x : x + 3] = 60
    rows, columns = np.ogrid[: size[1], : size[0]]
    for y in (0.37 * size[1], 0.63 * size[1]):
        pixels[np.hypot(rows - y, columns - size[0] * 0.05) < size[0] * 0.014] = 20
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def exif_turned(page, format):
    exif = Image.Exif()
    exif[Tag.Orientation] = 6
    return save(page.rotate(90, expand=True), format, exif=exif)


def small_on_large(page):
    sheet = Image.new("L", (page.width * 3, page.height * 2), 255)
    sheet.paste(page, (page.width * 3 // 2, page.height // 5))
    return png(sheet)


def transparent(page):
    return png(Image.merge("RGBA", [Image.new("L", page.size, 0)] * 3 + [ImageOps.invert(page)]))


def heic(page):
    file = io.BytesIO()
    pillow_heif.from_pillow(page).save(file, quality=60, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def fax(page):
    scale = 204 / float(page.info.get("dpi", (204,))[0])
    scale = scale if 0.5 < scale < 1.1 else 1
    squashed = page.resize(
        (round(page.width * scale), round(page.height * scale * 98 / 204)), Image.Resampling.BOX
    )
    return save(one_bit(squashed), "TIFF", compression="group3", dpi=(204, 98))


def edited_pdf(data, edit):
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    edit(writer)
    writer.write(file)
    return file.getvalue()


def in_huge_box(writer):
    writer.pages[0].mediabox = writer.pages[0].cropbox = pypdf.generic.RectangleObject([0, 0, 14400, 14400])


def pdf(page, *more, resolution=200):
    return save(page, "PDF", *more, resolution=resolution)


FORMS = {
    **{
        f"turned {turn}": lambda page, turn=turn: png(page.rotate(turn, expand=True))
        for turn in (90, 180, 270)
    },
    "skewed 4": lambda page: png(page.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=255)),
    "skewed -12 on black": lambda page: png(page.rotate(-12, Image.Resampling.BICUBIC, expand=True)),
    "turned and skewed": lambda page: png(page.rotate(187, Image.Resampling.BICUBIC, True, fillcolor=255)),
    "EXIF JPEG": lambda page: exif_turned(page, "JPEG"),
    "EXIF TIFF": lambda page: exif_turned(page, "TIFF"),
    "small on a large page": small_on_large,
    "1-bit": lambda page: save(one_bit(page), "TIFF", compression="group4"),
    "16-bit PNG": lambda page: png(Image.fromarray(np.asarray(page).astype(np.uint16) * 257)),
    "12 bits in 16": lambda page: save(Image.fromarray(np.asarray(page).astype(np.uint16) * 16), "TIFF"),
    "CMYK JPEG": lambda page: save(page.convert("CMYK"), "JPEG"),
    "CMYK TIFF": lambda page: save(page.convert("CMYK"), "TIFF"),
    "transparent": transparent,
    "fax": fax,
    "dpi of 1": lambda page: png(page, dpi=(1, 1)),
    "dpi of 72 by 9999": lambda page: save(page, "TIFF", dpi=(72, 9999)),
    "JPEG that quotes a PDF": lambda page: save(page, "JPEG", comment=b"%PDF-1.4"),
    "PDF with padding": lambda page: pdf(page) + bytes(5000),
    "WebP": lambda page: save(page, "WEBP", method=0),
    "HEIC": heic,
    "AVIF": lambda page: save(page, "AVIF", speed=10),
    "JPEG 2000": lambda page: save(page, "JPEG2000", quality_layers=[20]),
    "BMP": lambda page: save(page, "BMP"),
    "GIF": lambda page: save(page, "GIF"),
    "PDF": pdf,
    "PDF at 5 dpi": lambda page: pdf(page, resolution=5),
    "PDF in a huge box": lambda page: edited_pdf(pdf(page), in_huge_box),
    "PDF with /Rotate": lambda page: edited_pdf(pdf(page), lambda writer: writer.pages[0].rotate(90)),
    "PDF with an owner password": lambda page: edited_pdf(
        pdf(page), lambda writer: writer.encrypt("", "owner")
    ),
    "TIFF behind a blank page": lambda page: save(blank(), "TIFF", page),
    "PDF behind a blank page": lambda page: pdf(blank(), page),
}
