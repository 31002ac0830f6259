"""Each bad file gets its cause named, and the batch goes on."""

import os
import struct
import zlib

import pytest
import resaving
from PIL import Image

from docsort import Status
from docsort.demo import Sheet, draw_pdf, draw_scan, to_pdf
from docsort.reading import limits

PAGE = draw_scan("receipt-grocer", 2)[0]


def cut(data, share=0.6):
    return data[: int(len(data) * share)]


def png_claiming(width, height):
    data = resaving.png(Image.new("L", (8, 8)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def two_page_tiff(compression):
    return resaving.save(resaving.one_bit(PAGE), "TIFF", resaving.one_bit(PAGE), compression=compression)


def sparse(path):
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)


CONTENTS = {
    "empty": (lambda: b"", "is empty"),
    "text": (lambda: b"Dear customer, here is your bill.", "is not a PDF"),
    "office file": (lambda: b"PK\x03\x04" + bytes(200), "is not a PDF"),
    **{
        f"cut {form}": (lambda form=form: cut(resaving.FORMS[form](PAGE)), "cut off")
        for form in ("CMYK JPEG", "16-bit PNG", "1-bit", "CMYK TIFF", "WebP", "HEIC", "BMP", "GIF", "PDF")
    },
    "cut AVIF": (lambda: cut(resaving.FORMS["AVIF"](PAGE)), "cut off"),
    "cut JPEG 2000": (lambda: cut(resaving.FORMS["JPEG 2000"](PAGE)), "cut off"),
    "cut text PDF": (lambda: cut(draw_pdf("hotel-bill", 1), 0.9), "cut off"),
    "text PDF with garbled content": (
        lambda: draw_pdf("hotel-bill", 1).replace(b"stream\r\nx", b"stream\r\ny"),
        "damaged",
    ),
    "TIFF cut in page 2": (lambda: cut(two_page_tiff("group4"), 0.8), "cut off"),
    "raw TIFF cut in page 2": (lambda: cut(two_page_tiff("raw"), 0.8), "cut off"),
    "locked": (
        lambda: resaving.edited_pdf(resaving.pdf(PAGE), lambda pdf: pdf.encrypt("secret")),
        "password",
    ),
    "too many pixels": (lambda: png_claiming(30_000, 30_000), "limit of 200 million pixels"),
    "too many pages": (lambda: to_pdf([Sheet()] * (limits.MAX_PAGES + 1)), "limit of 5,000 pages"),
}
PLACES = {
    "missing": (lambda path: None, "does not exist"),
    "too many bytes": (sparse, "limit of 1,000 MB"),
    "pipe": (lambda path: os.mkfifo(path), "not an ordinary file"),
    "link to itself": (lambda path: path.symlink_to(path), "cannot be opened"),
}


def check(sorter, bad, cause):
    failed, good = sorter.classify_many([bad, PAGE])
    assert (failed.status, failed.best, good.type) == (Status.ERROR, None, "receipt-grocer")
    assert cause in failed.reason


@pytest.mark.parametrize("case", CONTENTS)
def test_bad_content(sorter, case):
    make, cause = CONTENTS[case]
    check(sorter, make(), cause)


@pytest.mark.parametrize("case", PLACES)
def test_bad_path(sorter, tmp_path, case):
    make, cause = PLACES[case]
    make(tmp_path / "scan.pdf")
    check(sorter, tmp_path / "scan.pdf", cause)


def test_a_file_past_the_time_limit(sorter, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_SECONDS", 0.2)
        result = sorter.classify(to_pdf([Sheet()] * limits.MAX_PAGES))
    assert (result.status, "took over 0.2 seconds" in result.reason) == (Status.ERROR, True)
    assert sorter.classify(PAGE).type == "receipt-grocer"


@pytest.mark.parametrize(("mode", "format"), [("1", "TIFF"), ("RGB", "JPEG"), ("RGB", "BMP")])
def test_a3_at_600_dpi_is_ordinary(sorter, mode, format):
    sheet = Image.new("L", (7016, 9921), 255)
    sheet.paste(PAGE.resize((PAGE.width * 3, PAGE.height * 3)), (900, 700))
    sheet = resaving.one_bit(sheet) if mode == "1" else sheet.convert(mode)
    assert sorter.classify(resaving.save(sheet, format)).type == "receipt-grocer"
