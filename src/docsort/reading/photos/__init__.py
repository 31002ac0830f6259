"""Makes a photo of paper on a table look like a scan, and leaves a scan as it is."""

import cv2
import numpy as np

from docsort.ocr.engine import Engine, LineText
from docsort.ocr.runtime import Pixels
from docsort.reading.ink import FAINTEST_INK
from docsort.reading.layout import WORD_LENGTH, look_at
from docsort.reading.lines import line_picture
from docsort.reading.photos.flattening import flattened
from docsort.reading.photos.outlines import Outline
from docsort.reading.photos.sheets import SIDE, STROKE, find_sheets
from docsort.reading.raster import Raster, resize

# These were set so that the corpora's flatbed scans stay as they are, and drawn photos do not.
WHITE = 0.95  # Of the lightest grey. A scanner lights paper and a white lid at least this evenly.
# A picture that is more slender than a camera's is mostly cropped to its paper, whose rim may be this grey.
CAMERA_SHAPE, CROPPED_WHITE = 1.8, 0.85
WHITE_RIM = 0.7  # A picture with this share of white along its rim is a scan.
LEAST_TABLE = 0.1  # The share of a photo that is not paper. A scan's dark border has less.
SQUARE = 0.03  # The cosine of a corner that is 1.7 degrees off. Scans of cut paper stay under it.
PATTERNED = 0.01  # The share of a table that passes for ink. A scanner's lid has less.
# Text beside the sheets shows that they are not all that the picture holds.
READABLE, WORD_LETTERS, MOST_PROBES = 0.85, 4, 8
PLAUSIBLE = 0.5  # Grain reads with less confidence, and a script that the engine lacks mostly with more.
FEWEST_LINES = 2  # A bare patch of the table, or a strip beside a sheet, has fewer.
GAP = 0.1  # Between two sheets, of the wider one's width.


def as_scanned(raster: Raster, engine: Engine) -> Raster | None:
    """Return a photo's sheets, flat and side by side with no table. None for any other picture."""
    if min(raster.width, raster.height) < SIDE or _has_white_rim(raster):
        return None
    factor = max(raster.width, raster.height) / SIDE
    size = np.maximum(np.round([raster.width / factor, raster.height / factor]), 1).astype(int)
    small = resize(raster.reduced(factor)[0], *size.tolist())
    outlines = sorted(find_sheets(small), key=lambda outline: outline.corners[:, 0].mean())
    if not (outlines and _is_photo(small, outlines)):
        return None
    scale = np.array([raster.width, raster.height]) / size
    flat = [(each, flattened(raster.reduced(1)[0], (each.corners + 0.5) * scale)) for each in outlines]
    printed = [(outline, sheet) for outline, sheet in flat if _has_lines(Raster(sheet), engine)]
    if not printed or _has_text_on(_table(small, [outline for outline, _ in printed]), raster, engine):
        return None
    return Raster(_side_by_side([sheet for _, sheet in printed]))


def _table(picture: Pixels, sheets: list[Outline]) -> Pixels:
    """Return where the picture is clear of the sheets and their edges."""
    paper = np.bitwise_or.reduce([sheet.mask(picture.shape) for sheet in sheets])
    return np.asarray(cv2.dilate(paper, STROKE) == 0)


def _is_photo(picture: Pixels, sheets: list[Outline]) -> bool:
    """Return whether the picture shows what no scanner does: perspective, or a pattern around the paper."""
    table = _table(picture, sheets)
    if table.mean() < LEAST_TABLE:
        return False
    return not all(map(_is_rectangle, sheets)) or _is_patterned(picture, table)


def _has_white_rim(raster: Raster) -> bool:
    """Return whether the picture ends in white on most sides, which is the quick way to tell most scans."""
    pixels, _ = raster.reduced(1)
    sample = pixels[:: 1 + raster.height // 64, :: 1 + raster.width // 64]
    rim = np.concatenate([sample[1], sample[-2], sample[:, 1], sample[:, -2]])
    white = CROPPED_WHITE if max(pixels.shape) > CAMERA_SHAPE * min(pixels.shape) else WHITE
    return bool(np.mean(rim >= white * np.quantile(sample, 0.9)) >= WHITE_RIM)


def _is_rectangle(sheet: Outline) -> bool:
    sides = np.roll(sheet.corners, 1, axis=0) - sheet.corners
    sides /= np.hypot(*sides.T)[:, None]
    return bool(np.abs((sides * np.roll(sides, 1, axis=0)).sum(axis=1)).max() < SQUARE)


def _is_patterned(picture: Pixels, table: Pixels) -> bool:
    depth = cv2.morphologyEx(picture, cv2.MORPH_BLACKHAT, STROKE)
    return bool(np.count_nonzero(depth[table] > FAINTEST_INK) > PATTERNED * table.sum())


def _has_text_on(table: Pixels, raster: Raster, engine: Engine) -> bool:
    """Return whether a word can be read, either way up, in the part of the picture that would be dropped."""
    lines = look_at(raster, raster.whole, engine.detect, 0).lines
    places = np.reshape([(line.y / raster.height, line.x / raster.width) for line in lines], (-1, 2))
    rows, columns = (places.clip(0, 0.999) * table.shape).astype(int).T
    outside = [line for line, is_out in zip(lines, table[rows, columns], strict=True) if is_out]
    probes = [line for line in outside if line.length >= WORD_LENGTH][:MOST_PROBES]
    readings = engine.recognise(
        [line_picture(raster, way) for line in probes for way in (line, line.flipped())]
    )
    return any(_is_word(reading, READABLE) for reading in readings)


def _has_lines(sheet: Raster, engine: Engine) -> bool:
    """Return whether some lines give characters, in whatever script. The grain of wood passes for lines."""
    lines = [
        line for line in look_at(sheet, sheet.whole, engine.detect, 0).lines if line.length >= WORD_LENGTH
    ]
    readings = engine.recognise([line_picture(sheet, line) for line in lines[:MOST_PROBES]])
    return sum(_is_word(reading, PLAUSIBLE) for reading in readings) >= FEWEST_LINES


def _is_word(reading: LineText, least_confidence: float) -> bool:
    return reading.confidence >= least_confidence and sum(map(str.isalnum, reading.text)) >= WORD_LETTERS


def _side_by_side(sheets: list[Pixels]) -> Pixels:
    height = max(len(sheet) for sheet in sheets)
    gap = round(GAP * max(sheet.shape[1] for sheet in sheets))
    padded = [np.pad(sheet, ((0, height - len(sheet)), (gap, 0)), constant_values=255) for sheet in sheets]
    return np.ascontiguousarray(np.hstack(padded)[:, gap:])
