"""Reads lines with PP-OCR's recogniser: the bundled one, or one from a user's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from docsort.errors import EngineError
from docsort.ocr import bundled
from docsort.ocr.characters import Guesses, OutputLayer
from docsort.ocr.graphs import READ_HEIGHT
from docsort.ocr.protocol import LINE_HEIGHT, LineText
from docsort.ocr.runtime import Floats, Network, Pixels

# Time grows with a crop's width. At 0.85 of it, 99% of the text survives; at 0.7, 87%.
SQUEEZE = 0.85
# The network gives one character for every 8 pixels at most, and drops some when it nears that.
CROWDED_PIXELS = 10.5
# The runtime tunes itself, and keeps memory, for each width that it meets, so there are few.
WIDTHS = (48, 96, 144, 192, 256, 320, 384, 464, 560, 688, 864)
ROUND_DOWN = 0.94  # Rounding down to one of them costs characters, so it is done only by a little.


@dataclass(frozen=True)
class Files:
    """Names a user's own model files. None stands for what is bundled."""

    recogniser: Path | None = None
    alphabet: Path | None = None
    detector: Path | None = None


def find_files(folder: Path) -> Files:
    """Return the model files in a user's folder. It must hold exactly one recogniser."""

    def only(pattern: str) -> Path | None:
        found = sorted(folder.glob(pattern))
        if len(found) > 1:
            raise EngineError(f"{folder}: holds {found[0].name} and {found[1].name}. Keep only one of them.")
        return found[0] if found else None

    recogniser = only("*rec*.onnx")
    if recogniser is None:
        raise EngineError(f"{folder}: holds no PP-OCR recogniser. Put one there, named like rec.onnx.")
    return Files(recogniser, only("*.txt"), only("*det*.onnx"))


class Recogniser:
    """Reads lines with the bundled network or a user's own."""

    def __init__(self, files: Files) -> None:
        own = files.recogniser
        self._network, weights = (Network.read(own), None) if own else bundled.load(bundled.RECOGNISER)
        self._height = LINE_HEIGHT if own else READ_HEIGHT
        listed = files.alphabet.read_text("utf-8-sig") if files.alphabet else self._network.characters
        # Class 0 is the gap between characters, and the space comes last.
        self._alphabet = ["", *listed.removesuffix("\n").split("\n"), " "]
        self._guess = _likeliest if weights is None else OutputLayer(weights, self._alphabet)
        if own and len(self._alphabet) - self._classes() not in (0, 1):
            raise EngineError(
                f"{own}: its list of characters is missing or belongs to another model. "
                "Put the model's own dictionary beside it, as a .txt file."
            )

    def __call__(self, crops: Sequence[Pixels]) -> list[LineText]:
        """Return one reading for each crop."""
        # A change of width costs the runtime a third of a line's time, so like widths go together.
        order = sorted(range(len(crops)), key=lambda index: crops[index].shape[1])
        readings = {index: self._read(crops[index]) for index in order}
        return [readings[index] for index in range(len(crops))]

    def _classes(self) -> int:
        return int(self._network(np.zeros((LINE_HEIGHT, WIDTHS[0]), np.uint8))[0].shape[-1])

    def _read(self, crop: Pixels) -> LineText:
        if crop.shape[1] * SQUEEZE * ROUND_DOWN > WIDTHS[-1]:
            left, right = self(np.hsplit(crop, [_gap(crop)]))
            return LineText(f"{left.text} {right.text}".strip(), (left.confidence + right.confidence) / 2)
        width = _nearest(crop.shape[1] * SQUEEZE)
        reading = self._read_at(crop, width)
        if len(reading.text) * CROWDED_PIXELS > width and width < WIDTHS[-1]:
            return self._read_at(crop, _nearest(width * 1.4 + 16))
        return reading

    def _read_at(self, crop: Pixels, width: int) -> LineText:
        [output] = self._network(np.asarray(cv2.resize(crop, (width, self._height)), np.uint8))
        classes, chances = self._guess(output)
        steps = np.flatnonzero((classes != 0) & (np.diff(classes, prepend=0) != 0))
        text = "".join(self._alphabet[index] for index in classes[steps]).strip()
        return LineText(text, float(chances[steps].mean()) if text else 0.0)


def _likeliest(chances: Floats) -> Guesses:
    return chances.argmax(axis=1), chances.max(axis=1)


def _nearest(width: float) -> int:
    return next((allowed for allowed in WIDTHS if allowed >= ROUND_DOWN * width), WIDTHS[-1])


def _gap(crop: Pixels) -> int:
    """Return where to cut a long line in two: the whitest place near its middle, which is between words."""
    start, end = crop.shape[1] * 2 // 5, crop.shape[1] * 3 // 5
    white = crop[LINE_HEIGHT // 4 : -LINE_HEIGHT // 4, start:end].mean(axis=0)
    return int(start + np.convolve(white, np.hanning(15), "same").argmax())
