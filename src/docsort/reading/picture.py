"""A picture of the pages that a decision rests on, with the lines read and the telling words marked."""

import io
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from docsort.reading.document import Document
from docsort.reading.page import Page
from docsort.reading.raster import Region
from docsort.reading.viewing import telling_spans
from docsort.results import Explanation, Line

PAGE_PIXELS = 1_100_000
MARGIN, KEY_HEIGHT = 16, 44
READ, TELLING, BACKGROUND = (31, 111, 235), (255, 200, 0), (232, 234, 238)


def draw(document: Document, explanation: Explanation) -> bytes:
    numbers = {line.page for line in explanation.lines} or {1}
    panels = [
        _panel(page, [line for line in explanation.lines if line.page == page.number])
        for page in islice(document, max(numbers))
        if page.number in numbers
    ]
    width = max(sum(panel.width + MARGIN for panel in panels) + MARGIN, 320)
    picture = Image.new(
        "RGB", (width, max(panel.height for panel in panels) + KEY_HEIGHT + MARGIN), BACKGROUND
    )
    left = MARGIN
    for panel in panels:
        picture.paste(panel, (left, KEY_HEIGHT))
        left += panel.width + MARGIN
    if explanation.lines:
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
        pen.rectangle((MARGIN, 14, MARGIN + 26, 30), outline=READ, width=2)
        pen.text((MARGIN + 34, 22), "line read", "black", font, "lm")
        pen.rectangle((MARGIN + 126, 14, MARGIN + 152, 30), fill=TELLING)
        pen.text((MARGIN + 160, 22), "telling word", "black", font, "lm")
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _panel(page: Page, lines: list[Line]) -> Image.Image:
    raster, layout = page.raster, page.layout
    frame = layout.frame if layout else raster.whole
    scale = (PAGE_PIXELS / (frame.width * frame.height)) ** 0.5
    size = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
    panel = Image.fromarray(raster.cut(frame, *size)).convert("RGB")
    pen = ImageDraw.Draw(panel, "RGBA")

    def outline(region: Region, start: float = 0, end: float = 1) -> list[float]:
        corners = region.to_page(np.array([[start, 0], [end, 0], [end, 1], [start, 1]], float))
        return [float(value) for value in (frame.to_shares(corners) * size).ravel()]

    for region, line in zip(layout.lines if layout else [], lines, strict=False):
        for _, start, end in telling_spans(line, region.length):
            pen.polygon(outline(region, start, end), fill=(*TELLING, 110))
        pen.polygon(outline(region), outline=READ, width=2)
    return panel
