"""Taking away what shows through from the other side of a sheet."""

from contextlib import suppress

import cv2
import numpy as np

from docsort.features.blanks.depths import FAINTEST, MM, Plane, blurred, kernel
from docsort.features.blanks.marks import marks_in

LEAST_CORRELATION = 0.5  # The least correlation with the mirrored front.
MOST_INK = 0.7  # Of the front's. A page with more is printed itself.
FAINT_DEPTH = 0.14  # With no front to compare, it must be fainter than this,
FAINT_SHARPNESS = 0.16  # have less of its depth in fine detail (faded writing has 0.2 or more),
FAINT_AREA = 600  # and cover more square millimetres than a note or a stamp.


def without_front(depth: Plane, clear: Plane, mirror: Plane) -> Plane | None:
    """Return the depths that are left once the mirrored front is taken away.

    Return None if the page has too much ink for show-through, or the front has none.
    """
    # Paper scatters light, by an amount that a mix of blurs finds.
    blurs = np.stack([blurred(mirror, width) for width in (0.1, 0.3, 0.7, 2)], axis=-1)
    rest = depth - blurs @ np.linalg.lstsq(blurs[clear][::7], depth[clear][::7])[0]
    # The fit is rough where the front has ink, most of all in a 1-bit scan. Allow what is usual for so much.
    levels = (cv2.dilate(blurs[..., 1], kernel(0.7, 0.7)) * 10).astype(np.int8) * clear
    if not levels.any() or depth[levels > 0].sum() > MOST_INK * mirror[levels > 0].sum():
        return None
    allowed = np.zeros_like(rest)
    for level in np.unique(levels[levels > 0]):
        allowed[levels == level] = max(0, 1.2 * np.quantile(rest[levels == level], 0.98))
    return np.asarray(np.where(rest > 0, np.maximum(rest - allowed, 0), rest * (levels <= 0)))


def laid_over(front: Plane, depth: Plane) -> Plane | None:
    """Return the front, mirrored and moved to where it matches the page best, or None if it matches nowhere.

    The two sides are seldom cropped alike.
    """
    height, width = depth.shape
    # Capped, so that a black note or hole does not outweigh faint show-through.
    depth = depth.clip(0, max(FAINTEST, float(np.quantile(depth[::3, ::3], 0.99))))
    coarse = _shrunk(depth, 8)
    padded, tries = np.pad(coarse, 8), []
    for mirrored in (np.rot90(front.T, turns) for turns in range(4)):
        if np.abs(np.log(np.divide(mirrored.shape, depth.shape))).max() < 0.2:
            small, centre = _shrunk(mirrored, 8), np.divide(mirrored.shape[::-1], 16)
            for angle in range(-3, 4):
                matrix: Plane = cv2.getRotationMatrix2D(centre.tolist(), angle, 1)
                matrix[:, 2] += centre - (width / 16, height / 16)
                scores = cv2.matchTemplate(padded, _moved(small, matrix, coarse), cv2.TM_CCOEFF_NORMED)
                _, score, _, place = cv2.minMaxLoc(scores)
                matrix[:, 2] -= matrix[:, :2] @ np.subtract(place, 8)
                tries.append((score, mirrored, matrix.astype(np.float32)))
    score, front, matrix = max(tries, key=lambda each: each[0], default=(0, front, front))
    with suppress(cv2.error):  # Raised where the search finds nothing.
        if score > LEAST_CORRELATION / 2:
            for factor in (4, 2):
                matrix[:, 2] *= 2
                until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-4
                pair = _shrunk(depth, factor), _shrunk(front, factor)
                score, matrix = cv2.findTransformECC(*pair, matrix, cv2.MOTION_AFFINE, until)
            matrix[:, 2] *= 2
            return _moved(front, matrix, depth) if score > LEAST_CORRELATION else None
    return None


def without_faint_print(depth: Plane, clear: Plane) -> Plane | None:
    """Return what stands out from widespread, faint and blurred print, or None if the page has none."""
    marks = marks_in(depth, clear)
    if marks.sum() < FAINT_AREA * MM**2:
        return None
    fine = depth - blurred(depth, 0.3)
    deepest, sharpest = (float(np.quantile(each[marks], 0.9)) for each in (depth, fine))
    if deepest > FAINT_DEPTH or sharpest > FAINT_SHARPNESS * deepest:
        return None
    return np.asarray(np.maximum(depth - 1.4 * deepest, 1.5 * fine))


def _moved(plane: Plane, matrix: Plane, like: Plane) -> Plane:
    return cv2.warpAffine(plane, matrix, like.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _shrunk(plane: Plane, factor: int) -> Plane:
    return cv2.resize(plane, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
