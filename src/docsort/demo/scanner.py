"""Degrades a clean PDF as paper and a cheap scanner would. The amounts were set by eye."""

import cv2
import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from PIL import Image

DPI = 200
MAX_SKEW_DEGREES = 1.3
MAX_SHIFT = 0.015  # Of the page's width.
PIXELS_PER_SPECK = 60_000
NOISE_TILE = 256  # Fresh noise for every pixel would cost more than all the other steps together.

Grey = NDArray[np.uint8]


def scan(pdf_bytes: bytes, seed: int, *, faded: bool = False) -> list[Image.Image]:
    """Return each page of a PDF as a grey scan.

    `faded` makes the ink pale and patchy, like old thermal paper.
    """
    rng = np.random.default_rng(abs(seed))
    scans = []
    with pdfium.PdfDocument(pdf_bytes) as pdf:
        for page in pdf:
            ink = ~page.render(scale=DPI / 72, grayscale=True).to_numpy()
            image = Image.fromarray(_expose(_misplace(_soil(ink, rng), rng), rng, faded))
            image.info["dpi"] = (DPI, DPI)
            scans.append(image)
    return scans


def _soil(ink: Grey, rng: np.random.Generator) -> Grey:
    height, width = ink.shape
    for _ in range(ink.size // PIXELS_PER_SPECK):
        x, y, radius, darkness = rng.integers((0, 0, 1, 50), (width, height, 3, 200)).tolist()
        cv2.circle(ink, (x, y), radius, (darkness,), cv2.FILLED)
    return ink


def _misplace(ink: Grey, rng: np.random.Generator) -> Grey:
    height, width = ink.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1, 1) * MAX_SKEW_DEGREES, 1)
    matrix[:, 2] += rng.uniform(-1, 1, 2) * MAX_SHIFT * width
    # The lid shows a little darker where the paper does not cover it.
    return np.asarray(cv2.warpAffine(ink, matrix, (width, height), borderValue=(22,)), np.uint8)


def _expose(ink: Grey, rng: np.random.Generator, faded: bool) -> Grey:
    height, width = ink.shape

    def patches(low: int, high: int, across: int) -> Grey:
        coarse = rng.integers(low, high, (across, across), np.uint8)
        return np.asarray(cv2.resize(coarse, (width, height)), np.uint8)

    blurred = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.5, 0.9))
    strength = patches(60, 150, 6) if faded else patches(215, 255, 4)
    printed = cv2.bitwise_not(cv2.multiply(blurred, strength, scale=1 / 255))
    lit = cv2.multiply(printed, patches(236, 256, 3), scale=1 / 255)
    tile = rng.integers(0, 8, (NOISE_TILE, NOISE_TILE), np.uint8)
    noise = np.tile(tile, (height // NOISE_TILE + 1, width // NOISE_TILE + 1))[:height, :width]
    return np.asarray(cv2.subtract(lit, noise), np.uint8)
