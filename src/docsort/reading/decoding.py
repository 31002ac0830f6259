"""What every file format gives: grey pages, one at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from docsort.ocr.runtime import Pixels
from docsort.reading.raster import Region

# Larger pages are reduced by a whole factor as they are decoded, but never to less than this: A4 at 290 dpi.
ENOUGH_PIXELS = 8_000_000


@dataclass(frozen=True)
class Decoded:
    pixels: Pixels
    text_in: Callable[[Region], str] | None = None  # The page's own text layer.


class Decoder(Protocol):
    def __len__(self) -> int: ...

    def decode(self, index: int) -> Decoded: ...

    def close(self) -> None: ...
