"""Draws text and shapes as a PDF. Needs no font files, because PDFium carries the standard 14."""

import ctypes
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

A4 = (595.0, 842.0)
A5 = (420.0, 595.0)

SANS, SANS_BOLD = "Helvetica", "Helvetica-Bold"
SERIF, SERIF_BOLD, SERIF_ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
MONO, MONO_BOLD = "Courier", "Courier-Bold"

# How much of a text's width lies to the left of its x.
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
WHITE = 255

Point = tuple[float, float]


@dataclass(frozen=True)
class _Text:
    at: Point
    string: str
    size: float
    font: str
    align: float
    grey: int

    def build(self, pdf: Any, height: float) -> Any:
        mark = raw.FPDFPageObj_NewTextObj(pdf, self.font.encode(), self.size)
        utf16 = ctypes.create_string_buffer((self.string + "\0").encode("utf-16-le"))
        raw.FPDFText_SetText(mark, ctypes.cast(utf16, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_SetFillColor(mark, self.grey, self.grey, self.grey, 255)
        left, bottom, right, top = (ctypes.c_float() for _ in range(4))
        raw.FPDFPageObj_GetBounds(mark, left, bottom, right, top)
        x, y = self.at
        raw.FPDFPageObj_Transform(mark, 1, 0, 0, 1, x - self.align * right.value, height - y)
        return mark


@dataclass(frozen=True)
class _Path:
    points: Sequence[Point]
    pen: float
    grey: int

    def build(self, pdf: Any, height: float) -> Any:
        first, *rest = ((x, height - y) for x, y in self.points)
        mark = raw.FPDFPageObj_CreateNewPath(*first)
        for point in rest:
            raw.FPDFPath_LineTo(mark, *point)
        raw.FPDFPageObj_SetFillColor(mark, self.grey, self.grey, self.grey, 255)
        raw.FPDFPageObj_SetStrokeColor(mark, self.grey, self.grey, self.grey, 255)
        raw.FPDFPageObj_SetStrokeWidth(mark, self.pen)
        fill = raw.FPDF_FILLMODE_NONE if self.pen else raw.FPDF_FILLMODE_WINDING
        raw.FPDFPath_SetDrawMode(mark, fill, self.pen > 0)
        return mark


@dataclass
class Sheet:
    """One page, measured in points from its top left corner. A shape with no `pen` is filled."""

    width_pt: float = A4[0]
    height_pt: float = A4[1]
    marks: list[_Text | _Path] = field(default_factory=list, init=False, repr=False)

    def text(
        self,
        x: float,
        y: float,
        string: str,
        size: float = 10,
        font: str = SANS,
        align: float = LEFT,
        grey: int = 0,
    ) -> None:
        """Write one line with its baseline at `y`. The standard fonts cover Western European text only."""
        if string:
            self.marks.append(_Text((x, y), string, size, font, align, grey))

    def lines(
        self,
        x: float,
        y: float,
        strings: Iterable[str],
        size: float = 10,
        font: str = SANS,
        align: float = LEFT,
    ) -> None:
        """Write lines one below the other, the first with its baseline at `y`."""
        for row, string in enumerate(strings):
            self.text(x, y + 1.4 * size * row, string, size, font, align)

    def path(self, points: Sequence[Point], pen: float = 0, grey: int = 0) -> None:
        """Draw straight lines through these points, or fill the shape if there is no `pen`."""
        self.marks.append(_Path(points, pen, grey))

    def rule(self, left: float, right: float, y: float, pen: float = 0.6) -> None:
        """Draw a horizontal line."""
        self.path([(left, y), (right, y)], pen)

    def box(self, x: float, y: float, width: float, height: float, pen: float = 0, grey: int = 0) -> None:
        """Draw a rectangle whose top left corner is at `x` and `y`."""
        self.path([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)], pen, grey)

    def circle(self, x: float, y: float, radius: float, pen: float = 0, grey: int = 0) -> None:
        """Draw a circle whose centre is at `x` and `y`."""
        angles = map(math.radians, range(0, 361, 10))
        self.path([(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles], pen, grey)


def to_pdf(sheets: Iterable[Sheet]) -> bytes:
    """Return the sheets as a PDF with a text layer. The same sheets give the same bytes."""
    buffer = io.BytesIO()
    with pdfium.PdfDocument.new() as pdf:
        for sheet in sheets:
            page = pdf.new_page(sheet.width_pt, sheet.height_pt)
            for mark in sheet.marks:
                raw.FPDFPage_InsertObject(page, mark.build(pdf, sheet.height_pt))
            page.gen_content()
        pdf.save(buffer)
    # PDFium stamps the time and a random ID. Spaces of equal length keep the file's offsets valid.
    stamps = rb"/CreationDate\(D:[^)]*\)|/ID\[<\w+><\w+>\]"
    return re.sub(stamps, lambda stamp: b" " * len(stamp[0]), buffer.getvalue())
