"""Lays out a till roll that is too long for one view, piece by piece."""

import math
from dataclasses import replace

import numpy as np

from docsort.ocr.protocol import Detector
from docsort.reading.layout import STRAY_INK, Layout, by_worth, lay_out, look_at, margin_around
from docsort.reading.raster import Points, Raster, Region, axes

# Lengths are in widths of the roll.
LONG = 6  # The longest receipt of the corpora has 5.3.
PIECE = 3.1  # What one view shows: about the usual receipt of the corpora.
OVERLAP = 0.4  # Between two pieces, so that each line, however large, is whole in one of them.
# A long roll has more items than a short one, and the same ends. Of the lengths tried on rolls made from the
# corpora's receipts, these gave the look nearest to a shop's examples.
HEAD, FOOT = 1.25, 1.25
LONGEST = 100  # Four metres of the narrowest paper. What is more slender is a rule or a streak.
NARROWEST = 100  # Pixels. No line of a receipt can be read in fewer.
FEWEST_LINES = 5  # In a piece from the middle, where one long line of text or a margin gives fewer.
MOST_SLANT = math.radians(15)  # Between a roll's lines and its width.


def roll_frame(raster: Raster, ink: Points, detector: Detector) -> Region | None:
    """Return the frame of a long roll, upright or upside down. None if the ink is anything else."""
    if len(ink) < FEWEST_LINES:
        return None
    x, y = np.linalg.eigh(np.cov(ink.T))[1][:, 0]
    angle = math.atan2(y, x) if x >= 0 else math.atan2(-y, -x)
    across, along = (ink @ axes(angle).T).T
    left, right = np.quantile(across, (STRAY_INK, 1 - STRAY_INK))
    margin = margin_around(right - left, PIECE * (right - left))
    # No ink at the ends is taken for specks, since on a long roll the whole logo is as small a share.
    low, high = np.array([left, along.min()]), np.array([right, along.max()])
    frame = Region.around(low - margin, high + margin, angle)
    length = np.ptp(np.quantile(along, (STRAY_INK, 1 - STRAY_INK))) / frame.width
    if frame.width < NARROWEST or not LONG < length < LONGEST:
        return None
    middle = look_at(raster, replace(frame, height=PIECE * frame.width), detector, 0)
    return frame if len(middle.lines) >= FEWEST_LINES and abs(middle.direction) < MOST_SLANT else None


def lay_out_roll(raster: Raster, frame: Region, detector: Detector, ink: float) -> Layout:
    """Return a layout with all the roll's lines, in which those of its two ends come first."""
    length = 1 / frame.length
    starts = np.linspace(0, length - PIECE, math.ceil((length - OVERLAP) / (PIECE - OVERLAP)))
    pieces = [look_at(raster, _piece(frame, start, PIECE), detector, ink) for start in starts]
    lines: list[Region] = []
    above: list[Region] = []
    for index, piece in enumerate(pieces):
        # A line at the very edge of a view may be cut through. The next view has all of it.
        top = OVERLAP / 4 if index else -math.inf
        bottom = PIECE - OVERLAP / 4 if index < len(pieces) - 1 else math.inf
        whole = [line for line in piece.lines if top < _depth(line, piece.frame) < bottom]
        above = [line for line in whole if not _is_within_any(line, above)]
        lines += above
    middle = [line for line in lines if HEAD < _depth(line, frame) < length - FOOT]
    ends = [line for line in lines if not HEAD < _depth(line, frame) < length - FOOT]
    direction = float(np.median([piece.direction for piece in pieces]))
    ordered = by_worth(ends, frame.angle + direction) + by_worth(middle, frame.angle + direction)
    return Layout(frame, direction, ordered, pieces[0].maps, ink, lay_out(_ends(raster, frame), detector))


def _piece(frame: Region, start: float, length: float) -> Region:
    x, y = frame.to_page(np.array([0.5, (start + length / 2) * frame.length])).tolist()
    return replace(frame, x=x, y=y, height=length * frame.width)


def _depth(line: Region, frame: Region) -> float:
    """Return how far the line is below the frame's top, in the frame's widths."""
    return float(frame.to_shares(np.array([line.x, line.y]))[1] / frame.length)


def _is_within_any(line: Region, others: list[Region]) -> bool:
    centre = np.array([line.x, line.y])
    return any(np.abs(other.to_shares(centre) - 0.5).max() < 0.5 for other in others)


def _ends(raster: Raster, frame: Region) -> Raster:
    """Return the roll's head and foot joined, which is how a short receipt of the same shop looks."""
    ends = _piece(frame, 0, HEAD), _piece(frame, 1 / frame.length - FOOT, FOOT)
    return Raster(np.vstack([raster.cut(end, round(end.width), round(end.height)) for end in ends]))
