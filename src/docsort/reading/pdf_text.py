"""A PDF page's own text, line by line."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docsort.reading.raster import Region

# Annotations that print words of their own, which the page's text does not include.
_WORDED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
_NO_TEXT = 2  # PDFium's length for an empty string: its terminator, in bytes.


def text_layer(page: pdfium.PdfPage, bitmap: pdfium.PdfBitmap) -> Callable[[Region], str] | None:
    """Return a function that gives the text of a line of the rendered page, or None if it has no text.

    The function gives nothing for a line that touches a filled field, so that OCR reads all that shows there.
    """
    text = page.get_textpage()
    if text.count_chars() == 0:
        return None
    to_page = bitmap.get_posconv(page).to_page
    filled = np.array([*_filled_boxes(page)]).reshape(-1, 2, 2)
    filled_low, filled_high = filled.min(axis=1), filled.max(axis=1)

    def text_in(line: Region) -> str:
        # PDFium returns every character that touches the box, so ask along the line's middle only.
        corners = replace(line, height=line.height / 5).corners()
        points = np.array([to_page(round(x), round(y)) for x, y in corners.tolist()])
        low, high = points.min(axis=0), points.max(axis=0)
        if ((filled_low < high) & (low < filled_high)).all(axis=1).any():
            return ""
        return " ".join(text.get_text_bounded(*low, *high).split())

    return text_in


def has_fields(page: pdfium.PdfPage) -> bool:
    """Say whether the page has any form field."""
    return raw.FPDF_ANNOT_WIDGET in [raw.FPDFAnnot_GetSubtype(each) for each in _annotations(page)]


def _annotations(page: pdfium.PdfPage) -> Iterator[raw.FPDF_ANNOTATION]:
    """Yield each annotation, which is open only until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _filled_boxes(page: pdfium.PdfPage) -> Iterator[tuple[float, float, float, float]]:
    """Yield two opposite corners of each filled field, typed note and stamp."""
    for annotation in _annotations(page):
        box = raw.FS_RECTF()
        worded = raw.FPDFAnnot_GetSubtype(annotation) in _WORDED and not _is_wordless_field(page, annotation)
        if worded and raw.FPDFAnnot_GetRect(annotation, box):
            yield box.left, box.bottom, box.right, box.top


def _is_wordless_field(page: pdfium.PdfPage, annotation: raw.FPDF_ANNOTATION) -> bool:
    """Say whether the annotation is a box to tick, or a text field that was left empty."""
    if not page.formenv:
        return False
    kind = raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD:
        return bool(raw.FPDFAnnot_GetFormFieldValue(page.formenv, annotation, None, 0) <= _NO_TEXT)
    return kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
