"""The protocol by which every file format gives grey pages, one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Region

# Larger pages are reduced by a whole factor as they are decoded, but never to less than this: A4 at 290 dpi.
ENOUGH_PIXELS = 8_000_000


@dataclass(frozen=True)
class Scale:
    """What a file says about a page's size on paper. It may be nonsense."""

    dpi: float  # Of the decoded pixels.
    size_mm: tuple[float, float]
    scanned_dpi: float | None  # Of the file's own pixels. None for a page that is drawn.


@dataclass(frozen=True)
class Decoded:
    """One page's grey pixels, with its text layer and its scale if the file has them."""

    pixels: Pixels
    text_in: Callable[[Region], str] | None = None  # The page's own text layer.
    scale: Scale | None = None


class Decoder(Protocol):
    """An open file whose pages can be counted and decoded."""

    def __len__(self) -> int: ...

    def decode(self, index: int) -> Decoded:
        """Return the page at an index from 0. Raises `DocumentError` if it is damaged or too large."""

    def close(self) -> None:
        """Free what the decoder holds."""
