"""Telling an invoice from a reminder on the same letterhead, when only the invoice was taught.

Such a stranger shares most of the type's text and all of its look, so no score exposes it. Its title does.
"""

from collections.abc import Sequence

from docsort.features.text import grams
from docsort.methods.default.views import Reading

MIN_LETTERS = 6
SAME_LINE = 0.5  # The overlap of grams, by Dice's measure, at which two readings are of one line.


def lacks_title(document: Reading, examples: Sequence[Reading]) -> bool:
    """Whether a title that the examples bear is not among the lines read.

    A lone example may have a customer's name in large print. That costs one more question.
    """
    titles = {title for example in examples for title in example.titles if _is_worded(title)}
    return any(not _among(title, document.texts) and _is_shared(title, examples) for title in titles)


def _is_worded(title: str) -> bool:
    """Order numbers, totals and the labels of fields can be large too."""
    return sum(map(str.isalpha, title)) >= max(MIN_LETTERS, len(title) / 2) and not title.endswith(":")


def _is_shared(title: str, examples: Sequence[Reading]) -> bool:
    """In all, and large in most, since sizes are rough. Or large in four, as a fifth may be wrong."""
    large = sum(_among(title, example.titles) for example in examples)
    return large >= 4 or (large > len(examples) / 2 and all(_among(title, each.texts) for each in examples))


def _among(title: str, lines: Sequence[str]) -> bool:
    own = grams(title)
    return any(2 * len(own & other) >= SAME_LINE * (len(own) + len(other)) for other in map(grams, lines))
