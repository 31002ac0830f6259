"""The words that speak for a type, found or missing on a page."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from docsort.features.pages import PageFeatures
from docsort.methods.bags.histograms import Words, words_in
from docsort.ocr.runtime import Floats
from docsort.results import Explanation, Line

TELLING = 0.5  # By how much more of a type's examples than of the others a word must be used.


def telling(bag: Words, examples: Floats, own: NDArray[np.bool_]) -> list[str]:
    """The words that set these examples apart from the rest, the most telling first."""
    used = examples > 0
    lead = used[own].mean(axis=0) - used[~own].sum(axis=0) / max((~own).sum(), 1)
    return [bag.vocabulary[index] for index in np.argsort(-lead, kind="stable") if lead[index] > TELLING]


def with_words(explanation: Explanation, page: PageFeatures, telling: Sequence[str]) -> Explanation:
    texts, wanted = page.lines(math.inf), set(telling)
    present = set(words_in(texts))
    return replace(
        explanation,
        found=tuple(word for word in telling if word in present),
        missing=tuple(word for word in telling if word not in present),
        lines=tuple(
            Line(page.number, text, tuple(word for word in text.split() if wanted & {*words_in([word])}))
            for text in texts
        ),
    )
