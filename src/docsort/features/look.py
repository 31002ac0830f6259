"""How a page looks, from what the text detector has already computed."""

from __future__ import annotations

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


def look(layout: Layout) -> Floats:
    """The feature maps' means on a 3 by 3 grid and their spread, then the outline: shape, lines and ink."""
    bands = np.array_split(layout.maps, 3, axis=1)
    grid = [cell.mean(axis=(1, 2)) for band in bands for cell in np.array_split(band, 3, axis=2)]
    length = median([line.length for line in layout.lines] or [3])
    outline = np.log([layout.frame.length**2, len(layout.lines) + 2, layout.ink + 0.003, length]) / 2
    parts = np.ravel(grid) / GRID_SCALE, layout.maps.std(axis=(1, 2)) / SPREAD_SCALE, outline / OUTLINE_SCALE
    # Rounded as it is stored, so that a document is exactly like itself once learned.
    return np.concatenate(parts).astype(np.float16).astype(np.float32)


def likeness(these: Floats, those: Floats) -> Floats:
    """From 0 to 1, for each pair of rows."""
    inside = _closeness(these[:, :-OUTLINE], those[:, :-OUTLINE])
    outline = _closeness(these[:, -OUTLINE:], those[:, -OUTLINE:])
    return inside + np.float32(OUTLINE_SHARE) * (outline - inside)


def _closeness(these: Floats, those: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", these, these)[:, None] + np.einsum("ij,ij->i", those, those)
    return np.asarray(np.exp(-(squares - 2 * these @ those.T).clip(0)), np.float32)
