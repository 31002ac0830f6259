"""Tells a page's own print from print that shows through it, by which way round it reads better."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from docsort.ocr.engine import LineText
from docsort.reading.page import Page
from docsort.reading.raster import Region

# The two lines that showed which way up a page is have so many letters, so surely read, on 91% of the
# corpora's first pages. None of 126 mirrored pages had.
PLAIN, PLAIN_LETTERS = 0.95, 8
# Mirrored capitals often read as surely as this, so other lines must also beat their mirror images.
READABLE, OWN_LETTERS = 0.85, 8
BETTER = 0.03  # The least gap in confidence. Letters such as those of "TOMATO" read alike both ways.
WORD_LETTERS = 3  # A line with fewer tells nothing, since figures read as well in a mirror.
LEADING_LINES = 10
JUMBLE = 0.35  # Under this share of the leading lines of mirrored print is words.
MIRRORED_LETTERS = 20  # A page that shows through has many lines, and a few letters may be chance.
FRONT_LINES = 30  # The two sides rank their lines differently, so more of the front's are compared.
SAME_LINE = 80  # Out of 100. Two readings of one line, of which one is blurred, agree this well.


def reads_plainly(page: Page) -> bool:
    """Return whether the lines that were read to lay the page out are clearly words. It needs no more OCR."""
    letters = 0
    for reading in page.probe_readings():
        letters += _letters(reading) if reading.confidence >= PLAIN else 0
        if letters >= PLAIN_LETTERS:
            return True
    return False


def has_own_print(page: Page, count: int = LEADING_LINES) -> bool:
    """Return whether some of the first so many lines read, and read better than in a mirror."""
    letters = 0
    for line in _lines(page, count):
        [reading] = page.readings_of([line])
        is_readable = reading.confidence >= READABLE and _letters(reading) >= WORD_LETTERS
        if is_readable and reading.confidence >= page.mirrored_reading(line).confidence + BETTER:
            letters += _letters(reading)
        if letters >= OWN_LETTERS:
            return True
    return False


def is_jumble(page: Page) -> bool:
    """Return whether the leading lines are figures and mixed letters with few words, as mirrored print is."""
    text = " ".join(page.read(LEADING_LINES))
    words = [word for word in re.findall(r"\b[^\W\d]{4,}\b", text) if word.isupper() or word[1:].islower()]
    return not text or sum(map(len, words)) < JUMBLE * len(text)


def reads_in_mirror(page: Page) -> bool:
    """Return whether some of the leading lines read, and read better, in a mirror."""
    letters = 0
    for line in _lines(page, LEADING_LINES):
        [reading], mirrored = page.readings_of([line]), page.mirrored_reading(line)
        if mirrored.confidence >= max(READABLE, reading.confidence + BETTER):
            letters += _letters(mirrored)
        if letters >= MIRRORED_LETTERS:
            return True
    return False


def mirrors_text_of(page: Page, front: Page) -> bool:
    """Return whether the page's leading lines, in a mirror, say what some of the front's lines say."""
    stated = front.read(FRONT_LINES)
    mirrored = (page.mirrored_reading(line) for line in _lines(page, LEADING_LINES))
    shared = (
        each
        for each in mirrored
        if process.extractOne(each.text, stated, scorer=fuzz.ratio, score_cutoff=SAME_LINE)
    )
    return sum(map(_letters, shared)) >= MIRRORED_LETTERS


def _lines(page: Page, count: int) -> Sequence[Region]:
    return page.layout.lines[:count] if page.layout else []


def _letters(reading: LineText) -> int:
    return sum(map(str.isalpha, reading.text))
