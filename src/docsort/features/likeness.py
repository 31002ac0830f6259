"""How like a cropped picture one place on a page is."""

import math
from dataclasses import replace

import cv2
import numpy as np

from docsort.ocr.runtime import Floats, Pixels
from docsort.reading.raster import Raster, Region, resize

SIDE = 56


def trimmed(picture: Pixels) -> Pixels:
    if min(picture.shape) < 12:
        raise ValueError("is too small to show a logo. Crop it from a larger scan.")
    if np.ptp(picture) < 20:
        raise ValueError("is blank. Crop a picture that shows the logo.")
    ink = cv2.threshold(picture, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    x, y, width, height = cv2.boundingRect(ink)
    return np.pad(
        picture[y : y + height, x : x + width],
        round(0.06 * math.sqrt(width * height)),
        constant_values=picture.max(),
    )


class Pattern:
    def __init__(self, mark: Pixels) -> None:
        scale = SIDE / math.sqrt(mark.size)
        self._grey = resize(mark, round(mark.shape[1] * scale), round(mark.shape[0] * scale))

    def likeness(self, raster: Raster, place: Region) -> float:
        height, width = self._grey.shape
        around = replace(place, width=place.width * (1 + 24 / width), height=place.height * (1 + 24 / height))
        view = raster.cut(around, width + 24, height + 24)
        warp = np.array([[1, 0, 12], [0, 1, 12]], np.float32)
        try:
            for blur in (9, 3):
                cv2.findTransformECC(
                    self._grey, view, warp, cv2.MOTION_AFFINE, (3, 12, 0.002), np.ones_like(view), blur
                )
        except cv2.error:
            return 0.0
        seen = cv2.warpAffine(view, warp, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return float(np.vdot(_edges(self._grey), _edges(np.asarray(seen, np.uint8))))


def _edges(grey: Pixels) -> Floats:
    edges = np.array(cv2.spatialGradient(grey), np.float32)
    return np.asarray(edges / (np.linalg.norm(edges) + 1), np.float32)
