"""Choosing the pages whose stored pictures are worth examining."""

import math

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Raster

SMALL_PIXELS = 150_000  # The page is looked at on a copy of at least this size.
STROKE_DEPTH = 32  # Grey levels below the paper. Above the noise of a blank scan, once it is reduced.
LITTLE_PRINT = 0.012  # Of the page. Three times what a blank page may have; about 3% of real pages have less.
DARK_FILL = 160  # Decoders fill with white, black or mid-grey, and paper is lighter than the last two.


def looks_unfinished(pixels: Pixels) -> bool:
    """Say whether a page has little print, or a last third of one dark colour, as if decoding had stopped."""
    small, _ = Raster(pixels).reduced(math.sqrt(pixels.size / SMALL_PIXELS))
    last_third = small[len(small) * 2 // 3 :]
    if last_third.min() == last_third.max() < DARK_FILL:
        return True
    # Damage draws long streaks. Print has paper on both sides, and above and below.
    across, down = (
        cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones(shape, np.uint8)) for shape in ((1, 7), (7, 1))
    )
    return bool(np.count_nonzero(np.minimum(across, down) > STROKE_DEPTH) < LITTLE_PRINT * small.size)
