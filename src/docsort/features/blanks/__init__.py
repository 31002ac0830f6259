"""Tells pages with print of their own from blank backs, in one way for classifying and for splitting.

The limits in this package were set on the corpora and on drawn backs, and checked on others drawn afresh.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache, partial
from typing import NamedTuple

from docsort.errors import DocumentError
from docsort.features.blanks.depths import Plane, depth_of, is_black
from docsort.features.blanks.legibility import (
    has_own_print,
    is_jumble,
    mirrors_text_of,
    reads_in_mirror,
    reads_plainly,
)
from docsort.features.blanks.marks import is_even, marks_in, wear_in
from docsort.features.blanks.showthrough import laid_over, without_faint_print, without_front
from docsort.reading.page import Page

# A scan that shows the front shows every crease too, so a mark on it needs more area, by its depth.
LEAST_LEFT = {0: 7, 0.25: 2.5}
# A page with less ink is searched for marks before text. Its depths are raised so much for that search that
# the faintest print which the OCR reads counts as a mark.
LITTLE_INK, FAINT_GAIN = 0.004, 3
MOST_LINES = 80  # That are searched for a back's own print among what shows through. A full page has fewer.

Neighbour = Callable[[], Page | None]


class Content(Enum):
    """What a page holds."""

    PRINT = auto()  # It may be a page of a document in its own right.
    MARKS = auto()  # It has no line of its own, but something that must be kept: a scribble, or a doubt.
    BLANK = auto()  # All on it is dirt, wear, or the front showing through.


class Finding(NamedTuple):
    """What a page holds, and whether it is the back of the page that follows it."""

    content: Content
    front_follows: bool = False


def printed_pages(pages: Iterable[Page]) -> Iterator[Page]:
    """Yield the pages that have print of their own, each when it is asked for.

    A file that has only marks is not blank, so its first marked page stands for it.
    """
    rest = iter(pages)
    previous, marked, any_printed = None, None, False
    page = next(rest, None)
    while page:
        following = cache(partial(next, rest, None))  # Asked for only if this page may be its back.
        is_clean = any_printed and _is_clean(page)
        content = Content.BLANK if is_clean else examine(page, _always(previous), following).content
        if content is Content.PRINT:
            any_printed = True
            yield page
        elif content is Content.MARKS:
            marked = marked or page
        previous, page = page, following()
    if marked and not any_printed:
        yield marked.laid_out()


def last_printed_page(pages: Sequence[Page]) -> Page | None:
    """Return the last page with print of its own. The first page serves only as the front of the second."""
    following = None
    for place in range(len(pages) - 1, 0, -1):
        page, sides = pages[place], (_always(pages[place - 1]), _always(following))
        if not _is_clean(page) and examine(page, *sides).content is Content.PRINT:
            return page
        following = page
    return None


def examine(page: Page, before: Neighbour = lambda: None, after: Neighbour = lambda: None) -> Finding:
    """Return what a page holds. In doubt it is not blank.

    The pages before and after it are asked for only if it may be the back of one of them.
    """
    if page.ink < LITTLE_INK and _is_bare(page):
        return Finding(Content.BLANK)
    if reads_plainly(page) or has_own_print(page):
        return Finding(Content.PRINT)
    depth, black = depth_of(page), is_black(page)
    clear = ~wear_in(depth)
    if not (black or marks_in(depth, clear).any()) or (not page.layout and is_even(depth)):
        return Finding(Content.BLANK)
    unexplained = Finding(Content.PRINT if page.layout else Content.MARKS)
    neighbours, fronts = [], []
    for front_follows, neighbour in ((False, before), (True, after)):
        front = _decoded(neighbour)
        if front is None:
            continue
        neighbours.append((front_follows, front))
        mirror = laid_over(depth_of(front), depth * clear)
        if mirror is not None:
            if not black and _shows_only(mirror, depth, clear):
                return Finding(Content.BLANK, front_follows)
            fronts.append((front_follows, front))
    # Large dark areas match any page that has some, so there a jumble is too little to go by.
    if not ((is_jumble(page) and not black) or reads_in_mirror(page)):
        return unexplained
    if not (black or fronts) and _is_faint_showthrough(depth, clear):
        return Finding(Content.BLANK)
    if neighbours and not fronts and reads_in_mirror(page):  # The two sides may be cropped too differently.
        fronts = [(follows, front) for follows, front in neighbours if mirrors_text_of(page, front)]
    for front_follows, front in fronts:
        # In a script that the OCR lacks, every page is a jumble.
        if (reads_plainly(front) or has_own_print(front)) and not has_own_print(page, MOST_LINES):
            return Finding(Content.MARKS, front_follows)
    return unexplained


def _is_clean(page: Page) -> bool:
    """Return whether the page has no ink and no text. Where marks do not matter, this spares `examine`."""
    return not page.ink and not page.layout


def _is_bare(page: Page) -> bool:
    """Return whether the page has not even a very faint mark, which takes no search for text."""
    depth = depth_of(page)
    return not (is_black(page) or marks_in(FAINT_GAIN * depth, ~wear_in(depth)).any())


def _shows_only(mirror: Plane, depth: Plane, clear: Plane) -> bool:
    """Return whether no mark is left once the mirrored front is taken away."""
    rest = without_front(depth, clear, mirror)
    if rest is None:
        return False
    clear = clear & ~wear_in(rest)
    return not any(marks_in(rest, clear & (rest > deep), area).any() for deep, area in LEAST_LEFT.items())


def _is_faint_showthrough(depth: Plane, clear: Plane) -> bool:
    """Return whether all the marks are as faint and blurred as only show-through is."""
    rest = without_faint_print(depth, clear)
    return rest is not None and not marks_in(rest, clear).any()


def _decoded(neighbour: Neighbour) -> Page | None:
    """Return the page if there is one and it can be read. Its damage is reported when its own turn comes."""
    with suppress(DocumentError):
        page = neighbour()
        return page if page and page.raster else None
    return None


def _always(page: Page | None) -> Neighbour:
    return lambda: page
