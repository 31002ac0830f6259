"""Telling the blank back of a sheet from a page that bears anything at all.

Pages are compared as depths: the share of the paper's light that is missing at each place.
The limits were set on the corpora and on drawn backs, and checked on others drawn afresh.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from docsort.reading.page import Page

Plane = NDArray[Any]

MM = 4  # Pixels to the millimetre, at which a pencil line still shows.
DARKEST_PAPER = 100  # Grey level. Tinted paper is lighter, and anything darker is printed.
MUCH_BLACK = 0.05  # Of a page's middle. A 1-bit scan turns show-through black, but seldom this much.
WORD_LETTERS = 10  # Fewer may be chance.
FAINTEST = 0.035  # The depth of the faintest mark, once smoothed. JPEG and paper grain stay below.
# In millimetres.
EDGE = 15  # How far the scanner's lid and a turned corner reach into the page.
HOLE, HOLE_MARGIN = 10, 25  # The widest punch hole with its shadow, and how far in it may lie.
JOIN = 1.5  # Ink this close is one mark: a word, or a stroke that a 1-bit scan broke up.
THINNEST = 0.85  # Staples, hairs and creases are thinner. A line of 6-point print is thicker.
LEAST_AREA = 1.5  # Squared. Two specks side by side have less, and a page number more.
# Show-through.
# A scan that shows the front shows every crease too, so a mark on it needs more area, by its depth.
LEAST_LEFT = {0: 7, 0.25: 2.5}
MIRRORS = 0.5  # The least correlation with the mirrored front.
JUMBLE_LINES, JUMBLE = 10, 0.35  # Under this share of so many lines of mirrored print is words.
MOST_INK = 0.7  # Of the front's. A page with more is printed itself.
GHOST_DEPTH = 0.14  # With no front to compare, it must be fainter than this,
GHOST_SHARPNESS = 0.16  # have less of its depth in fine detail (faded writing has 0.2 or more),
GHOST_AREA = 600  # and cover more square millimetres than a note or a stamp.


class Back(Enum):
    BLANK = auto()  # All on it is dirt, wear, or the front showing through.
    MARKED = auto()  # The front shows through, and there may be more.


def as_back(page: Page, front: Callable[[], Page | None]) -> Back | None:
    """None if it may be a page in its own right. In doubt it is not blank."""
    if _reads(page):
        return None
    depth, black = _depth(page), _is_black(page)
    clear = ~_wear(depth)
    if not (black or _marks(depth, clear).any()):
        return Back.BLANK
    before = front()
    mirror = _laid_over(_depth(before), depth * clear) if before else None
    if mirror is not None and not black and (rest := _without_front(depth, clear, mirror)) is not None:
        clear &= ~_wear(rest)
        if not any(_marks(rest, clear & (rest > deep), area).any() for deep, area in LEAST_LEFT.items()):
            return Back.BLANK
    elif not black and (rest := _without_ghost(depth, clear)) is not None and not _marks(rest, clear).any():
        return Back.BLANK if _is_jumble(page) else None
    # In a script that the OCR lacks, every page is a jumble.
    is_back = before and mirror is not None and _is_jumble(page) and not _is_jumble(before)
    return Back.MARKED if is_back else None


def _pixels_per_mm(page: Page) -> float:
    """A file may state any size. What no feeder takes is read as A4."""
    side = max(page.raster.width, page.raster.height)
    stated = max(page.scale.size_mm) if page.scale else 0
    return float(side / (stated if 50 <= stated <= 450 else 297))


def _is_black(page: Page) -> bool:
    pixels = page.raster.reduced(1.5 * _pixels_per_mm(page) / MM)[0][::2, ::2]
    paper = np.median(pixels[::4, ::4])
    top, left = (side // 8 for side in pixels.shape)
    black = (pixels[top : -top or None, left : -left or None] < 0.6 * paper).mean()
    return bool(paper < DARKEST_PAPER or black > MUCH_BLACK)


def _reads(page: Page) -> bool:
    """Mirrored print reads too, but as a jumble of figures and of large and small letters."""
    texts = (" ".join(page.read(count)) for count in (3, 6, JUMBLE_LINES))
    return any(_word_letters(text) > max(WORD_LETTERS, len(text) / 2) for text in texts)


def _is_jumble(page: Page) -> bool:
    text = " ".join(page.read(JUMBLE_LINES))
    return len(text) * JUMBLE > _word_letters(text) or not text


def _word_letters(text: str) -> int:
    return sum(
        len(word) for word in re.findall(r"\b[^\W\d]{4,}\b", text) if word.isupper() or word[1:].islower()
    )


def _depth(page: Page) -> Plane:
    factor = _pixels_per_mm(page) / MM
    size = [max(8 * MM, round(side / factor)) for side in (page.raster.width, page.raster.height)]
    grey = cv2.resize(page.raster.reduced(max(1, factor))[0], size, interpolation=cv2.INTER_AREA)
    coarse = cv2.copyMakeBorder(grey[::8, ::8], 10, 10, 10, 10, cv2.BORDER_REFLECT)
    level = max(1.0, float(np.median(coarse)))
    # Lighting varies by less than a tenth. What varies more is a picture.
    paper = cv2.medianBlur(coarse, 21)[10:-10, 10:-10].astype(np.float32).clip(0.9 * level, 1.1 * level)
    depth = 1 - grey / cv2.resize(_blurred(paper, 0.5), size)
    return _blurred(np.maximum(depth, -depth - 0.2), 0.15)  # White on grey is a mark too.


def _floor(depth: Plane) -> float:
    noise = -float(np.quantile(depth[::3, ::3], 0.16))  # Ink is on the other side of zero.
    return max(FAINTEST, 4.5 * min(noise, 0.02))


def _inked(depth: Plane) -> Plane:
    """Measured against its own peak, so that a black speck is no wider than a grey one."""
    return np.asarray(depth > np.maximum(_floor(depth), 0.45 * cv2.dilate(depth, _box(1.2, 1.2))))


def _wear(depth: Plane) -> Plane:
    edges = _edges(depth)
    inked = (_inked(depth) & ~edges).view(np.uint8)
    return np.asarray(edges | _lines(inked) | _lines(inked.T.copy()).T)


def _marks(depth: Plane, clear: Plane, least_area: float = LEAST_AREA) -> Plane:
    """The ink that is not dust, hairs, staples or a row of punch holes."""
    inked = (_inked(depth) & clear).view(np.uint8)
    _, groups, boxes, centres = cv2.connectedComponentsWithStats(cv2.dilate(inked, _box(JOIN, JOIN)))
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


def _is_punched(sizes: Plane, from_middle: Plane) -> bool:
    """Holes are alike, well apart, and even about the middle of their side."""
    if len(sizes) < 2:
        return False
    return bool(np.ptp(sizes, axis=0).max() < 3 and abs(from_middle.mean()) < HOLE < np.ptp(from_middle) / 4)


def _edges(depth: Plane) -> Plane:
    """The rim of the scan, and solid shade that reaches in from it."""
    inked = np.pad(depth[2 * MM : -2 * MM, 2 * MM : -2 * MM] > _floor(depth), 2 * MM, constant_values=True)
    _, parts = cv2.connectedComponents(cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_OPEN, _box(1.2, 1.2)))
    shade = cv2.dilate((parts == parts[0, 0]).view(np.uint8), _box(2, 2))
    shade[EDGE * MM : -EDGE * MM, EDGE * MM : -EDGE * MM] = 0
    return shade > 0


def _lines(inked: Plane) -> Plane:
    """Streaks, folds and the paper's outline: thin, and from side to side, if with gaps."""
    thin = inked - cv2.morphologyEx(inked, cv2.MORPH_OPEN, _box(0, 2))
    runs = cv2.morphologyEx(thin, cv2.MORPH_OPEN, _box(4, 0))
    _, parts, boxes, centres = cv2.connectedComponentsWithStats(
        cv2.dilate(runs, _box(inked.shape[1] / MM / 7, 0.7))
    )
    width, area = boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_AREA]
    outline = np.minimum(centres[:, 1], len(inked) - centres[:, 1]) < EDGE * MM / 2
    is_line = (outline | (width > 0.85 * inked.shape[1])) & (area < 4 * MM * width)
    return cv2.dilate(runs * is_line[parts], _box(4, 1)) > 0


