"""Finds the text lines and barcodes that lie in a region of one page."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from docsort.features.barcodes import Code, barcodes
from docsort.reading.ink import ink_points
from docsort.reading.page import Page
from docsort.reading.raster import Points, Region, axes
from docsort.rules.values import WHOLE, Box

# How much of a line, or of the region if that is smaller, the two must share. Across, it is over half, so
# that a centred heading is in neither corner.
MIN_OVERLAP = (0.6, 0.4)
MIN_FRAME_LINES = 3  # That make a document with a top and a bottom of its own.
MAX_LINE_STEP = 2.5  # In line heights: the furthest that a wrapped phrase goes on below, at double spacing.


class PageContent:
    """One page's content by region. A region is given as shares of the upright document."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def frame(self) -> Region:
        """The outline of the upright document, trimmed to its ink. With few lines, it is the whole page."""
        layout, whole = self.page.layout, self.page.raster.whole
        if layout and len(layout.lines) >= MIN_FRAME_LINES:
            return layout.frame
        # A barcode's bars pass for a line, but do not show which way is up.
        if not layout or sum(map(str.isalnum, "".join(self.page.read_lines(layout.lines)))) < 3:
            return whole
        corners = whole.corners() @ axes(layout.frame.angle).T
        return Region.around(corners.min(axis=0), corners.max(axis=0), layout.frame.angle)

    @cached_property
    def _barcodes(self) -> list[Code]:
        return barcodes(self.page.raster, self.area(WHOLE))

    @cached_property
    def _ink_bounds(self) -> Points:
        """The corners of all the ink, as shares. The frame leaves out a mark that is far from any text."""
        shares = self.frame.to_shares(ink_points(self.page.raster)[0])
        return np.array([(shares - 0.02).min(axis=0, initial=0), (shares + 0.02).max(axis=0, initial=1)])

    def area(self, box: Box) -> Region:
        """Return a region's place on the page. At the frame's edges, it extends to all the ink."""
        shares = np.reshape(box, (2, 2))
        shares = np.where(shares == [[0], [1]], self._ink_bounds, shares)
        low, high = self.frame.to_page(shares) @ axes(self.frame.angle).T
        return Region.around(low, high, self.frame.angle)

    def barcodes(self, box: Box) -> Iterator[Code]:
        """Yield the barcodes whose centres lie in a region."""
        for code in self._barcodes:
            x, y = self.frame.to_shares(code.centre).clip(0, 1)
            if box[0] <= x <= box[2] and box[1] <= y <= box[3]:
                yield code

    def lines(self, box: Box) -> list[Region]:
        """Return the text lines in a region, in the order in which they are worth reading."""
        low, high = np.reshape(box, (2, 2))

        def inside(line: Region) -> bool:
            corners = self.frame.to_shares(line.corners()).clip(0, 1)
            first, last = corners.min(axis=0), corners.max(axis=0)
            shared = np.minimum(last, high) - np.maximum(first, low)
            return bool((shared >= np.minimum(last - first, high - low) * MIN_OVERLAP).all())

        return list(filter(inside, self.page.layout.lines if self.page.layout else []))

    def text(self, box: Box) -> str:
        """Return a region's text in reading order, with a row to a line."""
        rows: list[list[Region]] = []
        placed = self._placed(box)
        for line in placed:
            if rows and line.y - rows[-1][0].y < min(line.height, rows[-1][0].height) / 2:
                rows[-1].append(line)
            else:
                rows.append([line])
        return "\n".join(" ".join(placed[line] for line in sorted(row, key=lambda at: at.x)) for row in rows)

    def columns(self, box: Box) -> Iterator[str]:
        """Yield the text of each run of lines that stand under each other, whatever is beside them."""
        placed = self._placed(box)
        lines, seen = list(placed), set()
        below = {
            line: next((other for other in lines[index + 1 :] if _under(line, other)), None)
            for index, line in enumerate(lines)
        }
        for line in lines:
            run = [line]
            while run[-1] not in seen and (following := below[run[-1]]):
                run.append(following)
            seen.update(run)
            if len(run) > 1:
                yield "\n".join(placed[each] for each in run)

    def _placed(self, box: Box) -> dict[Region, str]:
        """Return each line's text by its place on the straightened page, from the top down."""
        lines = self.lines(box)
        turn = axes(self.frame.angle + (self.page.layout.direction if self.page.layout else 0))
        places = [replace(line, x=turn[0] @ (line.x, line.y), y=turn[1] @ (line.x, line.y)) for line in lines]
        read = zip(places, self.page.read_lines(lines), strict=True)
        return {place: text for place, text in sorted(read, key=lambda pair: pair[0].y) if text}


def _under(line: Region, other: Region) -> bool:
    near = line.height / 2 < other.y - line.y < MAX_LINE_STEP * line.height
    return near and abs(other.x - line.x) < (line.width + other.width) / 2
