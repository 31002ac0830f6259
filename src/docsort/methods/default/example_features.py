"""Packs and unpacks the features that an example keeps.

Its terms are stored after its pages, so that a model opens without going through any text.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from docsort.features import pages as page_features
from docsort.features.ink_map import INK_MAP
from docsort.features.look import SKETCH, sketch
from docsort.features.pages import PageFeatures
from docsort.methods.default.page_lines import PageLines
from docsort.methods.default.terms import StagedTerms
from docsort.methods.default.views import (
    LAST_STAGE,
    STAGES,
    Terms,
    budgeted,
    top_grams,
    verifiable,
    view,
    whole_pages,
)
from docsort.methods.protocol import TrainingExample

VERSION = 1  # Raise this with any change to terms or sketches.
TERM = np.dtype("<u4")
# Words, then grams, stand before this footer. Each kind is in order of stage, and is counted up to each.
FOOTER = np.dtype([("words", TERM, len(STAGES)), ("grams", TERM, len(STAGES)), ("look", "<f2", SKETCH)])


def extract(pages: Iterable[PageFeatures]) -> bytes:
    """Return a document's serialised pages, followed by its words, its grams and a `FOOTER`."""
    kept = list(budgeted(pages))
    dumped = page_features.dump(
        kept, ["ink_maps"], also=map(verifiable, whole_pages([page for page, _ in kept]))
    )
    stored = page_features.load(dumped)
    views = [view(stored, stage) for stage in STAGES]
    words, grams = [each.words for each in views], [each.grams for each in views]
    footer = np.array(([*map(len, words)], [*map(len, grams)], sketch(stored[0].look)), FOOTER)
    return dumped + _by_stage(words) + _by_stage(grams) + footer.tobytes()


def _by_stage(nested: Sequence[Terms]) -> bytes:
    added = (np.setdiff1d(later, earlier) for earlier, later in pairwise(nested))
    return np.concatenate([nested[0], *added]).astype(TERM).tobytes()


def footers(examples: Sequence[TrainingExample]) -> NDArray[np.void]:
    """Return the `FOOTER` record of each example."""
    return np.frombuffer(b"".join(example.features[-FOOTER.itemsize :] for example in examples), FOOTER)


def all_grams(examples: Sequence[TrainingExample], counts: NDArray[np.uint32]) -> Terms:
    """Return the grams of all the examples, one example's after another's.

    `counts` says how many each has.
    """
    starts = (-FOOTER.itemsize - TERM.itemsize * counts.astype(int)).tolist()
    own = (
        memoryview(each.features)[start : -FOOTER.itemsize]
        for each, start in zip(examples, starts, strict=True)
    )
    return np.frombuffer(bytearray().join(own), TERM)


class ExampleFeatures:
    """An example with its stored pages, words and grams unpacked."""

    def __init__(self, example: TrainingExample) -> None:
        self.example, self.type, self.name = example, example.type, example.name
        self.pages = page_features.load(example.features)
        [footer] = footers([example])
        word_counts, gram_counts = footer["words"].tolist(), footer["grams"].tolist()
        words, count = word_counts[LAST_STAGE], word_counts[LAST_STAGE] + gram_counts[LAST_STAGE]
        start = len(example.features) - FOOTER.itemsize - TERM.itemsize * count
        terms = np.frombuffer(example.features, TERM, count, start)
        self.words = StagedTerms(terms[:words], word_counts)
        self.grams = StagedTerms(terms[words:], gram_counts)

    @cached_property
    def lines(self) -> PageLines:
        """The first page, with every line that was kept."""
        lines = PageLines(self.pages[0])
        lines.read_all()
        return lines

    @cached_property
    def page_tops(self) -> list[frozenset[int]]:
        """The grams at the top of each page that was kept."""
        return [top_grams(page) for page in self.pages]

    @cached_property
    def ink_maps(self) -> NDArray[np.void]:
        """The ink maps of its first page and of each that follows, blank or not."""
        return ink_maps_of(self.pages[0])


def ink_maps_of(page: PageFeatures) -> NDArray[np.void]:
    """Return the ink maps of a page and of all that follow it, or none if they are not known."""
    return page.descriptors["ink_maps"]() if "ink_maps" in page.descriptors else np.empty(0, INK_MAP)
