"""The size of a page's body text, measured from its letters."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from docsort.reading.raster import Points, Raster, Region

CROP_HEIGHT = 96  # Enlarged, so that a letter's height is found to a fraction of a pixel.
SAMPLE = 24  # Lines at most. Each takes a few milliseconds.
# The height of capitals and tall letters, in ems. Times measures 0.68, Helvetica 0.73 and DejaVu 0.76.
TALL = 0.716
# Courier's letters are only 0.55 to 0.62 high, but it gives itself away by its even pitch.
SHORTEST, PITCH = 0.53, 0.6
REGULAR = 0.8  # How well letters keep to a grid: 1 for a typewriter, and about 0.3 for proportional prose.


class _Line(NamedTuple):
    tall: float
    centres: Points  # Of its letters, along the line.


def em_pixels(raster: Raster, lines: Sequence[Region]) -> float | None:
    """Return the font size, in pixels, that most of the text has. Return None if there are no letters."""
    if not lines:
        return None
    # Evenly through the text, so that a long line counts for more than a short one.
    ordered = sorted(lines, key=lambda line: line.height)
    reach = np.cumsum([line.length for line in ordered])
    picks = np.searchsorted(reach, (np.arange(SAMPLE) + 0.5) / SAMPLE * reach[-1]).tolist()
    measured = {index: _measured(raster, ordered[index]) for index in set(picks)}
    sample = [line for index in picks if (line := measured[index])]
    if not sample:
        return None
    tall = float(np.quantile([line.tall for line in sample], 0.5, method="lower"))
    body = [line.centres for line in sample if abs(line.tall / tall - 1) < 0.1]
    ems = np.geomspace(tall / TALL, tall / SHORTEST, 200)
    fits = sum(np.abs(np.exp(2j * np.pi * row / (PITCH * ems[:, None])).sum(axis=1)) for row in body)
    regular = max(map(len, body)) >= 8 and np.max(fits) >= REGULAR * sum(map(len, body))
    return float(ems[np.argmax(fits) if regular else 0])


def _measured(raster: Raster, line: Region) -> _Line | None:
    crop = raster.cut(line, max(1, round(CROP_HEIGHT * line.length)), CROP_HEIGHT)
    _, ink = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T / CROP_HEIGHT
    # Letters cross the middle of the line. Specks, rules and pieces of the neighbouring lines do not.
    letters = (top < 0.55) & (top + height > 0.5) & (height > 0.15) & (height < 1)
    if np.count_nonzero(letters) < 2:
        return None
    heights = height[letters]
    tall = float(np.median(heights[heights > 0.86 * np.quantile(heights, 0.92)]))
    single = letters & (width < 1.3 * tall)  # Not two that touch.
    return _Line(tall * line.height, (left + width / 2)[single] * line.height)