def _without_front(depth: Plane, clear: Plane, mirror: Plane) -> Plane | None:
    """What is left once the front is taken away. None if the page has too much ink for show-through."""
    # Paper scatters light, by an amount that a mix of blurs finds.
    blurs = np.stack([_blurred(mirror, width) for width in (0.1, 0.3, 0.7, 2)], axis=-1)
    rest = depth - blurs @ np.linalg.lstsq(blurs[clear][::7], depth[clear][::7])[0]
    # The fit is rough where the front has ink, most of all in a 1-bit scan. Allow what is usual for so much.
    levels = (cv2.dilate(blurs[..., 1], _box(0.7, 0.7)) * 10).astype(np.int8) * clear
    if not levels.any() or depth[levels > 0].sum() > MOST_INK * mirror[levels > 0].sum():
        return None
    allowed = np.zeros_like(rest)
    for level in np.unique(levels[levels > 0]):
        allowed[levels == level] = max(0, 1.2 * np.quantile(rest[levels == level], 0.98))
    return np.asarray(np.where(rest > 0, np.maximum(rest - allowed, 0), rest * (levels <= 0)))


def _laid_over(front: Plane, depth: Plane) -> Plane | None:
    """The front, mirrored and moved to where it matches best. The two sides are seldom cropped alike."""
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
        if score > MIRRORS / 2:
            for factor in (4, 2):
                matrix[:, 2] *= 2
                until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-4
                pair = _shrunk(depth, factor), _shrunk(front, factor)
                score, matrix = cv2.findTransformECC(*pair, matrix, cv2.MOTION_AFFINE, until)
            matrix[:, 2] *= 2
            return _moved(front, matrix, depth) if score > MIRRORS else None
    return None


def _without_ghost(depth: Plane, clear: Plane) -> Plane | None:
    """What stands out from widespread, faint and blurred print. None if the page has none."""
    marks = _marks(depth, clear)
    if marks.sum() < GHOST_AREA * MM**2:
        return None
    fine = depth - _blurred(depth, 0.3)
    deepest, sharpest = (float(np.quantile(each[marks], 0.9)) for each in (depth, fine))
    if deepest > GHOST_DEPTH or sharpest > GHOST_SHARPNESS * deepest:
        return None
    return np.asarray(np.maximum(depth - 1.4 * deepest, 1.5 * fine))


def _moved(plane: Plane, matrix: Plane, like: Plane) -> Plane:
    return cv2.warpAffine(plane, matrix, like.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _shrunk(plane: Plane, factor: int) -> Plane:
    return cv2.resize(plane, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _blurred(plane: Plane, mm: float) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), mm * MM)


def _box(width_mm: float, height_mm: float) -> Plane:
    return np.ones((math.ceil(height_mm * MM) | 1, math.ceil(width_mm * MM) | 1), np.uint8)
