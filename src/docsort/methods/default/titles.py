"""Telling an invoice from a reminder on the same letterhead, when only the invoice was taught.

Such a stranger shares most of the type's text and all of its look, so no score exposes it. Its title does.
"""

from collections.abc import Sequence

from docsort.features.text import grams
from docsort.methods.default.views import Reading

MIN_LETTERS = 6
SAME_LINE = 0.5  # The overlap of grams, by Dice's measure, at which two readings are of one line.
WHOLLY = 0.8  # A misread letter or two in a long heading.


def lacks_title(document: Reading, examples: Sequence[Reading]) -> bool:
    """Whether a title that the examples bear is not among the lines read.

    A lone example may have a customer's name in large print. That costs one more question.
    """
    titles = {title for example in examples for title in example.titles if _is_worded(title)}
    absent = (title for title in titles if not _among(title, document.texts))
    return any(
        _is_shared(title, examples) and not _unwrapped(title, titles, document.texts) for title in absent
    )


def _unwrapped(title: str, titles: set[str], lines: Sequence[str]) -> bool:
    """Whether a line joins this title to another, where the examples' heading runs over two lines."""
    own, joined = grams(title, False), [grams(f"{other} {title}") for other in titles]
    joined += [grams(f"{title} {other}") for other in titles]
    holding = (line for line in map(grams, lines) if len(own & line) >= WHOLLY * len(own))
    return any(_overlap(line, both) >= WHOLLY for line in holding for both in joined)


def _is_worded(title: str) -> bool:
    """Order numbers, totals and the labels of fields can be large too."""
    return sum(map(str.isalpha, title)) >= max(MIN_LETTERS, len(title) / 2) and not title.endswith(":")


def _is_shared(title: str, examples: Sequence[Reading]) -> bool:
    """In all, and large in most, since sizes are rough. Or large in four, as a fifth may be wrong."""
    large = sum(_among(title, example.titles) for example in examples)
    return large >= 4 or (large > len(examples) / 2 and all(_among(title, each.texts) for each in examples))


def _among(title: str, lines: Sequence[str]) -> bool:
    return any(_overlap(grams(title), grams(line)) >= SAME_LINE for line in lines)


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)
