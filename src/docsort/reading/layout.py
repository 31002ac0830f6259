"""Finding the document on its page: trimmed to the ink, straightened, and split into lines."""

import math
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from docsort.ocr.protocol import Detector
from docsort.ocr.runtime import Floats
from docsort.reading.ink import evened, ink_points
from docsort.reading.raster import Points, Raster, Region, axes

# The pixels that the detector sees, by the frame's width over its height. Till rolls need the fewest, unless
# they are very long; full pages hold small print, whose lines merge with fewer.
VIEW_PIXELS = {0.15: 280_000, 0.3: 160_000, 0.55: 160_000, 0.7: 380_000}
STRIDE = 32  # The detector takes sides that are multiples of this.
STRAY_INK = 0.002  # The share of ink on each side that may be specks, and does not widen the frame.
QUARTER = math.pi / 2
MAX_SKEW = math.radians(2)  # A page that leans more is straightened and looked at again.
MIN_FILL = 0.5  # So is one whose text fills less of the frame than this.
LOWEST_LINE = 5  # Pixels of the page. Anything lower is dust, which a view of a bare page enlarges.
# In line heights.
# A line longer than a heading costs more than it tells; one shorter than a word tells little.
PROSE_LENGTH = 22
WORD_LENGTH = 2.4
LEADING = 8  # Lines. After these, what is shorter than a word comes last, unless it is so large:
LARGE = 1.5  # times the usual line.


def _shape(aspect: float) -> tuple[int, int]:
    area = np.interp(aspect, list(VIEW_PIXELS), list(VIEW_PIXELS.values()))
    width, height = math.sqrt(area * aspect), math.sqrt(area / aspect)
    return round(width / STRIDE) * STRIDE, round(height / STRIDE) * STRIDE


# The runtime tunes itself, and keeps memory, for each shape that it meets, so there are few.
_SHAPES = [_shape(aspect) for aspect in (0.09, 0.16, 0.24, 0.33, 0.43, 0.55, 0.72, 1, 1.5, 3.5)]


@dataclass(frozen=True)
class Layout:
    """The frame around a page's ink, the lines of text in it, and the detector's feature maps."""

    frame: Region
    direction: float  # The angle of the text within the frame.
    lines: list[Region]  # In the order in which they are worth reading.
    maps: Floats  # What the detector's backbone saw.
    ink: float  # The share of the page that is inked.
    shortened: Layout | None = None  # Of a long roll: that of its two ends, joined in a picture of their own.


def lay_out(raster: Raster, detector: Detector, inked: tuple[Points, float] | None = None) -> Layout | None:
    """Return the page's layout, upright or upside down. None when there is no ink.

    `inked` is the page's `ink_points`, if the caller has them already.
    """
    ink, share = inked or ink_points(raster)
    if len(ink) < 8:
        return None
    first = look_at(raster, _frame(ink, 0.0), detector, share)
    if not first.lines:
        return first
    # A slight lean is left alone whichever way the page lies, so that a turned page gives the same view.
    square = round(first.direction / QUARTER) * QUARTER
    angle = square if abs(first.direction - square) <= MAX_SKEW else first.direction
    frame, close = _frame(ink, angle), _frame(_near_text(ink, first.lines, angle), angle)
    if angle != square or close.width * close.height < MIN_FILL * frame.width * frame.height:
        frame = close
    return first if frame == first.frame else look_at(raster, frame, detector, share)


def look_at(raster: Raster, frame: Region, detector: Detector, ink: float) -> Layout:
    """Run the text detector on one frame of the page, and return the layout that it finds."""
    aspect = frame.width / frame.height
    width, height = min(_SHAPES, key=lambda shape: abs(math.log(shape[0] / shape[1] / aspect)))
    boxes, maps = detector(evened(raster.cut(frame, width, height)))
    scale = np.array([frame.width / width, frame.height / height])
    centres, angles = frame.to_page(boxes[:, :2] / (width, height)), boxes[:, 4].astype(float)
    along = np.array([np.cos(angles), np.sin(angles)]).T * scale
    across = np.array([np.sin(angles), np.cos(angles)]).T * scale
    sizes = boxes[:, 2] * np.hypot(*along.T), boxes[:, 3] * np.hypot(*across.T)
    rows = np.column_stack([centres, *sizes, np.arctan2(along[:, 1], along[:, 0])])
    lines = [Region(*row) for row in rows[sizes[1] >= LOWEST_LINE].tolist()]
    direction = _direction(lines) if lines else 0.0
    kept = [_aligned(line, direction, frame.angle) for line in lines]
    ordered = by_worth(list(filter(None, kept)), frame.angle + direction)
    return Layout(frame, direction, ordered, maps, ink)


