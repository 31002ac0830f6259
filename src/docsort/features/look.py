"""How a page looks, from what the text detector has already computed."""

import hashlib
from functools import cache
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from docsort.ocr.runtime import Floats

if TYPE_CHECKING:
    from docsort.reading.layout import Layout

# Each part is divided by the root of a squared distance typical of two unrelated scans.
GRID_SCALE = 200**0.5
SPREAD_SCALE = 8**0.5
OUTLINE_SCALE = 2**0.5
OUTLINE = 4  # How many values at the end of a look describe the page's outline.
OUTLINE_SHARE = 0.23
SKETCH = 65  # Values. They give a squared distance to within about a fifth.


def look(layout: Layout) -> Floats:
    """Return the vector that describes how a page looks.

    It holds the feature maps' means on a 3 by 3 grid and their spread, then the outline: shape, lines and
    ink.
    """
    layout = layout.shortened or layout
    bands = np.array_split(layout.maps, 3, axis=1)
    grid = [cell.mean(axis=(1, 2)) for band in bands for cell in np.array_split(band, 3, axis=2)]
    length = median([line.length for line in layout.lines] or [3])
    outline = np.log([layout.frame.length**2, len(layout.lines) + 2, layout.ink + 0.003, length]) / 2
    parts = np.ravel(grid) / GRID_SCALE, layout.maps.std(axis=(1, 2)) / SPREAD_SCALE, outline / OUTLINE_SCALE
    # Rounded as it is stored, so that a document is exactly like itself once learned.
    return unpacked(packed(np.concatenate(parts)))


def proportion(look: Floats) -> float:
    """Return the width of the page's ink over its height."""
    return float(np.exp(look[-OUTLINE] * OUTLINE_SCALE))


def packed(look: Floats) -> bytes:
    """Return a look as bytes, about one for each value, since looks are most of a large model.

    The rounding moves a likeness by about 0.001.
    """
    step = np.float16(max(np.abs(look[:-OUTLINE]).max() / 127, 1e-4))
    exact = np.array([step, *look[-OUTLINE:]], "<f2")
    return exact.tobytes() + np.round(look[:-OUTLINE] / np.float32(step)).astype(np.int8).tobytes()


def unpacked(data: bytes) -> Floats:
    """Return the look that `packed` stored."""
    exact = np.frombuffer(data, "<f2", 1 + OUTLINE).astype(np.float32)
    return np.concatenate([np.frombuffer(data, np.int8, offset=2 * len(exact)) * exact[0], exact[1:]])


def sketch(look: Floats) -> Floats:
    """Return a short look at about the same distance from others: sums of its values, with random signs."""
    inside = look[:-OUTLINE] * _signs(len(look) - OUTLINE)
    sums = np.bincount(np.arange(len(inside)) % (SKETCH - OUTLINE), inside, SKETCH - OUTLINE)
    return np.concatenate([sums, look[-OUTLINE:]]).astype(np.float32)


@cache
def _signs(count: int) -> Floats:
    """Return fixed random signs.

    They come from a hash, since sketches are stored, and NumPy's random numbers may change.
    """
    return np.frombuffer(hashlib.shake_128().digest(count), np.uint8).astype(np.float32) % 2 * 2 - 1


def likeness(these: Floats, those: Floats) -> Floats:
    """Return the likeness of each pair of looks, from 0 to 1. Each row is one look."""
    inside = _closeness(these[:, :-OUTLINE], those[:, :-OUTLINE])
    outline = _closeness(these[:, -OUTLINE:], those[:, -OUTLINE:])
    return inside + np.float32(OUTLINE_SHARE) * (outline - inside)


def _closeness(these: Floats, those: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", these, these)[:, None] + np.einsum("ij,ij->i", those, those)
    return np.asarray(np.exp(-(squares - 2 * these @ those.T).clip(0)), np.float32)
