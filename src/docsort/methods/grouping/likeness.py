"""Measures how alike two first pages are.

The other documents have no say, so they may be few, or all of one type.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from docsort.features import look, text
from docsort.features.pages import PageFeatures
from docsort.ocr.runtime import Floats

Rows = NDArray[np.intp]

BUDGET = 320  # How much of a first page is compared: about 650 characters.
HEAD = 40  # The first 80 characters or so, which name the issuer or the form,
HEAD_WEIGHT = 2.0  # count double. With 1, shops that share a till come closer; 3 leaves more loners.
LOOK_WORTH = 20  # In runs of characters: about one line. So the look decides only where there is no text.
LOOK_POWER = 8  # Unrelated pages reach a look of 0.8, which this puts well below any merge.

_BLOCK = 256  # Rows at a time, which bounds the memory beside the result.


class PageVectors:
    """Compares pages by the cosine of their runs of characters, with their look as a few more terms."""

    def __init__(self, pages: Iterable[PageFeatures]) -> None:
        looks, terms, weights = [], [], []
        for page in pages:
            lines, head = page.lines(BUDGET), page.affordable(HEAD)
            own = {gram: 1.0 for line in lines[head:] for gram in text.grams(line)}
            own |= {gram: HEAD_WEIGHT for line in lines[:head] for gram in text.grams(line)}
            looks.append(page.look)
            terms.append(np.fromiter(own, np.uint32))
            weights.append(np.fromiter(own.values(), np.float32))
        known, columns = np.unique(np.concatenate(terms), return_inverse=True)
        starts = np.cumsum([0, *map(len, terms)])
        self._texts = csr_array((np.concatenate(weights), columns, starts), (len(terms), len(known)))
        self._looks = np.array(looks)
        self._norms = np.sqrt([each @ each + LOOK_WORTH for each in weights], dtype=np.float32)

    def likeness(self) -> Floats:
        """Return the likeness of each two pages, from 0 to 1."""
        count = len(self._looks)
        among = np.empty((count, count), np.float32)
        for start in range(0, count, _BLOCK):
            block, rest = slice(start, start + _BLOCK), slice(start, None)
            among[rest, block] = self._between(rest, block)
            among[block, rest] = among[rest, block].T
            among[block, block] = np.minimum(among[block, block], among[block, block].T)  # Rounding differs.
        return among

    def typicality(self, rows: Rows) -> Floats:
        """Return each member's mean likeness to the others, or to an even sample of them in a large group."""
        if len(rows) == 1:
            return np.ones(1, np.float32)
        sample = rows[:: 1 + len(rows) // _BLOCK]
        return np.asarray(self._between(rows, sample).mean(axis=1, where=rows[:, None] != sample))

    def _between(self, many: Rows | slice, few: Rows | slice) -> Floats:
        # A product of two sparse matrices is several times slower when most pages share most terms.
        used = np.unique(self._texts[few].indices)
        shared = self._texts[many][:, used] @ self._texts[few][:, used].T.toarray()
        shared += LOOK_WORTH * look.likeness(self._looks[many], self._looks[few]) ** LOOK_POWER
        return np.asarray(shared / self._norms[many, None] / self._norms[few], np.float32)
