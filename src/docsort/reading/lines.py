"""Cuts a line of text out of its page, as OCR engines take it."""

from dataclasses import replace

import cv2
import numpy as np

from docsort.ocr.engine import LINE_HEIGHT
from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Raster, Region


def line_picture(raster: Raster, line: Region) -> Pixels:
    """Return the line level, at the height that engines read, and at full contrast."""
    width = max(1, round(LINE_HEIGHT * line.length))
    crop = raster.cut(replace(line, height=line.height * 0.92), width, LINE_HEIGHT)
    return np.asarray(cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX), np.uint8)
