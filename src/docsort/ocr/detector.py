"""Where the lines of text are, and what the detector's inner layers saw on the way."""

from pathlib import Path

import cv2
import numpy as np

from docsort.ocr import bundled
from docsort.ocr.graphs import CELL
from docsort.ocr.runtime import Floats, Network, Pixels

# PaddleOCR's own values: the pixel and box thresholds, and how far a box grows from its shrunken core.
TEXT_ABOVE = 0.3
BOX_ABOVE = 0.5
UNCLIP = 1.6


class Detector:
    """Finds lines with the bundled network or a user's own. The look always comes from the bundled one."""

    def __init__(self, own: Path | None = None) -> None:
        self._bundled = bundled.network(bundled.DETECTOR)
        self._own = Network.read(own) if own else None

    def __call__(self, view: Pixels) -> tuple[Floats, Floats]:
        """Boxes as rows of centre x, centre y, length, thickness and angle in radians; and feature maps."""
        cells, maps = self._bundled(view)
        logits = cells.reshape(*cells.shape[:2], CELL, CELL).swapaxes(1, 2).reshape(view.shape)
        heat = self._own(view)[0][0] if self._own else np.tanh(logits / 2) / 2 + 0.5
        return _boxes(heat), maps.copy().transpose(2, 0, 1)


def _boxes(heat: Floats) -> Floats:
    contours, _ = cv2.findContours(
        (heat > TEXT_ABOVE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    rows = []
    for contour in contours:
        left, top, width, height = cv2.boundingRect(contour)
        patch = heat[top : top + height, left : left + width]
        if max(width, height) < 4 or patch[patch > TEXT_ABOVE].mean() < BOX_ABOVE:
            continue
        # Moments place a line to a fraction of a pixel, which matters when it is three pixels thick.
        mask = np.zeros((height, width), np.uint8)
        cv2.drawContours(mask, [contour], 0, 1, cv2.FILLED, offset=(-left, -top))
        moments = cv2.moments(patch * mask)
        angle = 0.5 * np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])
        length = np.ptp(contour[:, 0] @ (np.cos(angle), np.sin(angle))) + 1
        thickness = np.count_nonzero(mask) / length
        grow = UNCLIP * length * thickness / (length + thickness)
        x, y = moments["m10"] / moments["m00"] + left + 0.5, moments["m01"] / moments["m00"] + top + 0.5
        rows.append((x, y, length + grow, thickness + grow, angle))
    return np.array(rows, np.float32).reshape(-1, 5)
