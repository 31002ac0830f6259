"""Each kind of characteristic on one page, as a value from 0 to 1. From 0.5 up it is present."""

import math
from typing import NamedTuple

import numpy as np

from docsort.features import paper
from docsort.features.font import em_pixels
from docsort.features.phrases import find
from docsort.rules.characteristics import Barcode, FontSize, PageSize, Regex, Words
from docsort.rules.mistakes import quoted
from docsort.rules.patterns import Search
from docsort.rules.view import View

ENOUGH = 0.8  # A find this good ends the search.
BATCH = 4  # Lines read between looks for a phrase.
# The shares by which a size may be off: for a value of 1, and of 0.
FONT_SLACK = (0.05, 0.11)  # 0.5 falls midway between 12 and 14 points.
PAPER_SLACK = (0.025, 0.055)  # A4 and Letter are 0.06 apart.
GUESSED = 0.7  # The most that a size gets when it rests on the page's shape alone.
NO_SCALE = "the file states no believable resolution"


class Measured(NamedTuple):
    value: float
    note: str  # A short phrase on what was seen.


def words(wanted: Words, view: View) -> Measured:
    def best(texts: list[str]) -> tuple[float, str]:
        return max((find(phrase, text) for text in texts for phrase in wanted.words), default=(0.0, ""))

    lines = view.lines(wanted.region)
    for start in range(0, len(lines), BATCH):
        value, seen = best(view.page.read_lines(lines[start : start + BATCH]))
        if value >= ENOUGH:
            break
    else:
        value, seen = best([view.text(wanted.region), *view.columns(wanted.region)])
    return Measured(value, f"read {quoted(seen)}" if value else "not read")


def regex(wanted: Regex, view: View, search: Search) -> Measured:
    seen = search(wanted.regex, view.text(wanted.region))
    return Measured(0.0, "no match") if seen is None else Measured(1.0, f"read {quoted(seen)}")


def barcode(wanted: Barcode, view: View, search: Search) -> Measured:
    note = "no barcode read"
    for code in view.barcodes(wanted.region):
        seen = f"{code.label} {quoted(code.value)}"
        if wanted.barcode in code.formats and (
            wanted.pattern is None or search(wanted.pattern, code.value) is not None
        ):
            return Measured(1.0, seen)
        note = f"only {seen}"
    return Measured(0.0, note)


def font_size(wanted: FontSize, view: View) -> Measured:
    raster = view.page.raster
    em = em_pixels(raster, view.lines(wanted.region))
    if em is None:
        return Measured(0.0, "no text")
    if scale := paper.believed(view.page.scale):
        dpi, trust, caveat = scale.dpi, 1.0, ""
    elif name := paper.likely_paper((raster.width, raster.height)):
        dpi = max(raster.width, raster.height) / max(paper.PAPERS[name]) * 25.4
        trust, caveat = GUESSED, f" if the paper is {name} ({NO_SCALE})"
    else:
        return Measured(0.0, f"size unknown ({NO_SCALE})")
    points = em / dpi * 72
    off = abs(math.log(points / np.clip(points, *wanted.font_size)))
    return Measured(min(trust, float(np.interp(off, FONT_SLACK, (1, 0)))), f"{points:.1f} points{caveat}")


def page_size(wanted: PageSize, view: View) -> Measured:
    if scale := paper.believed(view.page.scale):
        value = np.interp(paper.misfit(scale.size_mm, wanted.page_size), PAPER_SLACK, (1, 0))
        return Measured(float(value), "{:.0f} by {:.0f} mm".format(*scale.size_mm))
    if paper.same_shape((view.page.raster.width, view.page.raster.height), wanted.page_size):
        return Measured(GUESSED, f"the right shape ({NO_SCALE})")
    return Measured(0.0, f"another shape ({NO_SCALE})")
