"""Tells clear print in a script that the OCR engine lacks from print that is merely poor."""

import re
from collections.abc import Sequence

from docsort.ocr.engine import LineText

UNREAD_SCRIPT = (
    "Its print seems to be in a script that the OCR engine cannot read. Choose an engine that can, with "
    "`docsort learn --ocr tesseract:LANGUAGES` (such as tesseract:rus+eng) or `--ocr ppocr:FOLDER`."
)

LINES = 12  # So many leading lines are enough.
# These were chosen on drawn pages in seven scripts, so that few of the corpora's poorest scans reach them.
SHORTEST = 4  # In line heights. A shorter line may be a logo or a smudge.
SURE = 0.8  # Poor Latin print mostly reads with more confidence, and a foreign script with less.
SPARSE = 0.7  # Characters for each line height. The engine leaves out most letters that it does not know.
FEWEST_UNREAD = 3
UNREAD_SHARE = 0.6  # Of the lines' length. Addresses and brand names are often Latin on any page.

# The default engine knows the plain Greek letters from formulas. It leaves out those with an accent and the
# final sigma, which any few Greek words have, or puts Latin ones in their place.
_MIXED_WORD = re.compile("[\u0391-\u03c9][A-Za-z\u00c0-\u00ff]|[A-Za-z\u00c0-\u00ff][\u0391-\u03c9]")
_PLAIN_GREEK = re.compile("[\u03b1-\u03c1\u03c3-\u03c9 ]{12,}")


def is_unread_script(readings: Sequence[LineText], lengths: Sequence[float]) -> bool:
    """Return whether a page's leading lines are print in a script that the engine lacks.

    `lengths` are those of the same lines in line heights, as `Region.length` gives them.
    """
    lines = [
        (reading, length)
        for reading, length in zip(readings, lengths, strict=True)
        if length >= SHORTEST and not _is_figures(reading.text, length)
    ]
    unread = [length for reading, length in lines if _is_unread(reading, length)]
    return len(unread) >= FEWEST_UNREAD and sum(unread) >= UNREAD_SHARE * sum(length for _, length in lines)


def _is_figures(text: str, length: float) -> bool:
    """Return whether digits fill the line, which then reads alike in any script."""
    digits = sum(map(str.isdigit, text))
    return digits >= length and digits > sum(map(str.isalpha, text))


def _is_unread(reading: LineText, length: float) -> bool:
    is_sparse = len(reading.text.replace(" ", "")) < SPARSE * length
    is_misspelt_greek = bool(_MIXED_WORD.search(reading.text) or _PLAIN_GREEK.search(reading.text))
    return reading.confidence < SURE or is_sparse or is_misspelt_greek
