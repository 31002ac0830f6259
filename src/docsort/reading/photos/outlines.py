"""Fits four straight sides to a patch of a picture, which the picture's border may cut off."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Points

FOCAL_LENGTH = 0.8  # Times the picture's longer side, as in a phone's main camera. A photo seldom says.
# In pixels of the reduced picture in which sheets are looked for. Set on drawn photos of real scans.
STRAIGHT = 2.0  # How far the edge of a sheet that does not lie flat strays from its line.
CHORDS = (16, 60)  # The lengths of edge whose directions are tried for a side.
SHORTEST_SIDE = 24  # A shorter straight edge may be chance.
BEYOND = 6  # What lies this far outside a side is no wrinkle of it.
BORDER = 2  # An edge this close to the picture's border is where the picture ends, and not the sheet.


@dataclass(frozen=True)
class Outline:
    """The four corners of what may be a sheet, clockwise. They may lie outside the picture."""

    corners: Points
    support: float  # The share of the seen sides' length along which the picture has an edge.

    def mask(self, shape: tuple[int, ...]) -> Pixels:
        """Return a picture of this shape that is 1 inside the outline, and 0 outside."""
        corners = self.corners.round().astype(np.int32)
        return np.asarray(cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners, (1,)), np.uint8)


def camera(picture: Pixels) -> Points:
    """Return the matrix that takes a ray from the camera to its place in the picture."""
    height, width = picture.shape
    focus = FOCAL_LENGTH * max(height, width)
    return np.array([[focus, 0, width / 2], [0, focus, height / 2], [0, 0, 1]])


def fit_outlines(contour: Points, is_edge: Pixels) -> Iterator[Outline]:
    """Yield the outlines along which most of a clockwise contour runs. Two sides must be in view."""
    across, down = contour.astype(int).T
    in_view = _is_within(contour, is_edge)
    on_edge = in_view & (is_edge[down, across] > 0)
    seen = _straight_sides(contour, on_edge) if on_edge.sum() > in_view.sum() / 2 else {}
    # Where the patch leaves the picture beyond a side, that side may be a line of print on a cut-off sheet.
    cut_off = contour[~in_view]
    outer = {turn: side for turn, side in seen.items() if not (cut_off @ side[:2] + side[2] > BEYOND).any()}
    for sides in [seen] if len(outer) == len(seen) else [seen, outer]:
        outline = _outline(sides, contour, on_edge, is_edge) if len(sides) >= 2 else None
        if outline:
            yield outline


def _outline(seen: dict[int, Points], contour: Points, on_edge: Pixels, picture: Pixels) -> Outline | None:
    """Return the outline that has these sides, or None if they enclose no sheet."""
    unseen = {turn: _unseen_side(turn, seen, contour, camera(picture)) for turn in {0, 1, 2, 3} - set(seen)}
    sides = np.array([side for _, side in sorted((seen | unseen).items())])
    crossings = np.cross(np.roll(sides, 1, axis=0), sides)
    if crossings[:, 2].min() < 0.5:  # The sine of a corner, which no usable view makes so sharp.
        return None
    corners = crossings[:, :2] / crossings[:, 2:]
    if not cv2.isContourConvex(corners.astype(np.float32)):
        return None
    supported = visible = 0.0
    for turn, side in enumerate(sides):
        start, end = corners[turn], corners[(turn + 1) % 4]
        # A contour has one point for each step along the axis on which it moves most.
        steps = np.linspace(start, end, 1 + int(np.abs(end - start).max()))
        length = np.count_nonzero(_is_within(steps, picture))
        visible += length
        supported += min(length, np.count_nonzero(_is_on(contour[on_edge], side)))
    return Outline(corners, supported / max(visible, 1))


def _straight_sides(contour: Points, on_edge: Pixels) -> dict[int, Points]:
    """Return the longest side, and the longest that faces each quarter turn from it, by those turns.

    A side is its outward normal and an offset, whose product with a point (x, y, 1) on it is zero.
    """
    points, starts = contour[on_edge], np.flatnonzero(on_edge)[::16]
    chords = np.vstack([contour[(starts + step) % len(contour)] - contour[starts] for step in CHORDS])
    angles = np.arctan2(-chords[:, 0], chords[:, 1])
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    lines = np.column_stack([normals, -(normals * np.tile(contour[starts], (len(CHORDS), 1))).sum(axis=1)])
    lengths = _is_on(points, lines.T).sum(axis=0)
    if lengths.max(initial=0) < SHORTEST_SIDE:
        return {}
    turns = np.round((angles - angles[lengths.argmax()]) / (math.pi / 2)) % 4
    sides = {}
    for turn in range(4):
        own = lengths * (turns == turn)
        if own.max() >= SHORTEST_SIDE:
            sides[turn] = _refitted(points, _refitted(points, lines[own.argmax()]))
    return sides


def _refitted(points: Points, side: Points) -> Points:
    """Return the side that passes closest to the points that are on this one."""
    near = points[_is_on(points, side)]
    normal = np.linalg.eigh(np.cov(near.T))[1][:, 0]
    normal *= np.sign(normal @ side[:2])
    return np.append(normal, -normal @ near.mean(axis=0))


def _unseen_side(turn: int, seen: dict[int, Points], contour: Points, camera: Points) -> Points:
    """Return a side beyond the whole contour, in the direction that the seen sides make likeliest."""
    before, opposite, after = (seen.get((turn + step) % 4) for step in (3, 2, 1))
    if opposite is None:
        x, y = np.zeros(2) + (0 if before is None else before[:2]) - (0 if after is None else after[:2])
        normal = np.array([-y, x]) / math.hypot(x, y)
    else:
        normal = -opposite[:2]
    furthest = np.append(contour[(contour @ normal).argmax()], 1)
    if before is not None and opposite is not None and after is not None:
        # Parallel sides meet in a point of the picture, and the rays to a sheet's two such points are square.
        ray = np.linalg.solve(camera, np.cross(before, after))
        meeting = np.cross(opposite, np.linalg.solve(camera.T, ray))
        across = np.cross(meeting, furthest)[:2]
        normal = across * np.sign(across @ normal) / max(math.hypot(*across), 1e-12)
    return np.append(normal, -(contour @ normal).max())


def _is_on(points: Points, sides: Points) -> Pixels:
    return np.asarray(np.abs(points @ sides[:2] + sides[2]) <= STRAIGHT)


def _is_within(points: Points, picture: Pixels) -> Pixels:
    size = np.array(picture.shape[::-1])
    return np.asarray(((points >= BORDER) & (points < size - 1 - BORDER)).all(axis=1))
