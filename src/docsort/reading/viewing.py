"""A page as a person is shown it, and where on that picture its telling words are."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from docsort.reading.page import Page
from docsort.reading.raster import Region
from docsort.results import Line, LineState

PIXELS = 3_000_000  # A4 at 175 dpi, at which the smallest print can be read.
LONGEST = 16_000  # Pixels. JPEG and browsers have limits that a till roll could pass.
MARGIN = 0.03  # Around the ink, of its shorter side.

Outline = Sequence[float]  # A line's length, then its four corners as shares of the picture.


@dataclass(frozen=True)
class Mark:
    """The outline of a telling word or a checked line, as shares of its page's picture."""

    page: int
    word: str
    points: tuple[tuple[float, float], ...]
    state: LineState | None  # Of a whole line. A telling word has none.


def render_jpeg(page: Page, most_pixels: int = PIXELS) -> bytes:
    """Return a JPEG of the page, upright and trimmed to its ink."""
    frame = _frame(page)
    scale = min(
        1, (most_pixels / frame.width / frame.height) ** 0.5, LONGEST / max(frame.width, frame.height)
    )
    pixels = page.raster.cut(frame, max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()


def outlines(page: Page) -> list[Outline]:
    """Return where each of a page's lines is on its picture."""
    frame, lines = _frame(page), page.layout.lines if page.layout else []
    return [np.append(line.length, frame.to_shares(line.corners())).round(4).tolist() for line in lines]


def marks(lines: Sequence[Line], places: Sequence[Outline]) -> Iterator[Mark]:
    """Yield the marks on one page: each telling word, and each line that was checked against a fixed line."""
    for line in lines:
        length, *corners = places[line.index]
        top_left, top_right, _, bottom_left = np.reshape(corners, (4, 2))
        spans = [(*span, None) for span in telling_spans(line, length)]
        for word, start, end, state in [*spans, (line.text, 0, 1, line.state)] if line.state else spans:
            shares = np.array([[start, 0], [end, 0], [end, 1], [start, 1]])
            points = top_left + shares @ [top_right - top_left, bottom_left - top_left]
            yield Mark(line.page, word, tuple((x, y) for x, y in points.round(4).tolist()), state)


def telling_spans(line: Line, length: float) -> Iterator[tuple[str, float, float]]:
    """Yield each telling word of a line, with its start and end as shares of the line's length.

    Engines place lines, not words, so a word's share of its line is estimated from the text.
    """
    inset, end = min(0.12 / length, 0.25), 0
    step = (1 - 2 * inset) / max(len(line.text), 1)
    for word in line.text.split():
        start = line.text.index(word, end)
        end = start + len(word)
        if word in line.telling:
            yield word, max(0, inset + (start - 0.5) * step), min(1, inset + (end + 0.5) * step)


def _frame(page: Page) -> Region:
    if not page.layout:
        return page.raster.whole
    ink = page.layout.frame
    margins = 2 * MARGIN * min(ink.width, ink.height)
    return replace(ink, width=ink.width + margins, height=ink.height + margins)
