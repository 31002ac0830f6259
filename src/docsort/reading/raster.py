"""Cutting any turned rectangle out of a page, at any size."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from docsort.ocr.runtime import Pixels

Points = NDArray[np.float64]

LONGEST_WARPED = 32_766  # OpenCV 4 turns no picture with a longer side, and a till roll may have one.


def axes(angle: float) -> Points:
    """Return the unit vectors along and across text that runs at this angle, as rows."""
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])


@dataclass(frozen=True)
class Region:
    """A rectangle in page pixels: its centre, its size, and the direction in which its text runs."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @classmethod
    def around(cls, low: Points, high: Points, angle: float) -> Region:
        """Return the region between two opposite corners, which are given along `axes(angle)`."""
        x, y = (low + high) / 2 @ axes(angle)
        width, height = high - low
        return cls(float(x), float(y), float(width), float(height), angle)

    @property
    def length(self) -> float:
        """The width in heights: about half a line's count of characters, and what it costs to read."""
        return self.width / self.height

    def to_page(self, shares: Points) -> Points:
        """Return the page pixels of points that are given as shares of this region's width and height."""
        return np.asarray((shares - 0.5) * (self.width, self.height) @ axes(self.angle) + (self.x, self.y))

    def to_shares(self, points: Points) -> Points:
        """Return points that are given in page pixels as shares of this region's width and height."""
        return np.asarray((points - (self.x, self.y)) @ axes(self.angle).T / (self.width, self.height) + 0.5)

    def corners(self) -> Points:
        """Return the four corners in page pixels, clockwise from the text's top left."""
        return self.to_page(np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]))

    def flipped(self) -> Region:
        """Return the same region turned upside down."""
        return replace(self, angle=self.angle + math.pi)


class Raster:
    """A grey page, with halved copies made as they are needed."""

    def __init__(self, pixels: Pixels) -> None:
        self._levels = [pixels]
        self.height, self.width = pixels.shape
        self._paper = float(np.quantile(pixels[:: 1 + self.height // 64, :: 1 + self.width // 64], 0.75))

    @property
    def whole(self) -> Region:
        """The region that covers the whole page."""
        return Region(self.width / 2, self.height / 2, self.width, self.height)

    def reduced(self, at_most: float) -> tuple[Pixels, int]:
        """Return the smallest copy that is reduced by no more than this factor, and its factor."""
        level = max(0, int(math.log2(min(at_most, self.height, self.width))))
        while len(self._levels) <= level:
            last = self._levels[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            self._levels.append(resize(last[: 2 * height, : 2 * width], width, height))
        return self._levels[level], 2**level

    def cut(self, region: Region, width: int, height: int) -> Pixels:
        """Return a region as a level picture of this size.

        What lies outside the page has the paper's grey.
        """
        pixels, factor = self.reduced(min(region.width / width, region.height / height))
        # Turn at the copy's own scale and shrink afterwards, or thin strokes fall between the samples.
        size = max(width, round(region.width / factor)), max(height, round(region.height / factor))
        origin, right, below = (
            region.to_page((np.array([[0, 0], [1, 0], [0, 1]]) + 0.5) / size) / factor - 0.5
        )
        if max(pixels.shape) > LONGEST_WARPED:
            low = (region.corners().min(axis=0) / factor - 2).astype(int).clip(0, np.flip(pixels.shape) - 1)
            high = np.maximum((region.corners().max(axis=0) / factor + 3).astype(int), low + 1)
            pixels = pixels[low[1] : high[1], low[0] : high[0]]
            origin, right, below = origin - low, right - low, below - low
        matrix = np.column_stack([right - origin, below - origin, origin])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        turned = cv2.warpAffine(pixels, matrix, size, flags=flags, borderValue=(self._paper,))
        return resize(np.asarray(turned, np.uint8), width, height)


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Return a picture at this size, by averaging over areas."""
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
