"""A page as depths: the share of the paper's light that is missing at each place."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from docsort.reading.page import Page

Plane = NDArray[Any]

MM = 4  # Pixels to the millimetre, at which a pencil line still shows.
NARROWEST_ROLL, LONGEST_ROLL = 57, 4000  # Millimetres.
DARKEST_PAPER = 100  # Grey level. Tinted paper is lighter, and anything darker is printed.
MUCH_BLACK = 0.05  # Of a page's middle. A 1-bit scan turns show-through black, but seldom this much.
FAINTEST = 0.035  # The depth of the faintest mark, once smoothed. JPEG and paper grain stay below.


def depth_of(page: Page) -> Plane:
    """Return the page's smoothed depths, at `MM` pixels to the millimetre."""
    factor = _pixels_per_mm(page) / MM
    size = [max(8 * MM, round(side / factor)) for side in (page.raster.width, page.raster.height)]
    grey = cv2.resize(page.raster.reduced(max(1, factor))[0], size, interpolation=cv2.INTER_AREA)
    coarse = cv2.copyMakeBorder(grey[::8, ::8], 10, 10, 10, 10, cv2.BORDER_REFLECT)
    level = max(1.0, float(np.median(coarse)))
    # Lighting varies by less than a tenth. What varies more is a picture.
    paper = cv2.medianBlur(coarse, 21)[10:-10, 10:-10].astype(np.float32).clip(0.9 * level, 1.1 * level)
    depth = 1 - grey / cv2.resize(blurred(paper, 0.5), size)
    return blurred(np.maximum(depth, -depth - 0.2), 0.15)  # White on grey is a mark too.


def is_black(page: Page) -> bool:
    """Return whether the page is darker than any paper, or has more black in its middle than `MUCH_BLACK`."""
    pixels = page.raster.reduced(1.5 * _pixels_per_mm(page) / MM)[0][::2, ::2]
    paper = np.median(pixels[::4, ::4])
    top, left = (side // 8 for side in pixels.shape)
    black = (pixels[top : -top or None, left : -left or None] < 0.6 * paper).mean()
    return bool(paper < DARKEST_PAPER or black > MUCH_BLACK)


def noise_floor(depth: Plane) -> float:
    """Return the depth above which a place counts as ink and not as noise."""
    noise = -float(np.quantile(depth[::3, ::3], 0.16))  # Ink is on the other side of zero.
    return max(FAINTEST, 4.5 * min(noise, 0.02))


def blurred(plane: Plane, mm: float) -> Plane:
    """Return the plane under a Gaussian blur of so many millimetres."""
    return cv2.GaussianBlur(plane, (0, 0), mm * MM)


def kernel(width_mm: float, height_mm: float) -> Plane:
    """Return a rectangular kernel of at least this size, with odd sides."""
    return np.ones((math.ceil(height_mm * MM) | 1, math.ceil(width_mm * MM) | 1), np.uint8)


def _pixels_per_mm(page: Page) -> float:
    """Return the page's likely resolution.

    A file may state any size. What no feeder takes is read as A4, or as a till roll if it is slender.
    """
    short, side = sorted((page.raster.width, page.raster.height))
    stated = max(page.scale.size_mm) if page.scale else 0
    likely = min(max(297, NARROWEST_ROLL * side / short), LONGEST_ROLL)
    return float(side / (stated if 50 <= stated <= 450 else likely))
