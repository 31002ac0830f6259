"""The Blurred Shape Model of a page."""

from docsort.ocr.runtime import Floats
from docsort.reading.layout import Layout
from docsort.reading.raster import Raster


def shape(raster: Raster, layout: Layout) -> Floats:
    raise NotImplementedError
