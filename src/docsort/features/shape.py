"""The Blurred Shape Model of a page: where its ink lies, on a coarse grid."""

import math
from functools import cache

import numpy as np

from docsort.ocr.runtime import Floats, Pixels
from docsort.reading.ink import evened
from docsort.reading.layout import Layout
from docsort.reading.raster import Raster, resize

GRID = 8
POINTS = 8 * GRID  # Along a side. With an even number to a cell, none lies on a centre, at no distance.
VIEW_PIXELS = 250_000  # Small print still shows at this size, so it is not taken for shading.


def shape(raster: Raster, layout: Layout) -> Floats:
    """Return the Blurred Shape Model of the page's frame."""
    frame = layout.frame
    width, height = (math.ceil(math.sqrt(VIEW_PIXELS * side)) for side in (frame.length, 1 / frame.length))
    return blurred(resize(evened(raster.cut(frame, width, height)), POINTS, POINTS))


def blurred(points: Pixels) -> Floats:
    """Return each cell's share of the votes, row by row. A point votes as strongly as it is dark."""
    votes = (255.0 - points.ravel()) @ _vote_shares()
    return np.asarray(votes / (votes.sum() or 1), np.float32)


@cache
def _vote_shares() -> Floats:
    """Return how each point splits its vote between its own cell and those around, by inverse distance."""
    points = (np.indices((POINTS, POINTS)).reshape(2, -1, 1) + 0.5) * GRID / POINTS
    cells = np.indices((GRID, GRID)).reshape(2, 1, -1)
    around = (np.abs(np.floor(points) - cells) <= 1).all(axis=0)
    votes = around / np.hypot(*(points - cells - 0.5))
    return np.asarray(votes / votes.sum(axis=1, keepdims=True), np.float32)
