"""Finding damage in JBIG2 data, as a PDF holds it."""

import numpy as np
from numpy.typing import NDArray

from docsort.reading.soundness import fax

ZEROED = bytes(64)
HEADER_BYTES = 11  # The least that a segment's header takes.
UNKNOWN_LENGTH = 0xFFFFFFFF
# JBIG2 codes a picture in less room than Group 4 does. Data that takes far more was not all decoded.
MOST, SPARE_BYTES = 1.5, 300


def is_damaged(data: bytes, black: NDArray[np.bool_]) -> bool:
    """Say whether the data is zeroed or cut off, or holds much more than the picture decoded from it."""
    [group4] = fax.coded(black, "group4", len(black))
    return ZEROED in data or _is_cut_off(data) or len(data) > MOST * len(group4) + SPARE_BYTES


def _is_cut_off(data: bytes) -> bool:
    """Say whether there is no segment, or the last is shorter than it states. See ITU-T T.88, 7.2."""
    place = 0
    while len(data) - place >= HEADER_BYTES:
        number, flags = int.from_bytes(data[place : place + 4]), data[place + 4]
        references, count_bytes = data[place + 5] >> 5, 1
        if references == 7:  # The count takes four bytes, and a bit for each reference follows.
            references = int.from_bytes(data[place + 5 : place + 9]) & 0x1FFFFFFF
            count_bytes = 4 + (references + 8) // 8
        reference_bytes = 1 if number <= 256 else 2 if number <= 65536 else 4
        page_bytes = 4 if flags & 0x40 else 1
        place += 5 + count_bytes + references * reference_bytes + page_bytes
        length = int.from_bytes(data[place : place + 4])
        if length == UNKNOWN_LENGTH:
            return False
        place += 4 + length
    return place == 0 or place > len(data)
