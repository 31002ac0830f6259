"""Measures characteristics on one page, each as a value from 0 to 1. From 0.5 up, it is present."""

import math
from typing import NamedTuple

import numpy as np

from docsort.features import paper
from docsort.features.font import em_pixels
from docsort.features.phrases import find
from docsort.rules.characteristics import Barcode, FontSize, PageSize, Regex, Words
from docsort.rules.messages import quoted
from docsort.rules.page_content import PageContent
from docsort.rules.patterns import TimedSearch

STOP_SEARCH_VALUE = 0.8  # A match this good ends the search.
LINES_PER_SEARCH = 4  # Lines read between two searches for a phrase.
# The shares by which a size may be off: for a value of 1, and of 0.
FONT_SLACK = (0.05, 0.11)  # 0.5 falls midway between 12 and 14 points.
PAPER_SLACK = (0.025, 0.055)  # A4 and Letter are 0.06 apart.
MAX_VALUE_WITHOUT_DPI = 0.7  # The most that a size gets when it rests on the page's shape alone.
NO_SCALE = "the file states no believable resolution"


class Measured(NamedTuple):
    """A characteristic's value, with a note on what was seen."""

    value: float
    note: str  # A short phrase on what was seen.


def words(wanted: Words, content: PageContent) -> Measured:
    """Measure the best match of any of the phrases. Reading stops at a good match."""

    def best(texts: list[str]) -> tuple[float, str]:
        return max((find(phrase, text) for text in texts for phrase in wanted.words), default=(0.0, ""))

    lines = content.lines(wanted.region)
    for start in range(0, len(lines), LINES_PER_SEARCH):
        value, seen = best(content.page.read_lines(lines[start : start + LINES_PER_SEARCH]))
        if value >= STOP_SEARCH_VALUE:
            break
    else:
        value, seen = best([content.text(wanted.region), *content.columns(wanted.region)])
    return Measured(value, f"read {quoted(seen)}" if value else "not read")


def regex(wanted: Regex, content: PageContent, search: TimedSearch) -> Measured:
    """Measure whether the region's text matches the regular expression."""
    seen = search(wanted.regex, content.text(wanted.region))
    return Measured(0.0, "no match") if seen is None else Measured(1.0, f"read {quoted(seen)}")


def barcode(wanted: Barcode, content: PageContent, search: TimedSearch) -> Measured:
    """Measure whether the region holds a barcode of the wanted format and value."""
    note = "no barcode read"
    for code in content.barcodes(wanted.region):
        seen = f"{code.label} {quoted(code.value)}"
        if wanted.barcode in code.formats and (
            wanted.pattern is None or search(wanted.pattern, code.value) is not None
        ):
            return Measured(1.0, seen)
        note = f"only {seen}"
    return Measured(0.0, note)


def font_size(wanted: FontSize, content: PageContent) -> Measured:
    """Measure how near the text is to the wanted size. Without a resolution, the paper is guessed."""
    raster = content.page.raster
    em = em_pixels(raster, content.lines(wanted.region))
    if em is None:
        return Measured(0.0, "no text")
    if scale := paper.credible_scale(content.page.scale):
        dpi, trust, caveat = scale.dpi, 1.0, ""
    elif name := paper.likely_paper((raster.width, raster.height)):
        dpi = max(raster.width, raster.height) / max(paper.PAPERS[name]) * 25.4
        trust, caveat = MAX_VALUE_WITHOUT_DPI, f" if the paper is {name} ({NO_SCALE})"
    else:
        return Measured(0.0, f"size unknown ({NO_SCALE})")
    points = em / dpi * 72
    off = abs(math.log(points / np.clip(points, *wanted.font_size)))
    return Measured(min(trust, float(np.interp(off, FONT_SLACK, (1, 0)))), f"{points:.1f} points{caveat}")


def page_size(wanted: PageSize, content: PageContent) -> Measured:
    """Measure how near the page is to the wanted size. Without a resolution, only its shape counts."""
    if scale := paper.credible_scale(content.page.scale):
        value = np.interp(paper.misfit(scale.size_mm, wanted.page_size), PAPER_SLACK, (1, 0))
        return Measured(float(value), "{:.0f} by {:.0f} mm".format(*scale.size_mm))
    if paper.same_shape((content.page.raster.width, content.page.raster.height), wanted.page_size):
        return Measured(MAX_VALUE_WITHOUT_DPI, f"the right shape ({NO_SCALE})")
    return Measured(0.0, f"another shape ({NO_SCALE})")
