"""A page's look and lines, the same whether it is being read now or was stored as an example."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from docsort.features.look import look
from docsort.ocr.runtime import Floats

if TYPE_CHECKING:
    from docsort.reading.page import Page

# Raise this with any change to reading, OCR or features: examples are then read again from their files.
VERSION = 1


@dataclass(frozen=True)
class PageFeatures:
    number: int
    look: Floats
    costs: Sequence[float]  # Of each line, in reading order. One unit is about two characters.
    read: Callable[[int], list[str]]  # The first so many lines.

    def affordable(self, budget: float) -> int:
        """How many lines a budget pays for. One that it half covers counts."""
        return int(np.count_nonzero(np.cumsum(self.costs) - np.divide(self.costs, 2) <= budget))

    def lines(self, budget: float) -> list[str]:
        return self.read(self.affordable(budget))


def page_features(pages: Iterable[Page]) -> Iterator[PageFeatures]:
    """Of each page that is not blank, when asked."""
    for page in pages:
        if layout := page.layout:
            costs = [round(line.length + 1, 1) for line in layout.lines]
            yield PageFeatures(page.number, look(layout), costs, page.read)


def dump(pages: Iterable[tuple[PageFeatures, float]]) -> bytes:
    """Each page, read as far as its budget."""
    records = [
        {
            "number": page.number,
            "look": base64.b64encode(page.look.astype("<f2").tobytes()).decode(),
            "costs": page.costs,
            "lines": page.lines(budget),
        }
        for page, budget in pages
    ]
    return json.dumps(records).encode()


def load(data: bytes) -> list[PageFeatures]:
    return [
        PageFeatures(
            record["number"],
            np.frombuffer(base64.b64decode(record["look"]), "<f2").astype(np.float32),
            record["costs"],
            partial(_first, record["lines"]),
        )
        for record in json.loads(data)
    ]


def _first(lines: list[str], count: int) -> list[str]:
    return lines[:count]
