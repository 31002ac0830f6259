"""Finding a logo: a rough search at every size and quarter turn, then a close look at the best places.

Keypoints are not used, because a ring or a solid mark has almost none.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from docsort.features.logo_crop import inset, lean, levelled, scaled, trimmed
from docsort.ocr.runtime import Floats, Pixels
from docsort.reading.raster import Points, Raster, Region

# Sides are square roots of areas. The search was sized for about 0.1 s a page.
SKETCH_SIDE = 18
SEARCH_PIXELS = 400_000  # The largest view. It sets the smallest logo, near 1/35 of the area's side.
LEAST_SHARE = 1 / 70  # Of the page's side. Any smaller, and each letter O would be a ring.
SIZE_STEP = 1.14  # Leaves the ends of a wide logo's sketch within two pixels.
GRAIN = 2  # In grey levels. Keeps the texture of bare paper from fitting.
PLACES = 32  # A leaning logo in thin strokes can rank this low among chance fits in text.
SIZE_FAVOUR = 0.06  # Small sizes have more places to fit by chance: about 15% better at a tenth the size.
CLOSE_SIDE = 56  # Shows a logo's letters, but not the dots of a till printer.
CLOSE_MARGIN = 0.18  # Room for the close view to slide, grow and lean.
MAX_STRETCH = 1.2  # Paper feeds unevenly, but a zero is not a ring.
# On receipts, a logo's likeness to other prints of it is over 0.85, and to anything else under 0.65.
# Between lie badly worn prints, and other letters in the same frame.
ABSENT, PRESENT = 0.65, 0.87


class Logo:
    """A logo, prepared from a cropped picture so that it can be searched for on pages."""

    def __init__(self, picture: Pixels) -> None:
        """Prepare the logo in a picture. Raises ValueError if it shows nothing that could be found."""
        mark = trimmed(picture)
        self._close = scaled(mark, CLOSE_SIDE)
        self._inset = inset(self._close)
        cut = round(self._inset * mark.shape[1] / self._close.shape[1])
        core = np.s_[:, cut : mark.shape[1] - cut]
        self._sketches = {0.0: _sketch(mark[core])}
        tilt = lean(mark)
        # The lean may be the scan's or the designer's, so where it moves the ends, both are tried.
        if abs(tilt) * max(self._sketches[0].shape) / 2 > 1:
            self._sketches[tilt] = _sketch(levelled(mark, tilt)[core])

    def find(self, raster: Raster, area: Region) -> float:
        """Return how surely the logo is on the page with its centre in the area, from 0 to 1."""
        places = heapq.nlargest(PLACES, self._places(raster, area), key=lambda place: place[0])
        best = max((self._look(raster, area, place) for _, place in places), default=0.0)
        return float(np.interp(best, (ABSENT, PRESENT), (0, 1)))

    def _places(self, raster: Raster, area: Region) -> Iterator[tuple[float, Region]]:
        rows, columns = self._sketches[0].shape
        reach = max(rows, columns)
        whole = np.array(self._close.shape[::-1]) * columns / (self._close.shape[1] - 2 * self._inset)
        least = LEAST_SHARE * math.sqrt(raster.width * raster.height) / SKETCH_SIDE
        step = max(math.sqrt(area.width * area.height / SEARCH_PIXELS), least, 1)
        while step * reach < SIZE_STEP * max(raster.width, raster.height):
            inner = int(area.width / step) + 1, int(area.height / step) + 1
            width, height = (2 * cv2.getOptimalDFTSize((length + reach + 1) // 2) for length in inner)
            around = replace(area, width=width * step, height=height * step)
            for fit, centre, angle in self._peaks(_outlined(raster.cut(around, width, height)), inner):
                x, y = around.to_page(centre / (width, height)).tolist()
                yield (
                    fit * step**SIZE_FAVOUR,
                    Region(x, y, whole[0] * step, whole[1] * step, area.angle + angle),
                )
            step *= SIZE_STEP

    def _peaks(self, view: Floats, inner: tuple[int, int]) -> Iterator[tuple[float, Points, float]]:
        """Yield fits, centres and angles in the view's middle.

        Shared spectra halve the cost of matchTemplate.
        """
        spectrum = cv2.dft(view)
        for quarter in (0, 1):
            rows, columns = np.rot90(self._sketches[0], quarter).shape
            left, top = (np.array(view.shape[::-1]) - (columns, rows) - inner + 1) // 2
            middle = np.s_[top : top + inner[1], left : left + inner[0]]
            contrast = np.sqrt(cv2.blur(view * view, (columns, rows), anchor=(0, 0))[middle] + GRAIN**2)
            for tilt, sketch in self._sketches.items():
                padded = np.zeros_like(view)
                padded[:rows, :columns] = np.rot90(sketch, -quarter)
                kernel = cv2.dft(padded, nonzeroRows=rows)
                for half in (0, 1):  # To convolve is to correlate with the sketch upside down.
                    product = cv2.mulSpectrums(spectrum, kernel, 0, conjB=not half)
                    sums = cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
                    fits = sums[half * (rows - 1) :, half * (columns - 1) :][middle] / contrast
                    y, x = divmod(int(fits.argmax()), fits.shape[1])
                    centre = np.array([left + x + columns / 2, top + y + rows / 2])
                    yield float(fits[y, x]), centre, (quarter / 2 + half) * math.pi - tilt

    def _look(self, raster: Raster, area: Region, place: Region) -> float:
        """Return the likeness of a place, once its exact size, lean and position have been fitted."""
        height, width = self._close.shape
        wide, high = (length + round(CLOSE_MARGIN * (width + length)) for length in (width, height))
        around = replace(place, width=place.width * wide / width, height=place.height * high / height)
        view = raster.cut(around, wide, high)
        warp = np.array([[1, 0, (wide - width) / 2], [0, 1, (high - height) / 2]], np.float32)
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.002
        try:
            # From the middle outwards, or the ends of a long name lock on to the wrong letters.
            for cut, blur in ((self._inset, 9), (self._inset // 2, 5), (0, 3)):
                warp[:, 2] += cut * warp[:, 0]
                part = self._close[:, cut : width - cut]
                cv2.findTransformECC(part, view, warp, cv2.MOTION_AFFINE, stop, np.ones_like(view), blur)
                warp[:, 2] -= cut * warp[:, 0]
        except cv2.error:  # OpenCV's way of saying that the two have nothing in common.
            return 0.0
        most, least = np.linalg.svd(warp[:, :2], compute_uv=False)
        centre = around.to_page(warp @ (width / 2, height / 2, 1) / (wide, high))
        if most > MAX_STRETCH * least or abs(area.to_shares(centre) - 0.5).max() > 0.5:
            return 0.0
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpAffine(view, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return _likeness(self._close, np.asarray(seen, np.uint8))


def _likeness(mark: Pixels, seen: Pixels) -> float:
    """Return how well the edges agree, both all over and in the middle: many logos share a frame."""
    ours, theirs = _edges(mark), _edges(seen)
    middle = np.sqrt(np.outer(*map(np.hanning, mark.shape)))
    return min(_cosine(ours, theirs), _cosine(ours * middle, theirs * middle))


def _cosine(one: Points, other: Points) -> float:
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))


def _edges(grey: Pixels) -> Points:
    """Return the gradients, with faded parts brought up towards the rest."""
    edges = np.array(cv2.spatialGradient(grey), float)
    energy = cv2.GaussianBlur(np.square(edges).sum(axis=0), (0, 0), CLOSE_SIDE / 14)
    return np.asarray(edges / np.sqrt(energy + energy.mean() / 2 + 1))


def _sketch(mark: Pixels) -> Floats:
    sketch = _outlined(scaled(mark, SKETCH_SIDE))
    return np.asarray(cv2.normalize(sketch - sketch.mean(), sketch), np.float32)


def _outlined(pixels: Pixels) -> Floats:
    """Return the picture without its finest and its broadest detail.

    A small shift spoils the finest, and any dark patch fits the broadest.
    """
    grey = pixels.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (5, 5), 0.7) - cv2.blur(grey, (7, 7)), np.float32)
