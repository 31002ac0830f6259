"""Finding a logo on a page, at any size."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from docsort.features.likeness import Pattern, trimmed
from docsort.ocr.runtime import Floats, Pixels
from docsort.reading.raster import Raster, Region, resize

SKETCH_SIDE = 18
SEARCH_PIXELS = 300_000
SIZE_STEP = 1.14
LEAST_SIDE = 20
PLACES = 12
ABSENT, PRESENT = 0.55, 0.8


class Logo:
    def __init__(self, picture: Pixels) -> None:
        mark = trimmed(picture)
        self._pattern = Pattern(mark)
        scale = SKETCH_SIDE / math.sqrt(mark.size)
        height, width = (max(3, round(side * scale)) for side in mark.shape)
        self._size = mark.shape[1] * scale, mark.shape[0] * scale
        sketch = _outlined(resize(mark, width, height))
        sketch -= sketch.mean()
        self._sketch = sketch / np.linalg.norm(sketch)

    def find(self, raster: Raster, area: Region) -> float:
        """From 0, absent, to 1, plainly there with its centre in the area."""
        return float(np.interp(self._best(raster, area), (ABSENT, PRESENT), (0, 1)))

    def _best(self, raster: Raster, area: Region) -> float:
        places = sorted(self._places(raster, area), key=lambda place: -place[0])[:PLACES]
        return max((self._pattern.likeness(raster, place) for _, place in places), default=0.0)

    def _places(self, raster: Raster, area: Region) -> Iterator[tuple[float, Region]]:
        reach = max(self._sketch.shape)
        step = max(math.sqrt(area.width * area.height / SEARCH_PIXELS), LEAST_SIDE / SKETCH_SIDE)
        while step * reach < SIZE_STEP * max(raster.width, raster.height):
            width, height = round(area.width / step) + reach + 1, round(area.height / step) + reach + 1
            around = replace(area, width=width * step, height=height * step)
            view = _outlined(raster.cut(around, width, height))
            for turn in range(4):
                sketch = np.rot90(self._sketch, -turn)
                energy = cv2.sqrBoxFilter(view, -1, sketch.shape[::-1], normalize=False)
                fit = cv2.filter2D(view, -1, sketch) / np.sqrt(energy + 4 * sketch.size)
                for _ in range(2):
                    _, best, _, (x, y) = cv2.minMaxLoc(fit)
                    cv2.circle(fit, (x, y), SKETCH_SIDE // 2, (0,), cv2.FILLED)
                    centre = (x, y) + np.array(sketch.shape[::-1]) % 2 / 2
                    across, down = around.to_page(centre / (width, height)).tolist()
                    size = self._size[0] * step, self._size[1] * step
                    if (abs(area.to_shares(np.array([across, down])) - 0.5) <= 0.5).all():
                        yield best, Region(across, down, *size, area.angle + turn * math.pi / 2)
            step *= SIZE_STEP


def _outlined(pixels: Pixels) -> Floats:
    grey = pixels.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (5, 5), 0.7) - cv2.blur(grey, (7, 7)), np.float32)
