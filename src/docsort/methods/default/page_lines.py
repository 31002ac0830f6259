"""A page's lines for verifying: where each stands, and the wording of those that have been read."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.features import text
from docsort.features.pages import PageFeatures
from docsort.methods.default.kind_words import without_copy_marks
from docsort.methods.default.spelling import WORD, is_worded, runs
from docsort.methods.default.views import verifiable

ALONE = 0.5  # A line stands alone from this isolation on, which is an empty line above it and below.


class ReadLine(NamedTuple):
    """One line's text, its letters alone, and the OCR's confidence in it."""

    text: str
    wording: str
    confidence: float

    @property
    def clearness(self) -> float:
        """How surely the line holds words, from 0 to 1. A misread line still has a confidence near 0.8."""
        return self.confidence**4 * is_worded(self.wording)


class Surroundings(NamedTuple):
    """For each line of a page, how it stands among the others."""

    isolation: Vector  # How far the nearest line above or below is, from 0 to 1 for two lines or more.
    size_nearby: (
        Vector  # The size of the largest line just above or below. A subtitle stands next to a title.
    )
    follows: Vector  # Whether it has another to its left, as an entry has its label.
    precedes: Vector  # Whether it has another to its right, as an item has its price.
    rows: list[list[int]]  # Itself and the lines just beside it, from left to right.


class PageLines:
    """Reads a page's lines on request, and remembers which have been read."""

    def __init__(self, page: PageFeatures) -> None:
        self.page, self.boxes = page, page.boxes.astype(np.float64)
        self.lengths: Vector = self.boxes[:, 2] / self.boxes[:, 3]  # In line heights.
        self.read: dict[int, ReadLine] = {}
        self.unread = np.zeros(len(page.costs), bool)  # The lines that may still be read.
        self.unread[verifiable(page)] = True

    def read_lines(self, indices: Iterable[int]) -> None:
        """Read those of these lines that have not been read yet."""
        new = [index for index in indices if self.unread[index]]
        for index, (line, confidence) in zip(new, self.page.readings(new), strict=True):
            self.read[index] = ReadLine(line, without_copy_marks(text.wording(line)), confidence)
        self.unread[new] = False

    def read_all(self) -> None:
        """Read every line that an example would keep."""
        self.read_lines(np.flatnonzero(self.unread).tolist())

    def worded(self) -> list[int]:
        """Return the indices of the read lines that hold at least a word."""
        return sorted(index for index, line in self.read.items() if is_worded(line.wording))

    def runs(self) -> frozenset[str]:
        """Return the runs of `WORD` letters in the lines that have been read."""
        return frozenset[str]().union(*(runs(line.wording, WORD) for line in self.read.values()))

    def row_wording(self, index: int) -> str:
        """Return the wording of a line and of those just beside it, which a detector may join or part."""
        return "".join(self.read[each].wording for each in self.surroundings.rows[index] if each in self.read)

    @cached_property
    def size(self) -> Vector:
        """How much taller each line is than the usual one, from 0 to 1 for twice as tall or more."""
        heights = self.boxes[:, 3]
        return np.log2(heights / np.median(heights)).clip(0, 1) if len(heights) else heights

    @cached_property
    def surroundings(self) -> Surroundings:
        """How each line stands among the others. The tables that compare each two lines are not kept."""
        x, y, width, height = self.boxes.T.astype(np.float32)
        # The space between each two lines, in heights of the first. Overlap is negative.
        across = (np.abs(x[:, None] - x) - (width[:, None] + width) / 2) / height[:, None]
        down = (np.abs(y[:, None] - y) - (height[:, None] + height) / 2) / height[:, None]
        above_or_below = np.where((across < 0) & ~np.eye(len(x), dtype=bool), down, np.inf)
        on_the_left = (down < -0.3) & (x < x[:, None])
        order = np.argsort(x, kind="stable")
        return Surroundings(
            isolation=(above_or_below.min(axis=1, initial=np.inf) / 2).clip(0, 1).astype(float),
            size_nearby=(((across < 0) & (down < 1)) * self.size).max(axis=1, initial=0),
            follows=on_the_left.any(axis=1).astype(float),
            precedes=on_the_left.any(axis=0).astype(float),
            rows=[order[beside].tolist() for beside in ((down < -0.5) & (across < 3))[:, order]],
        )

    @cached_property
    def topness(self) -> Vector:
        """How near the top each line is: 1 for the first, and a half for the sixth."""
        return np.asarray(5 / (5 + np.argsort(np.argsort(self.boxes[:, 1], kind="stable"))))
