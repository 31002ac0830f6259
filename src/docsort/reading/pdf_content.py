"""Finding damage in what a PDF page draws. PDFium leaves out in silence whatever it cannot decode."""

from collections.abc import Iterator
from typing import Any

import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from pikepdf import ContentStreamInlineImage, Page, Pdf, Stream

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.pdf_scans import share_under_pictures
from docsort.reading.soundness import pdf_images

WHOLE_SCAN = 0.5  # Where pictures cover so much of a page, a name that stands for nothing is not its scan.


def check_page(page: pdfium.PdfPage, pdf: Pdf, index: int) -> None:
    """Raise `DocumentError` if the page's content, or a picture that it draws, is damaged or missing."""
    with limits.damage_named():
        described = pdf.pages[index]
        pdf.get_warnings()  # Those so far are not about this page's content.
        drawn = [*_drawn_images(pdf, described, described.obj.get("/Resources"), set())]
        images = [each for each in drawn if each is not None]
        if len(images) < len(drawn) and share_under_pictures(page) < WHOLE_SCAN:
            raise DocumentError(limits.CUT_OFF)
        if not images and (pdf.get_warnings() or _has_lost_content(page, described)):
            raise DocumentError(limits.CUT_OFF)
    message = limits.damaged_picture(index + 1)
    with limits.damage_named(message=message):
        # PDFium states no depth for an image that it cannot start to decode.
        depths = [each.get_metadata().bits_per_pixel for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        if 0 in depths or any(map(pdf_images.is_damaged, images)):
            raise DocumentError(message)


def _has_lost_content(page: pdfium.PdfPage, described: Page) -> bool:
    """Say whether a page draws nothing because its content is zeroed, or gone from a file that is damaged."""
    if any(page.get_objects()):
        return False
    if "/Contents" not in described.obj:
        is_repaired = not raw.FPDF_DocumentHasValidCrossReferenceTable(page.pdf)
        return is_repaired and _is_listed(described.obj, "/Contents")
    contents: Any = described.obj.Contents
    streams = [contents] if isinstance(contents, Stream) else contents
    return any(b"\0" in stream.read_bytes() for stream in streams)


def _is_listed(dictionary: Any, key: str) -> bool:
    """Say whether a dictionary has a key. Unlike `in`, it counts a key whose object is lost."""
    return key in dictionary.as_dict()


def _drawn_images(pdf: Pdf, content: Any, resources: Any, seen: set[tuple[int, int]]) -> Iterator[Any]:
    """Yield each image and mask that is drawn, and None for each drawn name that the resources do not list.

    The resources may list the images of other pages too.
    """
    for instruction in pikepdf.parse_content_stream(content, "Do BI ID EI"):
        if isinstance(instruction, ContentStreamInlineImage):
            yield pdf.make_stream(instruction.iimage.read_raw_bytes(), instruction.iimage.obj)
            continue
        if str(instruction.operator) != "Do":
            continue
        name = str(instruction.operands[0])
        if "/XObject" not in resources or not _is_listed(resources.XObject, name):
            yield None
            continue
        drawn = resources.XObject[name]
        if drawn.objgen in seen:
            continue
        seen.add(drawn.objgen)
        if drawn.Subtype == "/Form":
            yield from _drawn_images(pdf, drawn, drawn.get("/Resources", resources), seen)
        elif drawn.Subtype == "/Image":
            yield drawn
            yield from (mask for mask in map(drawn.get, ("/Mask", "/SMask")) if isinstance(mask, Stream))
        else:
            raise DocumentError(limits.CUT_OFF)
