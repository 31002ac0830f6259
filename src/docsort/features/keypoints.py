"""SIFT descriptors of a page."""

import math
from statistics import median

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.ink import evened
from docsort.reading.layout import Layout
from docsort.reading.raster import Raster

# Pixels. Ordinary print at 30% of 300 dpi, where Augereau et al. work. A file's stated dpi is often wrong.
LINE_HEIGHT = 13
# A little over an A4 page at that scale. It bounds the time, and sizes a bare picture.
MAX_PIXELS = 1_000_000
MAX_KEYPOINTS = 1000  # About 170 KB once stored.


def keypoints(raster: Raster, layout: Layout) -> Pixels:
    """Return a row of 128 SIFT values for each keypoint of the page, the largest first. There may be none."""
    frame = layout.frame
    scale = math.sqrt(MAX_PIXELS / (frame.width * frame.height))
    if layout.lines:
        scale = min(scale, LINE_HEIGHT / median(line.height for line in layout.lines))
    view = raster.cut(frame, math.ceil(frame.width * scale), math.ceil(frame.height * scale))
    points, descriptors = cv2.SIFT.create().detectAndCompute(evened(view), None)
    if not points:
        return np.empty((0, 128), np.uint8)
    # On a full page the strongest are all letters. The largest keep the logo and the layout.
    largest = np.argsort([-point.size for point in points], kind="stable")[:MAX_KEYPOINTS]
    return np.asarray(descriptors, np.uint8)[largest]
