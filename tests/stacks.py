"""Drawn documents, and batches of them."""

import io
from random import Random

import numpy as np
import pypdfium2 as pdfium
import zxingcpp
from PIL import Image

from docsort.demo import Sheet, scan, to_pdf
from docsort.demo.scanner import DPI

CLAUSES = (
    "Rent and deposit",
    "Repairs and upkeep",
    "Pets and smoking",
    "Ending the tenancy",
    "Keys and meters",
)
_WORDS = "the tenant shall pay keep return notice month landlord property within days written agree and of"


def lease(seed, pages=2, numbered=False):
    """Scans of a type whose later pages have no letterhead."""
    own, sheets = Random(seed), [Sheet() for _ in range(pages)]
    sheets[0].text(60, 70, "Harrowgate Lettings", 22, "Helvetica-Bold")
    sheets[0].lines(
        60, 100, ["Tenancy agreement", f"Flat {own.randint(1, 99)}, from 1/{own.randint(1, 12)}/2024"], 13
    )
    for page, sheet in enumerate(sheets):
        fixed = Random(page)
        if page:
            sheet.text(60, 70, CLAUSES[page - 1], 16, "Helvetica-Bold")
        rows = (" ".join(fixed.choices(_WORDS.split(), k=9)).capitalize() for _ in range(14 + 4 * page))
        sheet.lines(60, 100 if page else 260, rows, 12)
        sheet.text(480, 800, f"Page {page + 1} of {pages}" if numbered else "", 11)
    return scan(to_pdf(sheets), seed)


def statement(seed, pages):
    """Scans whose pages differ only in their rows and their numbers."""
    own, sheets = Random(seed), [Sheet() for _ in range(pages)]
    for page, sheet in enumerate(sheets, 1):
        sheet.text(60, 70, "Ostermoor Savings Bank", 22, "Times-Bold")
        sheet.text(60, 100, "Statement of account", 14)
        sheet.lines(
            60, 160, (f"Transfer {own.randrange(10**6)}   {own.random() * 99:.2f}" for _ in range(25)), 12
        )
        sheet.text(470, 800, f"Seite {page} von {pages}", 11)
    return scan(to_pdf(sheets), seed)


def blank():
    return [
        Image.fromarray(np.random.default_rng(0).normal(244, 3, (1400, 1000)).clip(0, 255).astype(np.uint8))
    ]


def separator(value="PATCHT"):
    [page] = blank()
    code = zxingcpp.create_barcode(value, zxingcpp.BarcodeFormat.Code128)
    page.paste(Image.fromarray(np.array(zxingcpp.write_barcode_to_image(code, scale=4))), (200, 400))
    return [page]


def joined(*documents, format="PDF"):
    first, *rest = (page.copy() for document in documents for page in document)
    options = {"resolution": DPI} if format == "PDF" else {"dpi": (DPI, DPI), "compression": "tiff_lzw"}
    first.save(file := io.BytesIO(), format, save_all=True, append_images=rest, **options)
    return file.getvalue()


def stored_pages(file):
    """Each page's picture: from a PDF as it is stored, and from a TIFF its pixels."""
    if file.read_bytes().startswith(b"%PDF"):
        with pdfium.PdfDocument(file) as pdf:
            return [bytes(next(page.get_objects()).get_data()) for page in pdf]
    with Image.open(file) as image:
        return [image.seek(index) or image.tobytes() for index in range(image.n_frames)]
