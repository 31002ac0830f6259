"""Reads the little of a page that shows whether it starts a document: its size, look, top and margins."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from docsort.features.cues import Numbering, numbering
from docsort.features.pages import TITLED_SHAPE, PageFeatures
from docsort.ocr.runtime import Floats

if TYPE_CHECKING:
    from docsort.reading.page import Page
    from docsort.reading.raster import Points, Region

TOP_BUDGET = 40  # As much as is kept of an example's later pages.
MARGIN = 0.12  # Of the height of the ink, at the top and at the foot.
MARGIN_BUDGET = 45  # On forms, it finds all but one of the page numbers that reading whole margins does.
HEADER_LINES = 3  # That may stand above a page's first sentence.
SENTENCE_LENGTH = 15  # In line heights: about five words.


@dataclass(frozen=True)
class PageSummary:
    """The size, look, top lines, margins and page number of one page."""

    size: tuple[float, float]  # The shorter side first. In millimetres, or pixels if the file does not say.
    look: Floats
    lines: int  # How many it has.
    heading: float  # The height of its largest line near the top, over that of the usual one.
    top: list[str]
    head: list[str]  # What was read in the upper margin,
    foot: list[str]  # and in the lower.
    opening: str  # Its first line of prose, if it starts with prose.
    numbering: Numbering | None


def summarise_page(page: Page, features: PageFeatures) -> PageSummary:
    """Read a page's top and margins, and return them with its size and look. The page must have a layout."""
    assert page.layout
    frame, lines = page.layout.frame, page.layout.lines
    places = frame.to_shares(np.reshape([(line.x, line.y) for line in lines], (-1, 2)))
    top, head, foot, found = features.lines(TOP_BUDGET), list[str](), list[str](), None
    for index in _margins(lines, places) if frame.length >= TITLED_SHAPE else ():  # A till roll has none.
        [text] = page.read_lines([lines[index]])
        (head if places[index, 1] < 0.5 else foot).append(text)
        if found := numbering([text]):
            break
    body = [*top, *map(page.text_layer, lines)] if page.text_layer else top
    found = found or numbering(line for line in body if any(map(str.isalpha, line)))  # "1/2" is a half.
    highest = (lines[index] for index in np.argsort(places[:, 1])[:HEADER_LINES])
    opening = "".join(page.read_lines([line for line in highest if line.length >= SENTENCE_LENGTH][:1]))
    heights = np.array([line.height for line in lines])
    heading = float(heights[places[:, 1] < 1 / 3].max(initial=0) / np.median(heights)) if lines else 0
    short, long = sorted(page.scale.size_mm if page.scale else (page.raster.width, page.raster.height))
    return PageSummary((short, long), features.look, len(lines), heading, top, head, foot, opening, found)


def _margins(lines: list[Region], places: Points) -> list[int]:
    """Return the lines that are likeliest to be a page number: near an edge, short, and not on the left."""
    across, down = places.T
    edge, lengths = np.minimum(down, 1 - down), np.array([line.length for line in lines])
    order = np.argsort(edge + 0.004 * lengths + 0.04 * (across < 0.35), kind="stable")
    near = order[edge[order] < MARGIN]
    return [*map(int, near[np.cumsum(lengths[near] + 1) - lengths[near] / 2 <= MARGIN_BUDGET])]
