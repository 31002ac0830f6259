"""Telling marks from what handling and the scanner leave: edges, folds, dust, staples and punch holes."""

from itertools import product

import cv2
import numpy as np

from docsort.features.blanks.depths import MM, Plane, blurred, kernel, noise_floor

# In millimetres.
EDGE = 15  # How far the scanner's lid and a turned corner reach into the page.
HOLE, HOLE_MARGIN = 10, 25  # The widest punch hole with its shadow, and how far in it may lie.
JOIN = 1.5  # Ink this close is one mark: a word, or a stroke that a 1-bit scan broke up.
THINNEST = 0.85  # Staples, hairs and creases are thinner. A line of 6-point print is thicker.
LEAST_AREA = 1.5  # Squared. Two specks side by side have less, and a page number more.
# On a grid of so many cells a side, the darkest places of random speckle differ by less than this factor.
CELLS, EVEN = 12, 3


def wear_in(depth: Plane) -> Plane:
    """Return a mask of the scan's edges, streaks and folds."""
    edges = _edges(depth)
    inked = (_inked(depth) & ~edges).view(np.uint8)
    return np.asarray(edges | _lines(inked) | _lines(inked.T.copy()).T)


def marks_in(depth: Plane, clear: Plane, least_area: float = LEAST_AREA) -> Plane:
    """Return a mask of the ink within `clear` that is not dust, hairs, staples or a row of punch holes."""
    inked = (_inked(depth) & clear).view(np.uint8)
    _, groups, boxes, centres = cv2.connectedComponentsWithStats(cv2.dilate(inked, kernel(JOIN, JOIN)))
    groups = groups.astype(np.intp) * inked
    kept = np.bincount(groups[inked > 0], minlength=len(boxes)) >= least_area * MM**2
    for group in np.flatnonzero(kept):
        left, top, width, height, _ = boxes[group]
        points = np.argwhere(groups[top : top + height, left : left + width] == group)
        across = points @ np.linalg.eigh(np.cov(points.T))[1][:, 0]
        kept[group] = np.ptp(np.quantile(across, (0.05, 0.95))) > THINNEST * MM  # Whatever dust lies near.
    sizes, page = boxes[:, 2:4] / MM - JOIN, np.array(depth.shape[::-1])
    for axis, side in product((0, 1), (centres, page - centres)):
        row: Plane = kept & (side[:, axis] < HOLE_MARGIN * MM) & (sizes.max(axis=1) < HOLE)
        if _is_punched(sizes[row], (centres[row] - page / 2)[:, 1 - axis] / MM):
            kept[row] = False
    return np.asarray(kept[groups])


def is_even(depth: Plane) -> bool:
    """Return whether no place stands out, as on a page of one shade or with speckle from edge to edge."""
    bands = np.array_split(blurred(depth, JOIN), CELLS)
    peaks = [cell.max() for band in bands for cell in np.array_split(band, CELLS, axis=1)]
    return bool(max(peaks) <= EVEN * min(peaks))


def _inked(depth: Plane) -> Plane:
    """Return a mask of the ink.

    Each mark is measured against its own peak, so that a black speck is no wider than a grey one.
    """
    return np.asarray(depth > np.maximum(noise_floor(depth), 0.45 * cv2.dilate(depth, kernel(1.2, 1.2))))


def _is_punched(sizes: Plane, from_middle: Plane) -> bool:
    """Return whether marks are punch holes: alike, well apart, and even about the middle of their side."""
    if len(sizes) < 2:
        return False
    return bool(np.ptp(sizes, axis=0).max() < 3 and abs(from_middle.mean()) < HOLE < np.ptp(from_middle) / 4)


def _edges(depth: Plane) -> Plane:
    """Return a mask of the rim of the scan, and of solid shade that reaches in from it."""
    inked = np.pad(
        depth[2 * MM : -2 * MM, 2 * MM : -2 * MM] > noise_floor(depth), 2 * MM, constant_values=True
    )
    _, parts = cv2.connectedComponents(
        cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_OPEN, kernel(1.2, 1.2))
    )
    shade = cv2.dilate((parts == parts[0, 0]).view(np.uint8), kernel(2, 2))
    shade[EDGE * MM : -EDGE * MM, EDGE * MM : -EDGE * MM] = 0
    return shade > 0


def _lines(inked: Plane) -> Plane:
    """Return a mask of streaks, folds and the paper's outline: thin, and from side to side, if with gaps."""
    thin = inked - cv2.morphologyEx(inked, cv2.MORPH_OPEN, kernel(0, 2))
    runs = cv2.morphologyEx(thin, cv2.MORPH_OPEN, kernel(4, 0))
    _, parts, boxes, centres = cv2.connectedComponentsWithStats(
        cv2.dilate(runs, kernel(inked.shape[1] / MM / 7, 0.7))
    )
    width, area = boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_AREA]
    outline = np.minimum(centres[:, 1], len(inked) - centres[:, 1]) < EDGE * MM / 2
    is_line = (outline | (width > 0.85 * inked.shape[1])) & (area < 4 * MM * width)
    return cv2.dilate(runs * is_line[parts], kernel(4, 1)) > 0
