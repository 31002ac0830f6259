"""Telling the blank back of a sheet from a page that bears anything at all.

The limits in this package were set on the corpora and on drawn backs, and checked on others drawn afresh.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto

from docsort.features.blanks.depths import depth_of, is_black
from docsort.features.blanks.marks import marks_in, wear_in
from docsort.features.blanks.showthrough import laid_over, without_front, without_ghost
from docsort.reading.page import Page

WORD_LETTERS = 10  # Fewer may be chance.
JUMBLE_LINES, JUMBLE = 10, 0.35  # Under this share of so many lines of mirrored print is words.
# A scan that shows the front shows every crease too, so a mark on it needs more area, by its depth.
LEAST_LEFT = {0: 7, 0.25: 2.5}


class Back(Enum):
    BLANK = auto()  # All on it is dirt, wear, or the front showing through.
    MARKED = auto()  # The front shows through, and there may be more.


def printed_pages(pages: Iterable[Page]) -> Iterator[Page]:
    """Yield the pages that are not blank, each when it is asked for."""
    return (page for page in pages if page.layout)


def as_back(page: Page, front: Callable[[], Page | None]) -> Back | None:
    """None if it may be a page in its own right. In doubt it is not blank."""
    if _reads(page):
        return None
    depth, black = depth_of(page), is_black(page)
    clear = ~wear_in(depth)
    if not (black or marks_in(depth, clear).any()):
        return Back.BLANK
    before = front()
    mirror = laid_over(depth_of(before), depth * clear) if before else None
    if mirror is not None and not black and (rest := without_front(depth, clear, mirror)) is not None:
        clear &= ~wear_in(rest)
        if not any(marks_in(rest, clear & (rest > deep), area).any() for deep, area in LEAST_LEFT.items()):
            return Back.BLANK
    elif not black and (rest := without_ghost(depth, clear)) is not None and not marks_in(rest, clear).any():
        return Back.BLANK if _is_jumble(page) else None
    # In a script that the OCR lacks, every page is a jumble.
    is_back = before and mirror is not None and _is_jumble(page) and not _is_jumble(before)
    return Back.MARKED if is_back else None


def _reads(page: Page) -> bool:
    """Mirrored print reads too, but as a jumble of figures and of large and small letters."""
    texts = (" ".join(page.read(count)) for count in (3, 6, JUMBLE_LINES))
    return any(_word_letters(text) > max(WORD_LETTERS, len(text) / 2) for text in texts)


def _is_jumble(page: Page) -> bool:
    text = " ".join(page.read(JUMBLE_LINES))
    return len(text) * JUMBLE > _word_letters(text) or not text


def _word_letters(text: str) -> int:
    return sum(
        len(word) for word in re.findall(r"\b[^\W\d]{4,}\b", text) if word.isupper() or word[1:].islower()
    )
