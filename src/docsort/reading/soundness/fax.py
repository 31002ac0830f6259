"""Finding damage in CCITT fax data, by coding the decoded picture again.

The standards leave an encoder almost no choice, so sound data and its picture's coding have as many bits set.
Set bits are counted, and not bytes, because padding is made of zeros and bit order varies.
"""

import io
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from docsort.reading.tiff import strips_of

# Data with a smaller share of its picture's bits ended early. A fax's few bad lines stay above it.
FEWEST = 0.95
MOST = 1.25  # With a larger share, the decoder stopped before the end of the data.
END_BITS = 16  # For the marks that may end a strip.


class Scheme(Enum):
    """How the rows of a fax are coded."""

    ROW_BY_ROW = auto()  # Group 3 in one dimension.
    MIXED = auto()  # Group 3 in two dimensions. The encoder chooses which rows it codes in each way.
    BY_ROW_ABOVE = auto()  # Group 4.


def is_damaged(strips: list[bytes], black: NDArray[np.bool_], scheme: Scheme, strip_rows: int) -> bool:
    """Say whether the strips hold much more, or less, than the picture that was decoded from them."""
    sizes = []
    if scheme is not Scheme.ROW_BY_ROW:
        sizes.append(_set_bits(coded(black, "group4", strip_rows)))
    if scheme is not Scheme.BY_ROW_ABOVE:
        sizes.append(_set_bits(coded(black, "tiff_ccitt", strip_rows)))
    # A row of Group 3 may start with a mark, and with a bit that says how it is coded.
    row_marks = 0 if scheme is Scheme.BY_ROW_ABOVE else 2 * len(black)
    slack = END_BITS * len(strips)
    return not FEWEST * min(sizes) - slack <= _set_bits(strips) <= MOST * max(sizes) + row_marks + slack


def coded(black: NDArray[np.bool_], compression: str, strip_rows: int) -> list[bytes]:
    """Return the strips that libtiff makes of a picture."""
    file = io.BytesIO()
    rows = min(strip_rows, len(black))
    Image.fromarray(black).save(file, "TIFF", compression=compression, tiffinfo={Tag.RowsPerStrip: rows})
    file.seek(0)
    return strips_of(TiffImageFile(file), file)


def _set_bits(strips: list[bytes]) -> int:
    return sum(int.from_bytes(strip).bit_count() for strip in strips)
