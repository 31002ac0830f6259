"""Keypoints of drawn scans, through the real layout."""

import cv2
import numpy as np
import pytest

from docsort.demo import draw_scan
from docsort.features.keypoints import MAX_KEYPOINTS, keypoints
from docsort.ocr import engine
from docsort.reading.layout import Layout, lay_out
from docsort.reading.raster import Raster, Region


def scanned(kind):
    return np.asarray(draw_scan(kind, 0)[0])


def found(pixels):
    raster = Raster(pixels)
    return keypoints(raster, lay_out(raster, engine.load().detect))


def without_lines(pixels):
    height, width = pixels.shape
    return keypoints(Raster(pixels), Layout(Region(width / 2, height / 2, width, height), 0, [], None, 0))


def distance(these, those):
    return np.median([match.distance for match in cv2.BFMatcher().match(these, those)])


def test_resolution_and_margins_hardly_matter():
    pixels = scanned("receipt-grocer")
    larger = cv2.copyMakeBorder(cv2.resize(pixels, None, fx=2, fy=2), 0, 900, 0, 1500, cv2.BORDER_REPLICATE)
    plain, again, other = found(pixels), found(larger), found(scanned("form-en"))
    assert len(again) == pytest.approx(len(plain), rel=0.25)
    assert distance(plain, again) < distance(plain, other) / 2


def test_a_busy_page_keeps_a_bounded_number_of_bytes():
    specks = np.random.default_rng(0).integers(0, 256, (150, 150), np.uint8)
    descriptors = without_lines(cv2.resize(specks, (900, 900)))
    assert (descriptors.shape, descriptors.dtype) == ((MAX_KEYPOINTS, 128), np.uint8)


@pytest.mark.parametrize("shape", [(300, 200), (1, 4000)])
def test_a_bare_page_has_none(shape):
    assert without_lines(np.full(shape, 255, np.uint8)).shape == (0, 128)
