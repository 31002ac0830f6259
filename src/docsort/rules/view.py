"""What lies in a region of one page."""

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
SHARED = (0.6, 0.4)
FEWEST_LINES = 3  # That make a document with a top and a bottom of its own.
NEXT_LINE = 2.5  # In line heights: the furthest that a wrapped phrase goes on below, at double spacing.


class View:
    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def frame(self) -> Region:
        """The upright document, trimmed to its ink. A line or two, or a lone mark, is placed on its page."""
        layout, whole = self.page.layout, self.page.raster.whole
        if layout and len(layout.lines) >= FEWEST_LINES:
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
    def _reach(self) -> Points:
        """The corners of all the ink, as shares. The frame leaves out a mark that is far from any text."""
        shares = self.frame.to_shares(ink_points(self.page.raster)[0])
        return np.array([(shares - 0.02).min(axis=0, initial=0), (shares + 0.02).max(axis=0, initial=1)])

    def area(self, box: Box) -> Region:
        shares = np.reshape(box, (2, 2))
        shares = np.where(shares == [[0], [1]], self._reach, shares)
        low, high = self.frame.to_page(shares) @ axes(self.frame.angle).T
        return Region.around(low, high, self.frame.angle)

    def barcodes(self, box: Box) -> Iterator[Code]:
        for code in self._barcodes:
            x, y = self.frame.to_shares(code.centre).clip(0, 1)
            if box[0] <= x <= box[2] and box[1] <= y <= box[3]:
                yield code

    def lines(self, box: Box) -> list[Region]:
        """In the order in which they are worth reading."""
        low, high = np.reshape(box, (2, 2))

        def inside(line: Region) -> bool:
            corners = self.frame.to_shares(line.corners()).clip(0, 1)
            first, last = corners.min(axis=0), corners.max(axis=0)
            shared = np.minimum(last, high) - np.maximum(first, low)
            return bool((shared >= np.minimum(last - first, high - low) * SHARED).all())

        return list(filter(inside, self.page.layout.lines if self.page.layout else []))

    def text(self, box: Box) -> str:
        """In reading order: a row's pieces are joined by spaces, and rows by newlines."""
        rows: list[list[Region]] = []
        placed = self._placed(box)
        for line in placed:
            if rows and line.y - rows[-1][0].y < min(line.height, rows[-1][0].height) / 2:
                rows[-1].append(line)
            else:
                rows.append([line])
        return "\n".join(" ".join(placed[line] for line in sorted(row, key=lambda at: at.x)) for row in rows)

    def columns(self, box: Box) -> Iterator[str]:
        """Runs of lines that stand under each other, whatever stands beside them."""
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
        """Each line's text by its place on the straightened page, from the top down."""
        lines = self.lines(box)
        turn = axes(self.frame.angle + (self.page.layout.direction if self.page.layout else 0))
        places = [replace(line, x=turn[0] @ (line.x, line.y), y=turn[1] @ (line.x, line.y)) for line in lines]
        read = zip(places, self.page.read_lines(lines), strict=True)
        return {place: text for place, text in sorted(read, key=lambda pair: pair[0].y) if text}


def _under(line: Region, other: Region) -> bool:
    near = line.height / 2 < other.y - line.y < NEXT_LINE * line.height
    return near and abs(other.x - line.x) < (line.width + other.width) / 2
