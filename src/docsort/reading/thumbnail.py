"""A small picture by which a person can recognise a document."""

import io
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image

from docsort.reading.page import Page

WIDTH, HEIGHT = 360, 480


def thumbnail(pages: Iterable[Page]) -> bytes | None:
    """Return an upright JPEG of the first page that has ink, or None.

    Of a long page, it shows only the top.
    """
    for page in pages:
        if page.layout:
            frame = page.layout.frame
            height = min(frame.height, frame.width * HEIGHT / WIDTH)
            x, y = frame.to_page(np.array([0.5, height / frame.height / 2])).tolist()
            top = replace(frame, x=x, y=y, height=height)
            pixels = page.raster.cut(top, WIDTH, max(1, round(WIDTH / top.length)))
            Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=70)
            return file.getvalue()
    return None