def by_worth(lines: list[Region], angle: float) -> list[Region]:
    """Return the lines from the top down, with headings brought forward, and prose and figures put back."""
    right, down = axes(angle)[1].tolist()
    usual = median([line.height for line in lines] or [1])

    def rank(place: int, line: Region) -> float:
        heading = min(max(line.height / usual, 1), 3)
        prose = max(line.length / PROSE_LENGTH, 1) ** 4
        return (place + 3) * prose * (3 if line.length < WORD_LENGTH else 1) / heading

    placed = enumerate(sorted(lines, key=lambda line: right * line.x + down * line.y))
    ranked = [line for _, line in sorted(placed, key=lambda pair: rank(*pair))]
    rest = sorted(
        ranked[LEADING:], key=lambda line: line.length < WORD_LENGTH and line.height < LARGE * usual
    )
    return ranked[:LEADING] + rest


def _aligned(line: Region, direction: float, turn: float) -> Region | None:
    """Return a line turned to the text's direction, or None if it runs across the text.

    A short line's own angle is noise. A long one across the text is a stamp or a margin note.
    """
    if line.length < 4:
        upright = abs(math.sin(line.angle - direction)) < math.sqrt(0.5)
        width, height = (line.width, line.height) if upright else (line.height, line.width)
        return Region(line.x, line.y, width, height, turn + direction) if height < 2 * width else None
    apart = _apart(line.angle, direction)
    return replace(line, angle=turn + direction + apart) if abs(apart) < math.pi / 6 else None


def _apart[Angles: (float, Points)](angle: Angles, other: Angles | float) -> Angles:
    """Return the turn from one line to another, which have no front or back."""
    return (angle - other + math.pi / 2) % math.pi - math.pi / 2


def margin_around(width: float, height: float) -> float:
    """Return the pixels of paper that a frame leaves on each side of ink of this size."""
    return 0.03 * math.sqrt(width * height) + 8


def _frame(ink: Points, angle: float) -> Region:
    low, high = np.quantile(ink @ axes(angle).T, (STRAY_INK, 1 - STRAY_INK), axis=0)
    margin = margin_around(*(high - low))
    return Region.around(low - margin, high + margin, angle)


def _direction(lines: list[Region]) -> float:
    """Return the angle at which most text runs, from -90 to 90 degrees."""
    angles = np.array([line.angle for line in lines])
    weights = np.array([line.length - 0.99 for line in lines]).clip(0.01, 10)
    apart = _apart(angles[:, None], angles)
    close = (np.abs(apart) < math.radians(3)) * weights
    best = close.sum(axis=1).argmax()
    return float(angles[best] + np.average(apart[:, best], weights=close[best]))


def _near_text(ink: Points, lines: list[Region], angle: float) -> Points:
    """Return the ink without the dirt and paper edges that lie far from any text."""
    x, y, width, height, own = np.array([(e.x, e.y, e.width, e.height, e.angle) for e in lines]).T
    cos, sin = np.abs(np.cos(own - angle)), np.abs(np.sin(own - angle))
    centres = np.column_stack([x, y]) @ axes(angle).T
    halves = np.column_stack([width * cos + height * sin, width * sin + height * cos]) / 2
    low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    reach = 0.15 * (high - low).max()
    turned = ink @ axes(angle).T
    near = ink[((turned > low - reach) & (turned < high + reach)).all(axis=1)]
    return near if len(near) > len(ink) / 10 else ink
