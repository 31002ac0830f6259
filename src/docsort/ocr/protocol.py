"""Defines what an OCR engine is: a detector that finds lines, and a recogniser that reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from docsort.ocr.runtime import Floats, Pixels

LINE_HEIGHT = 48  # Of the crops that engines are given: what PP-OCR's recognisers were trained on.


class LineText(NamedTuple):
    """One line's text, and the recogniser's confidence in it, from 0 to 1."""

    text: str
    confidence: float


class Detector(Protocol):
    """Finds the lines of text in a grey picture of a page."""

    def __call__(self, view: Pixels, /) -> tuple[Floats, Floats]:
        """Return the lines' boxes, and the feature maps from which the page's look is taken.

        A box is a row of centre x, centre y, length and thickness in pixels, and angle in radians. The maps'
        shape is (channels, rows, columns), with a fixed number of channels and at least 3 rows and columns.
        """


class Recogniser(Protocol):
    """Reads grey pictures of single lines, each `LINE_HEIGHT` pixels high."""

    def __call__(self, crops: Sequence[Pixels], /) -> list[LineText]:
        """Return one reading for each crop. A line that is upside down must get a low confidence."""


@dataclass(frozen=True)
class Engine:
    """A detector and a recogniser. docsort calls them from one thread at a time."""

    detect: Detector
    recognise: Recogniser
