"""Where the lines of one page fall on another, given some lines that both have."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.methods.default.spelling import SAME_LINE

Pairs = NDArray[np.intp]  # Each row is a line's index on the first page, and then on the second.

ASIDE = 3  # A pair whose lines lie more line heights apart, across the page, is taken for chance.


class Placement(NamedTuple):
    """The first page's lines in the second page's measures.

    A table of any length may lie between two lines. So each line has two heights on the page: it keeps
    its distance either to the paired line above it or to the one below.
    """

    x: Vector
    y: Vector  # Two rows.
    width: Vector
    height: Vector

    def boxes(self) -> Vector:
        """Return the boxes, each at its distance from the paired line above it."""
        return np.column_stack([self.x, self.y[0], self.width, self.height])

    def first(self, count: int) -> Placement:
        """Return the placement of the first `count` lines."""
        return Placement(self.x[:count], self.y[:, :count], self.width[:count], self.height[:count])

    def offsets(self, boxes: Vector) -> tuple[Vector, Vector]:
        """Return how far each placed line is from each box, across and down, in its own heights.

        Across, the nearest of their left edges, centres and right edges counts.
        """
        apart = boxes[:, 0] - self.x[:, None]
        wider = (boxes[:, 2] - self.width[:, None]) / 2
        across = np.minimum(np.abs(apart), np.abs(np.abs(apart) - np.abs(wider)))
        down = np.abs(boxes[:, 1] - self.y[:, :, None]).min(axis=0)
        return across / self.height[:, None], down / self.height[:, None]

    def overlaps(self, boxes: Vector) -> NDArray[np.bool_]:
        """Return whether each box stands in each placed line's place."""
        across = np.abs(boxes[:, 0] - self.x[:, None]) < (boxes[:, 2] + self.width[:, None]) / 2
        down = np.abs(boxes[:, 1] - self.y[:, :, None]).min(axis=0)
        return np.asarray(across & (down < 0.3 * (boxes[:, 3] + self.height[:, None])))


def pair_up(alike: Vector, first: Vector, second: Vector) -> Pairs:
    """Pair the lines of two pages that have the same wording, each at most once.

    `alike` is the similarity of each two wordings. Of two lines that are equally alike, the nearer wins.
    """
    rows, columns = np.nonzero(alike >= SAME_LINE)
    apart = np.abs(first[rows, :2] - second[columns, :2]).sum(axis=1).clip(0, 1)
    order = np.argsort(apart / 5 - alike[rows, columns], kind="stable")
    pairs, taken = dict[int, int](), set[int]()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return np.array(list(pairs.items()), np.intp).reshape(-1, 2)


def place(first: Vector, second: Vector, pairs: Pairs) -> Placement:
    """Place the boxes of the first page on the second. With no pair, the two pages are laid edge to edge."""
    x, y, width, height = first.T
    if not len(pairs):
        return Placement(x, np.array([y, y]), width, height)
    here, there = first[pairs[:, 0]], second[pairs[:, 1]]
    scale = _weighted_median(there[:, 2] / here[:, 2], here[:, 2])
    moved = there[:, :2] - scale * here[:, :2]
    right = _weighted_median(moved[:, 0], here[:, 2])
    sound = np.flatnonzero(np.abs(moved[:, 0] - right) <= ASIDE * there[:, 3])
    sound = sound[np.argsort(here[sound, 1], kind="stable")]
    # A line never places itself, or any line with the same words would seem to be in its place.
    above = np.searchsorted(here[sound, 1], y, side="left") - 1
    below = np.searchsorted(here[sound, 1], y, side="right")
    last = len(sound) - 1
    nearest = np.array([np.where(above < 0, below, above), np.where(below > last, above, below)]).clip(
        0, last
    )
    return Placement(scale * x + right, scale * y + moved[sound[nearest], 1], scale * width, scale * height)


def _weighted_median(values: Vector, weights: Vector) -> float:
    order = np.argsort(values, kind="stable")
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])
