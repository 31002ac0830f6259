"""The two bags: a page as counts of frequent words, and as counts of the shapes at its keypoints."""

import math
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from docsort.features.pages import PageFeatures
from docsort.ocr.runtime import Floats

BINS = 1000  # The paper's, for both bags. So are the lengths of a word.
WORD_LENGTHS = range(4, 16)
# The paper clusters every keypoint, for hours. All of ours and 20 rounds score no better on shops.
SAMPLE = 20_000
ROUNDS = 4
TELLING = 0.5  # By how much more of a type's examples than of the others a word must be used.

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")  # In many scripts, the vowels are marks.


def words_in(lines: Iterable[str]) -> list[str]:
    """Return the case-folded words of some lines whose lengths are in `WORD_LENGTHS`, with repeats."""
    runs = _LETTERS.findall(unicodedata.normalize("NFKC", " ".join(lines)).casefold())
    return [run for run in runs if len(run) in WORD_LENGTHS]


class Words:
    """A bag of the most frequent words of the examples."""

    source = "words"

    def __init__(self, examples: Sequence[PageFeatures]) -> None:
        counts = Counter(word for page in examples for word in words_in(page.lines(math.inf)))
        self.vocabulary = sorted(counts, key=lambda word: (-counts[word], word))[:BINS]

    def histogram(self, page: PageFeatures) -> Floats:
        """Return the square root of each vocabulary word's share of the page's words."""
        counts = Counter(words_in(page.lines(math.inf)))
        return _damped([counts[word] for word in self.vocabulary], counts.total())

    def telling(self, examples: Floats, own: NDArray[np.bool_]) -> list[str]:
        """Return the words that set the `own` examples apart from the rest, the most telling first."""
        used = examples > 0
        lead = used[own].mean(axis=0) - used[~own].sum(axis=0) / max(int((~own).sum()), 1)
        return [self.vocabulary[index] for index in np.argsort(-lead, kind="stable") if lead[index] > TELLING]


class VisualWords:
    """A bag of visual words, which are clusters of the examples' SIFT descriptors."""

    source = "visual words"

    def __init__(self, examples: Sequence[PageFeatures]) -> None:
        from scipy.cluster.vq import kmeans2  # Workers only decide, and need not load it.

        found = np.concatenate([page.descriptors["keypoints"]() for page in examples])
        sample = found[np.random.default_rng(0).permutation(len(found))[:SAMPLE]].astype(np.float32)
        centres = sample[:BINS]
        if len(sample) > BINS:
            with warnings.catch_warnings(action="ignore"):  # An empty cluster only leaves a bin unused.
                centres, _ = kmeans2(sample, centres, ROUNDS, minit="matrix")
        # Whole numbers make every distance exact, and so the same in any process.
        self.centres = centres.round().astype(np.uint8)

    def histogram(self, page: PageFeatures) -> Floats:
        """Return the square root of each visual word's share of the page's keypoints."""
        found, centres = page.descriptors["keypoints"]().astype(np.float32), self.centres.astype(np.float32)
        closeness = found @ centres.T - (centres**2).sum(axis=1) / 2
        nearest = closeness.argmax(axis=1) if closeness.size else np.empty(0, int)
        return _damped(np.bincount(nearest, minlength=len(centres)).tolist(), len(found))


Bag = Words | VisualWords


def _damped(counts: Sequence[int], total: int) -> Floats:
    """Return the roots of the shares, so that neither a page's length nor one repeated word dominates."""
    return np.asarray(np.sqrt(np.divide(counts, max(total, 1))), np.float32)
