"""Finding the logo in the picture that someone cropped: loosely, askew, or with scraps of other print."""

import math

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.ink import FAINTEST_INK
from docsort.reading.raster import resize

# A picture's side is the square root of its area, whatever its shape.
WORKING_SIDE = 320  # Enough for a logo that fills a fifth of the picture's width.
LEAST_SIDE = 14  # Below this, two letters cannot be told from two others.
# As shares of the side, set by eye.
LETTER_GAP = 0.024  # Ink this close is one piece, so a cut word goes as a whole.
MARGIN = 0.06  # Paper that is kept, since a plain shape is known by its outline.
SPECK = 0.005  # Of the ink in the largest piece.
CORE_LENGTH = 3  # In heights. Sought whole, names five or more heights long were often missed.
MAX_LEAN = 12  # Degrees.


def side(pixels: Pixels) -> float:
    """Return the square root of a picture's area."""
    return math.sqrt(pixels.size)


def scaled(pixels: Pixels, to_side: float) -> Pixels:
    """Return the picture resized, in proportion, so that the square root of its area is `to_side`."""
    height, width = (max(3, round(length * to_side / side(pixels))) for length in pixels.shape)
    return resize(pixels, width, height)


def trimmed(picture: Pixels) -> Pixels:
    """Return the logo with a narrow margin, lying on its long side.

    Raises ValueError if the picture is blank or the logo is too small.
    """
    _check_size(picture)
    grey = scaled(picture, min(WORKING_SIDE, side(picture)))
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    ink = cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    if ink.all() or not ink.any() or smooth[ink == 0].mean() - smooth[ink == 1].mean() < FAINTEST_INK:
        raise ValueError("is blank or all one shade. Crop the logo with a little paper around it.")
    x, y, width, height = cv2.boundingRect(_own_ink(np.asarray(ink, np.uint8)))
    margin = round(MARGIN * math.sqrt(width * height))
    # Beyond a tight crop lies paper. Beyond one that is mostly ink at its edge may lie more ink.
    if np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).mean() < 0.5:
        grey = np.pad(grey, margin, constant_values=np.median(grey[ink == 0]))
        x, y = x + margin, y + margin
    mark = grey[max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin]
    _check_size(mark)
    return mark if mark.shape[1] >= mark.shape[0] else np.rot90(mark).copy()


def inset(mark: Pixels) -> int:
    """Return how many columns to leave off each end of a long logo.

    A slight error in size or lean shows most there.
    """
    height, width = mark.shape
    cuts = range((width - CORE_LENGTH * height) // 2, 0, -1)
    # The middle may be the gap between a mark and a name.
    return next((cut for cut in cuts if mark[:, cut:-cut].std() > mark.std() / 2), 0)


def lean(mark: Pixels) -> float:
    """Return the angle at which the picture's rows run, in radians. Some logos lean by design."""
    grey = scaled(mark, WORKING_SIDE / 3)

    def crispness(angle: float) -> float:
        view = cv2.GaussianBlur(levelled(grey, angle), (5, 5), 1)
        return sum(float(np.square(np.diff(view.mean(axis))).sum()) * view.shape[axis] for axis in (0, 1))

    return max(map(math.radians, range(-MAX_LEAN, MAX_LEAN + 1)), key=crispness)


def levelled(pixels: Pixels, angle: float) -> Pixels:
    """Return the picture turned so that rows which ran at this angle are level."""
    height, width = pixels.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(angle), 1)
    return np.asarray(
        cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE), np.uint8
    )


def _own_ink(ink: Pixels) -> Pixels:
    """Return the ink without specks, and without what the picture's edge cuts, unless that is the logo."""
    gap = 1 + 2 * round(LETTER_GAP * side(ink) / 2)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((gap, gap), np.uint8)))
    pieces = np.asarray(labels * ink, np.int32)
    weights = np.bincount(pieces[pieces > 0])
    kept = weights > SPECK * weights.max()
    cut = np.isin(np.arange(len(kept)), np.concatenate([pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]]))
    tops, heights = stats[:, cv2.CC_STAT_TOP], stats[:, cv2.CC_STAT_HEIGHT]
    rows = np.column_stack([tops, tops + heights])
    # The other words on a cut word's line go with it.
    for word in rows[cut & kept & (heights < heights[weights.argmax()] / 2)]:
        cut |= abs(rows - word).max(axis=1) <= gap
    whole = kept & ~cut
    loose = whole[weights.argmax()] or weights[whole].sum() > weights.sum() / 2
    return np.asarray((whole if loose else kept)[pieces], np.uint8)


def _check_size(pixels: Pixels) -> None:
    if side(pixels) < LEAST_SIDE or min(pixels.shape) < LEAST_SIDE / 2:
        raise ValueError("shows too small a mark to be recognised. Crop the logo from a larger scan.")
