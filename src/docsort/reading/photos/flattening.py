"""Turns a sheet in a photo into what a scanner would have seen."""

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.photos.outlines import camera
from docsort.reading.raster import Points, resize

TRIM = 0.004  # Of the photo's longer side: the strip along a sheet's edge that may still show the table.
LIGHT_PIXELS = 240  # The longer side of the copy on which the light is measured.
LIGHT_REACH = 15  # On that copy. What is dark and narrower than this is print, and what is wider is shade.
DEEPEST_SHADE = 0.5  # Of the paper's usual light. Anything darker is print, however wide.
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


def flattened(photo: Pixels, corners: Points) -> Pixels:
    """Return the sheet with these clockwise corners as a rectangle of evenly lit, white paper."""
    tops = np.roll(corners, -1, axis=0) - corners
    corners = np.roll(corners, -int((tops[:, 0] / np.hypot(*tops.T)).argmax()), axis=0)  # Turns it least.
    size, trim = _true_size(corners, photo), TRIM * max(photo.shape)
    target = _SQUARE * (size + 2 * trim) - trim
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), target.astype(np.float32))
    shape = size.round().astype(int).tolist()
    # What the picture cuts off is made as light as any paper, so that it is never taken for ink.
    sheet = cv2.warpPerspective(photo, matrix, shape, flags=cv2.INTER_CUBIC, borderValue=(0,))
    is_cut_off = cv2.warpPerspective(np.pad(np.ones_like(photo[4:, 4:]), 2), matrix, shape, flags=0) == 0
    lit = cv2.divide(sheet, _light(np.asarray(sheet, np.uint8)), scale=255)
    lit[is_cut_off] = 255
    return np.asarray(lit, np.uint8)


def _true_size(corners: Points, photo: Pixels) -> Points:
    """Return the sheet's width and height without foreshortening, at the photo's own resolution."""
    in_space = np.linalg.solve(
        camera(photo), cv2.getPerspectiveTransform(_SQUARE, corners.astype(np.float32))
    )
    sides = np.linalg.norm(in_space[:, :2], axis=0)  # Up to one factor.
    area = cv2.contourArea(corners.astype(np.float32))
    return np.asarray(sides * np.sqrt(area / sides.prod()), float)


def _light(sheet: Pixels) -> Pixels:
    """Return the grey that bare paper has at each place."""
    height, width = sheet.shape
    scale = LIGHT_PIXELS / max(height, width)
    small = resize(sheet, max(1, round(width * scale)), max(1, round(height * scale)))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((LIGHT_REACH, LIGHT_REACH), np.uint8))
    paper = np.maximum(paper, 1 + int(DEEPEST_SHADE * np.quantile(paper, 0.75)))
    return np.asarray(cv2.resize(paper, (width, height)), np.uint8)
