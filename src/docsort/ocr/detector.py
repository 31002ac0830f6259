"""Finds the lines of text with PP-OCR's detector, and gives its inner feature maps."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from docsort.ocr import bundled
from docsort.ocr.graphs import by_pixel
from docsort.ocr.runtime import Floats, Network, Pixels

# PaddleOCR's own values: the pixel and box thresholds, and how far a box grows from its shrunken core.
TEXT_ABOVE = 0.3
BOX_ABOVE = 0.5
UNCLIP = 1.6


class Detector:
    """Finds lines with the bundled network or a user's own. The look always comes from the bundled one."""

    def __init__(self, own: Path | None = None) -> None:
        self._bundled, _ = bundled.load(bundled.DETECTOR)
        self._own = Network.read(own) if own else None

    def __call__(self, view: Pixels) -> tuple[Floats, Floats]:
        """Return boxes and feature maps, as `protocol.Detector` describes them."""
        cells, maps = self._bundled(view)
        logits = by_pixel(cells)
        if self._own:
            logits = 2 * np.arctanh((2 * self._own(view)[0][0] - 1).clip(-0.999, 0.999))
        return _boxes(logits), maps.copy().transpose(2, 0, 1)


def _boxes(logits: Floats) -> Floats:
    """Return a box for each patch of text. Moments place even a thin line to a fraction of a pixel."""
    text = logits > math.log(TEXT_ABOVE / (1 - TEXT_ABOVE))
    count, labels = cv2.connectedComponents(text.view(np.uint8))
    places = np.flatnonzero(text)
    own, heat = labels.ravel()[places].astype(np.intp) - 1, np.tanh(logits.ravel()[places] / 2) / 2 + 0.5
    area, mass = np.bincount(own), np.bincount(own, heat)

    def mean(values: Any) -> Any:
        return np.bincount(own, heat * values) / mass

    ys, xs = np.divmod(places, text.shape[1])
    x, y = mean(xs), mean(ys)
    right, down = xs - x[own], ys - y[own]
    angle = np.arctan2(2 * mean(right * down), mean(right**2 - down**2)) / 2
    along = right * np.cos(angle)[own] + down * np.sin(angle)[own]
    start, end = np.zeros(count - 1), np.zeros(count - 1)
    np.minimum.at(start, own, along)
    np.maximum.at(end, own, along)
    length = end - start + 1
    thickness = area / length
    grow = UNCLIP * area / (length + thickness)
    boxes = np.column_stack([x + 0.5, y + 0.5, length + grow, thickness + grow, angle])
    return boxes[(length > 3.5) & (mass / area >= BOX_ABOVE)].astype(np.float32)
