"""A page's look and lines, the same whether it is being read now or was stored as an example."""

from __future__ import annotations

import base64
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from docsort.features.keypoints import keypoints
from docsort.features.look import look, packed, unpacked
from docsort.features.shape import shape
from docsort.ocr.runtime import Floats
from docsort.reading.layout import LEADING, WORD_LENGTH, Layout

if TYPE_CHECKING:
    from docsort.reading.page import Page

# Raise this with any change to reading, OCR or features: examples are then read again from their files.
VERSION = 3

TITLE_HEIGHT = 1.12  # Times the usual line's box. Capitals of 13 points in text of 10 give 1.14.
TITLE_LENGTH = 20
TITLED_SHAPE = 0.55  # Width over height. On a till roll, large print is a total or an order number.

Descriptors = Mapping[str, Callable[[], NDArray[Any]]]


@dataclass(frozen=True)
class PageFeatures:
    number: int
    look: Floats
    costs: Sequence[float]  # Of each line, in reading order. One unit is about two characters.
    read: Callable[[int], list[str]]  # The first so many lines.
    titles: Sequence[int] = ()  # Which lines are large and high on the page.
    # `keypoints` and `shape`, each measured when first called. A stored page has those that were kept.
    descriptors: Descriptors = field(default_factory=dict)

    def affordable(self, budget: float) -> int:
        """How many lines a budget pays for. One that it half covers counts.

        Only an endless budget pays for the scraps at the end: each costs OCR nearly as much as a word.
        """
        count = int(np.count_nonzero(np.cumsum(self.costs) - np.divide(self.costs, 2) <= budget))
        while budget < math.inf and count > LEADING and self.costs[count - 1] < WORD_LENGTH + 1:
            count -= 1
        return count

    def lines(self, budget: float) -> list[str]:
        return self.read(self.affordable(budget))


def page_features(pages: Iterable[Page]) -> Iterator[PageFeatures]:
    """Of each page that is not blank, when asked."""
    from docsort.features.blanks import printed_pages

    for page in printed_pages(pages):
        if layout := page.layout:
            costs = [round(line.length + 1, 1) for line in layout.lines]
            lazy: Descriptors = {
                "keypoints": cache(partial(keypoints, page.raster, layout)),
                "shape": cache(partial(shape, page.raster, layout)),
            }
            yield PageFeatures(page.number, look(layout), costs, page.read, _titles(layout), lazy)


def _titles(layout: Layout) -> list[int]:
    if layout.frame.length < TITLED_SHAPE:
        return []
    usual = median([line.height for line in layout.lines] or [0])
    return [
        index
        for index, line in enumerate(layout.lines)
        if line.height >= TITLE_HEIGHT * usual
        and 2 <= line.length <= TITLE_LENGTH
        and layout.frame.to_shares(np.array([line.x, line.y]))[1] < 0.5
    ]


def dump(pages: Iterable[tuple[PageFeatures, float]], descriptors: Sequence[str] = ()) -> bytes:
    """Each page, read as far as its budget, with the named descriptors. A method may append to it."""
    looks = [(page, budget, packed(page.look)) for page, budget in pages]
    records = [
        {
            "number": page.number,
            "look": len(look),
            "costs": page.costs,
            "titles": page.titles,
            "lines": page.lines(budget),
            **{name: _packed(page.descriptors[name]()) for name in descriptors},
        }
        for page, budget, look in looks
    ]
    return b"".join([json.dumps(records).encode(), b"\n", *(look for *_, look in looks)])


def load(data: bytes) -> list[PageFeatures]:
    file = io.BytesIO(data)
    return [
        PageFeatures(
            record["number"],
            unpacked(file.read(record["look"])),
            record["costs"],
            partial(_first, record["lines"]),
            record["titles"],
            {
                name: cache(partial(_unpacked, record[name]))
                for name in ("keypoints", "shape")
                if name in record
            },
        )
        for record in json.loads(file.readline())
    ]


def _first(lines: list[str], count: int) -> list[str]:
    return lines[:count]


def _packed(array: NDArray[Any]) -> str:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(file.getvalue()).decode()


def _unpacked(text: str) -> NDArray[Any]:
    return np.asarray(np.load(io.BytesIO(base64.b64decode(text))))
