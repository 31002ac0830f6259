"""Telling ink from paper."""

import math

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Points, Raster

INK_PIXELS = 150_000  # Ink is looked for on a copy of at least this size,
INK_SIDE = 150  # and this wide, or the print of a long roll would blur into grey.
FAINTEST_INK = 14  # Grey levels below the paper around it. Scanner noise stays under this once reduced.
# The least and the most gain in contrast for a second look. The most finds print of 3% in a clean scan.
CONTRAST_GAIN = (3, 10)
NOISE_PEAK = 2.5  # The deepest noise, over its median depth. A gain that makes ink of it is too much.
SPECK_PIXELS = 12  # On that copy: about a square millimetre or two.


def evened(view: Pixels) -> Pixels:
    """Return the view with white paper and dark ink, so that faded, shaded and 1-bit scans look alike."""
    paper = cv2.morphologyEx(view, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    flat = 255 - cv2.divide(paper - view, np.maximum(paper, int(paper.mean() * 0.6) + 1), scale=255)
    darkest = min(float(np.quantile(flat[::3, ::3], 0.005)), 200)
    return np.asarray(cv2.LUT(flat, np.interp(np.arange(256), (darkest, 250), (0, 255)).astype(np.uint8)))


def boost_contrast(raster: Raster) -> Raster:
    """Return the page with whatever differs a little from the paper, be it darker or lighter, as ink."""
    pixels, _ = raster.reduced(1)
    noise = NOISE_PEAK * float(np.median(_depth(raster)[0][::3, ::3]))
    gain = np.clip(FAINTEST_INK / max(noise, 1), *CONTRAST_GAIN)
    ink = gain * np.abs(np.arange(256) - np.median(pixels[::16, ::16]))
    return Raster(np.asarray(cv2.LUT(pixels, (255 - ink.clip(0, 255)).astype(np.uint8))))


def marked_share(raster: Raster) -> float:
    """Return the share of the page under ink that is more than a speck."""
    inked, _ = _inked(raster)
    areas = cv2.connectedComponentsWithStats(inked)[2][1:, cv2.CC_STAT_AREA]
    return float(areas[areas > SPECK_PIXELS].sum() / inked.size)


def _depth(raster: Raster) -> tuple[Pixels, int]:
    """Return how much darker a reduced page is than the paper around, and the factor of its reduction.

    That leaves out shadows and scanner lids.
    """
    by_area = math.sqrt(raster.width * raster.height / INK_PIXELS)
    small, factor = raster.reduced(min(by_area, max(1, min(raster.width, raster.height) / INK_SIDE)))
    return np.asarray(
        cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)), np.uint8
    ), factor


def _inked(raster: Raster) -> tuple[Pixels, int]:
    """Return where a reduced page has ink, and the factor of its reduction."""
    depth, factor = _depth(raster)
    split, _ = cv2.threshold(depth, 0, 1, cv2.THRESH_OTSU)
    return (depth > max(FAINTEST_INK, 0.7 * split)).view(np.uint8), factor


def ink_points(raster: Raster) -> tuple[Points, float]:
    """Return a sample of inked places, and the share of the page that is inked."""
    small, factor = _inked(raster)
    found = cv2.findNonZero(small)
    points = np.empty((0, 2)) if found is None else found.reshape(-1, 2)
    return (points[:: 1 + len(points) // 8_000] + 0.5) * factor, len(points) / small.size
