"""SIFT descriptors of a page."""

from docsort.ocr.runtime import Pixels
from docsort.reading.layout import Layout
from docsort.reading.raster import Raster


def keypoints(raster: Raster, layout: Layout) -> Pixels:
    raise NotImplementedError
