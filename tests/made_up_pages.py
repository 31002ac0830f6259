"""Page features that are made from given text, and so need no OCR."""

from random import Random

import numpy as np

from docsort.features.pages import PageFeatures
from docsort.ocr.engine import LineText

LINE_HEIGHT = 0.02  # As a share of the page's width.


def made_up_page(lines, look, cost=10.0, number=1, asked=None, **rest):
    """Return a page whose lines stand one below the other. `asked` collects the indices that are read."""

    def readings(indices):
        if asked is not None:
            asked.update(indices)
        return [LineText(lines[index], 1.0) for index in indices]

    # As in print, the same words always take the same room, and other words seldom do.
    widths = [(cost - 1) * LINE_HEIGHT * Random(ascii(line)).uniform(0.6, 1.4) for line in lines]
    boxes = [
        (width / 2, (1.5 * row + 1) * LINE_HEIGHT, width, LINE_HEIGHT) for row, width in enumerate(widths)
    ]
    boxes = np.array(boxes, np.float32).reshape(-1, 4)
    return PageFeatures(number, look, [cost] * len(lines), boxes, readings, **rest)
