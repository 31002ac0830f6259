"""A fast OCR engine, registered as "fake", and the pages that it can read.

Each line is drawn as a framed grid of cells, with two columns for each byte. From the top, its rows are the
frame, a row that marks every other column, four rows of bits, and the frame. The last byte is a checksum.
The engine knows nothing but the pixels, and finds no legible line in real print.
"""

import io
import math
import random
import zlib

import cv2
import numpy as np
from PIL import Image

from docsort.ocr import Engine, LineText, register

PAGE, DPI, MARGIN = (595, 842), 72, 40  # A4. A page grows to hold long lines, or many.
ROWS = 7
CELL, TITLE_CELL = (2, 3), (3, 4)  # Height and width, in pixels.
FIXED_LINES = 10
EXTRA_PITCH = 42  # Extra lines stand alone, so the default method reads the first three however sure it is.
BOX_MARGIN = 4  # Pixels of the view, by which a box is longer and thicker than its line.
LOOK_GAIN = 12  # It puts the looks of two kinds about as far apart as those of unrelated scans.
ILLEGIBLE = LineText("", 0.0)

_recognised = 0


def page(kind: str, seed: int, *extra_lines: str) -> bytes:
    """Return a PNG of a document of this kind, which shows the text that `lines` gives."""
    texts, layout = lines(kind, seed, *extra_lines), random.Random(f"layout {kind}")
    title, *codes = [_code(texts[0], TITLE_CELL), *(_code(text, CELL) for text in texts[1:])]
    placed, top = [(MARGIN + layout.randrange(150), MARGIN, title)], MARGIN + 50
    for code in codes[: len(extra_lines)]:
        placed.append((MARGIN, top, code))
        top += EXTRA_PITCH
    top = max(top, MARGIN + 50 + 3 * EXTRA_PITCH)  # Three extra lines move no other line.
    for code in codes[len(extra_lines) :]:
        placed.append((MARGIN + layout.choice([0, 110, 220, 330]), top, code))
        top += layout.choice([24, 34, 44])
    right = max(left + code.shape[1] for left, _, code in placed)
    pixels = np.full((max(PAGE[1], top + MARGIN), max(PAGE[0], right + MARGIN)), 255, np.uint8)
    for left, top, code in placed:
        pixels[top : top + code.shape[0], left : left + code.shape[1]] = code
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", dpi=(DPI, DPI))
    return file.getvalue()


def lines(kind: str, seed: int, *extra_lines: str) -> list[str]:
    """Return a page's text: the kind, the extra lines, the kind's fixed lines, and three that vary."""
    of_kind, of_page = random.Random(f"text {kind}"), random.Random(f"{seed} {kind}")
    fixed = [_words(of_kind, of_kind.randint(2, 3)) for _ in range(FIXED_LINES)]
    varying = [f"{_words(of_kind, 1)} {number:06}" for number in (seed, *of_page.sample(range(10**6), 2))]
    return [kind, *extra_lines, *fixed, *varying]


def pages(*pngs: bytes) -> bytes:
    """Return a TIFF with these pictures as its pages."""
    first, *others = (Image.open(io.BytesIO(png)) for png in pngs)
    options = {"compression": "tiff_lzw", "dpi": (DPI, DPI)}
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=others, **options)
    return file.getvalue()


def lines_recognised() -> int:
    """Return how many lines the recogniser has been given so far. Worker processes are not counted."""
    return _recognised


def detect(view):
    """Return a box for each patch of ink, and the darkness of the page's parts as its feature maps."""
    contours, _ = cv2.findContours((view < 200).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = []
    for (x, y), (length, thickness), degrees in map(cv2.minAreaRect, contours):
        if length < thickness:
            length, thickness, degrees = thickness, length, degrees + 90
        angle = math.radians((degrees + 90) % 180 - 90)
        if thickness >= 3:
            boxes.append((x + 0.5, y + 0.5, length + BOX_MARGIN, thickness + BOX_MARGIN, angle))
    darkness = cv2.resize(255 - view, (12, 12), interpolation=cv2.INTER_AREA) * np.float32(LOOK_GAIN / 255)
    maps = darkness.reshape(3, 4, 3, 4).transpose(1, 3, 0, 2).reshape(16, 3, 3)
    return np.array(boxes, np.float32).reshape(-1, 5), maps


def recognise(crops):
    """Return the text that each crop encodes. One that is upside down or mirrored is illegible."""
    global _recognised
    _recognised += len(crops)
    return [_read(crop) for crop in crops]


def engine() -> Engine:
    """Return the fake engine."""
    return Engine(detect, recognise)


def _words(chance, count):
    def word():
        syllables = range(chance.randint(2, 4))
        return "".join(chance.choice("bcdfghklmnprstvwz") + chance.choice("aeiou") for _ in syllables)

    return " ".join(word() for _ in range(count)).capitalize()


def _checksum(data):
    return bytes([zlib.crc32(data) % 256])


def _code(text, cell):
    data = text.encode(errors="replace")
    bits = np.unpackbits(np.frombuffer(data + _checksum(data), np.uint8)).reshape(-1, 4).T
    # One more column, so that the marks start and end with a gap.
    cells = np.pad(np.vstack([np.arange(bits.shape[1]) % 2, bits]), ((0, 0), (0, 1)))
    return np.kron(255 - 255 * np.pad(cells, 1, constant_values=1), np.ones(cell, int))


def _read(crop):
    left, top, width, height = cv2.boundingRect((crop < 128).view(np.uint8))
    if not width:
        return ILLEGIBLE
    rows = crop[top + ((np.arange(ROWS) + 0.5) * height / ROWS).astype(int), left : left + width] < 128
    columns = 2 * np.count_nonzero(rows[1, :-1] & ~rows[1, 1:]) + 1
    bits = rows[2:-1, ((np.arange(1, columns - 2) + 0.5) * width / columns).astype(int)]
    data = np.packbits(bits.T).tobytes()
    if data[-1:] != _checksum(data[:-1]):
        return ILLEGIBLE
    return LineText(data[:-1].decode(errors="replace"), 0.99)


register("fake", engine)
