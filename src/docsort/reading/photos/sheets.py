"""Finds the sheets of paper in a photo.

The limits here were set on drawn photos of real scans, and so that the corpora's flatbed scans have no sheet.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.photos.outlines import Outline, fit_outlines
from docsort.reading.raster import Points

SIDE = 480  # Pixels: the longer side of the copy in which sheets are looked for.
STROKE = np.ones((7, 7), np.uint8)  # On that copy, print is thinner than this.
LEAST_AREA = 0.02  # Of the picture. The print on a smaller sheet is too small to read.
MOST_AREA = 0.9  # A scan that is cropped to its paper shows less of the lid than this leaves.
LEAST_SOLID = 0.8  # The share of its convex hull that a patch fills, if it is worth fitting sides to.
LEVELS = 8  # How many grey levels are tried as the one between table and paper.
SMOOTH = (0.02, 0.03, 0.045)  # The shares by which bare paper's light may change within three pixels.
DARK_NOISE = 8  # Grey levels, added to the light so that noise in the dark is no edge.
EDGE = 0.035  # The share by which it changes at the faintest edge of a sheet.
LEAST_SUPPORT = 0.7  # Of an outline's length. Shadows, fingers and a table's pattern hide the rest.
LEAST_OVERLAP = 0.85  # Between an outline and the patch that it was fitted to, of their union.
LEAST_IN_VIEW = 0.6  # Of an outline. Sides that meet further out belong to no one sheet.
INK_DEPTH = 0.12  # The share of the paper's light that print takes, at least.
LEAST_INK = 0.003  # The share of a sheet that is printed.
LEAST_BARE = 0.15  # The share of it that is bare, which on a tax form is a little more.
DIMMEST = 0.9  # Paper has at least this share of the light of the table around it.


def find_sheets(picture: Pixels) -> list[Outline]:
    """Return the outline of each printed sheet in a picture that is `SIDE` long. No two overlap."""
    unprinted = np.asarray(cv2.morphologyEx(picture, cv2.MORPH_CLOSE, STROKE), np.uint8)
    is_edge = cv2.dilate((_change(picture) > EDGE).view(np.uint8), np.ones((3, 3), np.uint8))
    found = []
    for contour in _patches(picture, unprinted):
        for outline in fit_outlines(contour, np.asarray(is_edge, np.uint8)):
            inside = outline.mask(picture.shape)
            if _fits(outline, inside, contour) and _is_printed_paper(picture, unprinted, inside):
                found.append((outline, inside))
    # Size counts too, since a shadow, a fold or a printed box outlines a part of a sheet as clearly.
    found.sort(key=lambda each: -(each[0].support ** 2) * np.count_nonzero(each[1]))
    sheets, taken = [], np.zeros_like(picture)
    for outline, inside in found:
        if not (taken & inside).any():
            sheets.append(outline)
            taken |= inside
    return sheets


def _patches(picture: Pixels, unprinted: Pixels) -> Iterator[Points]:
    """Yield the clockwise contour of each large patch that is lighter or smoother than what is around it."""
    darkest, lightest = np.quantile(unprinted[::4, ::4], (0.02, 0.99))
    masks = [unprinted > level for level in np.linspace(darkest, lightest, LEVELS + 2)[1:-1]]
    masks += [change < most for change in map(_change, (unprinted, picture)) for most in SMOOTH]
    for mask in masks:
        opened = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        for contour in cv2.findContours(opened, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            # The contour of a hole runs the other way, which gives its area the other sign.
            area = -cv2.contourArea(contour, oriented=True)
            is_sized = LEAST_AREA <= area / picture.size <= MOST_AREA
            if is_sized and area >= LEAST_SOLID * cv2.contourArea(cv2.convexHull(contour)):
                yield contour[::-1, 0].astype(float)


def _change(picture: Pixels) -> Points:
    """Return the share by which the light changes around each pixel."""
    gradient = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.asarray(gradient / (picture + np.float32(DARK_NOISE)))


def _fits(outline: Outline, inside: Pixels, contour: Points) -> bool:
    """Return whether an outline follows the picture's edges, lies mostly in view, and matches its patch."""
    area = cv2.contourArea(outline.corners.astype(np.float32))
    if outline.support < LEAST_SUPPORT or np.count_nonzero(inside) < LEAST_IN_VIEW * area:
        return False
    patch = np.asarray(cv2.fillPoly(np.zeros_like(inside), [contour.astype(np.int32)], (1,)), np.uint8)
    return bool(np.count_nonzero(inside & patch) >= LEAST_OVERLAP * np.count_nonzero(inside | patch))


def _is_printed_paper(picture: Pixels, unprinted: Pixels, inside: Pixels) -> bool:
    core = cv2.erode(inside, STROKE) > 0
    around = cv2.dilate(inside, STROKE, iterations=3) > inside
    if not (core.any() and around.any()):
        return False
    depth = 1 - picture[core] / (unprinted[core] + 0.1)
    is_printed = np.mean(depth > INK_DEPTH) >= LEAST_INK and np.mean(depth < EDGE) >= LEAST_BARE
    return bool(is_printed and np.median(unprinted[core]) >= DIMMEST * np.median(picture[around]))
