"""The size of a page's body text, measured from its letters."""

from collections.abc import Sequence

import cv2
import numpy as np

from docsort.reading.raster import Raster, Region

CROP_HEIGHT = 96
SAMPLE = 24  # Lines. More change the result by under a hundredth.
# The height of capitals and tall letters in ems: Times has 0.68, Helvetica 0.72, Courier 0.61, Verdana 0.76.
TALL = 0.705
TALL_RANGE = (0.57, 0.78)
PITCH = 0.6  # Ems from letter to letter in Courier and most other fonts of fixed width.
REGULAR = 0.75  # How well letters keep to a grid. Fixed-width fonts give over 0.85, and others under 0.65.


def em_pixels(raster: Raster, lines: Sequence[Region]) -> float | None:
    """The font size, in pixels, that most of the text has. None where there are no letters."""
    if not lines:
        return None
    # Evenly through the text, so that a long line counts for more than a short one.
    ordered = sorted(lines, key=lambda line: line.height)
    reach = np.cumsum([line.length for line in ordered])
    picks = np.searchsorted(reach, (np.arange(SAMPLE) + 0.5) / SAMPLE * reach[-1]).tolist()
    measured = {index: _em(raster, ordered[index]) for index in set(picks)}
    sizes = [size for index in picks if (size := measured[index])]
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes else None


def _em(raster: Raster, line: Region) -> float | None:
    crop = raster.cut(line, max(1, round(CROP_HEIGHT * line.length)), CROP_HEIGHT)
    _, ink = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    letters = (top < CROP_HEIGHT * 0.55) & (top + height > CROP_HEIGHT * 0.5) & (height > CROP_HEIGHT * 0.15)
    letters &= height < CROP_HEIGHT
    if np.count_nonzero(letters) < 3:
        return None
    heights = height[letters]
    tall = float(np.median(heights[heights > 0.86 * np.quantile(heights, 0.92)]))
    em = tall / TALL
    # Fonts of fixed width differ more in the height of their letters than in their pitch.
    centres = (left + width / 2)[letters]
    pitches = tall * np.geomspace(PITCH / TALL_RANGE[1], PITCH / TALL_RANGE[0], 200)
    regularity = np.abs(np.exp(2j * np.pi * centres / pitches[:, None]).mean(axis=1))
    if len(centres) >= 12 and regularity.max() >= REGULAR:
        em = pitches[regularity.argmax()] / PITCH
    return em * line.height / CROP_HEIGHT
