"""A picture of the pages that a decision rests on, with the lines read, fixed lines and telling words."""

import io
from itertools import accumulate, islice

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from docsort.reading.document import Document
from docsort.reading.page import Page
from docsort.reading.raster import Region
from docsort.reading.viewing import telling_spans
from docsort.results import Explanation, Line, LineState

PAGE_PIXELS = 1_100_000
MARGIN, KEY_HEIGHT = 16, 44
READ, TELLING, BACKGROUND = (31, 111, 235), (255, 200, 0), (232, 234, 238)
FOUND, REPLACED, UNREADABLE = (22, 140, 70), (215, 35, 35), (120, 120, 120)
OUTLINES = {
    None: READ,
    LineState.FOUND: FOUND,
    LineState.REPLACED: REPLACED,
    LineState.ADDED: REPLACED,
    LineState.MISSING: REPLACED,
    LineState.UNREADABLE: UNREADABLE,
}
KEY = {
    READ: "line read",
    FOUND: "fixed line found",
    REPLACED: "replaced, added or missing",
    UNREADABLE: "unreadable",
}


def draw(document: Document, explanation: Explanation) -> bytes:
    """Return a PNG of the pages that an explanation cites, with its lines and telling words marked."""
    numbers = {line.page for line in explanation.lines} or {1}
    panels = [
        _panel(page, [line for line in explanation.lines if line.page == page.number])
        for page in islice(document, max(numbers))
        if page.number in numbers
    ]
    key = _key(explanation)
    width = max(sum(panel.width + MARGIN for panel in panels) + MARGIN, key.width)
    picture = Image.new(
        "RGB", (width, max(panel.height for panel in panels) + KEY_HEIGHT + MARGIN), BACKGROUND
    )
    left = MARGIN
    for panel in panels:
        picture.paste(panel, (left, KEY_HEIGHT))
        left += panel.width + MARGIN
    picture.paste(key)
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _key(explanation: Explanation) -> Image.Image:
    """Return the strip that says what each colour in the picture means."""
    used = {OUTLINES[line.state] for line in explanation.lines}
    entries = {colour: name for colour, name in KEY.items() if colour in used}
    entries |= {TELLING: "telling word"} if explanation.lines else {}
    font = ImageFont.load_default(16)
    lefts = [*accumulate((int(font.getlength(name)) + 54 for name in entries.values()), initial=MARGIN)]
    key = Image.new("RGB", (lefts[-1], KEY_HEIGHT), BACKGROUND)
    pen = ImageDraw.Draw(key)
    for (colour, name), left in zip(entries.items(), lefts, strict=False):
        pen.rectangle((left, 14, left + 26, 30), colour if colour == TELLING else None, colour, width=3)
        pen.text((left + 34, 22), name, "black", font, "lm")
    return key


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

    for region, line in [(layout.lines[each.index], each) for each in lines] if layout else []:
        for _, start, end in telling_spans(line, region.length):
            pen.polygon(outline(region, start, end), fill=(*TELLING, 110))
        colour = OUTLINES[line.state]
        pen.polygon(outline(region), outline=colour, width=2 if colour == READ else 4)
    return panel
