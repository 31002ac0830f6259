"""A page's size and a tiny picture of its ink, which take no search for text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from docsort.features.paper import PAPERS, misfit

if TYPE_CHECKING:
    from docsort.reading.page import Page

CELLS = (24, 12)  # Down and across. Finer and coarser grids told later pages from first ones no better.
# The size is the picture's, in pixels. `cut_to_paper` says that it is of no standard sheet.
INK_MAP = np.dtype([("size", "<f4", 2), ("cut_to_paper", "?"), ("ink", "i1", CELLS[0] * CELLS[1])])
STANDARD = 0.03  # A picture whose shape is this near to a standard sheet's may be of any paper on a flatbed.


def ink_maps(pages: Iterable[Page]) -> NDArray[np.void]:
    """Return a record of the form `INK_MAP` for each page."""
    return np.array([_ink_map(page) for page in pages], INK_MAP)


def likeness(these: NDArray[np.void], those: NDArray[np.void]) -> NDArray[np.float64]:
    """Return how alike the ink lies on each two pages, from -1 to 1."""
    one, other = these["ink"].astype(np.float64), those["ink"].astype(np.float64)
    norms = np.outer(np.linalg.norm(one, axis=1), np.linalg.norm(other, axis=1))
    return np.asarray(one @ other.T / (norms + 1))


def _ink_map(page: Page) -> tuple[Any, ...]:
    width, height = page.raster.width, page.raster.height
    across, down = page.ink_points.T
    counts, _, _ = np.histogram2d(down, across, CELLS, ((0, height), (0, width)))
    ink = np.sqrt(cv2.GaussianBlur(counts, (0, 0), 1)).ravel()
    ink -= ink.mean()
    shape = 1, max(width, height) / min(width, height)
    is_standard = any(misfit(shape, (1, long / short)) < STANDARD for short, long in PAPERS.values())
    return (width, height), not is_standard, np.round(127 * ink / (np.abs(ink).max() + 1e-9))
