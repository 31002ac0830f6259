"""Removes the streaks that dirt on a scanner's glass draws from one edge of a page to the other."""

from collections.abc import Iterator

import cv2
import numpy as np

from docsort.ocr.runtime import Pixels

SAMPLED_ROWS = 48  # A streak crosses them all, so few are enough.
COVERED = 0.85  # The share of those rows that a streak darkens. It may start late, and no code is this tall.
WIDEST = 0.01  # Of the page's width: 2 mm on A4. Anything wider is a paper edge or a shadow.
RIM = 0.05  # Of that width. Most scans show the paper's edge as a line here, where no code is printed.
FAINTEST = 0.1  # The share of the light that a streak takes. Codes read through fainter ones.


def without_streaks(page: Pixels, rows: slice, columns: slice) -> Iterator[Pixels]:
    """Yield guesses at this part of the page without its streaks, and none if the page has no streak.

    Each guess is a band as wide as the page, across the streaks, since a code may reach beyond the part.
    """
    yield from _without_upright_streaks(page, rows)
    yield from _without_upright_streaks(page.T, columns)


def _without_upright_streaks(page: Pixels, rows: slice) -> Iterator[Pixels]:
    """Yield the rows with their streaked columns filled from beside them in two ways, and then brightened."""
    height, width = page.shape
    sample = np.sort(page[:: 1 + height // SAMPLED_ROWS], axis=0)
    light = sample[int(COVERED * len(sample))].astype(np.float32) + 1
    paper = cv2.morphologyEx(light[None], cv2.MORPH_CLOSE, np.ones((1, int(WIDEST * width) | 1)))[0]
    is_streak = light < (1 - FAINTEST) * paper
    if not is_streak[int(RIM * width) : int((1 - RIM) * width)].any():
        return
    band, streaks, clear = page[rows], np.flatnonzero(is_streak), np.flatnonzero(~is_streak)
    after = np.searchsorted(clear, streaks)
    left, right = clear[np.maximum(after - 1, 0)], clear[np.minimum(after, len(clear) - 1)]
    # A streak may hide the edge of a bar, or all of a thin bar or gap, so no one guess is always right.
    nearest = band[:, np.where(streaks - left <= right - streaks, left, right)]
    lightest = np.maximum(band[:, left], band[:, right])
    brightened = (band[:, streaks] * (paper / light)[streaks]).clip(0, 255)
    for filling in (nearest, lightest, brightened):
        guess = band.copy()
        guess[:, streaks] = filling
        yield guess
