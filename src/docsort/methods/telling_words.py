"""Which of a type's telling words a page has, for the methods that read all of it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from docsort.features.pages import PageFeatures
from docsort.results import Explanation, Line


def with_words(
    explanation: Explanation,
    page: PageFeatures,
    telling: Sequence[str],
    words_in: Callable[[Iterable[str]], list[str]],
) -> Explanation:
    """Return the explanation with the page's lines, and with the telling words that it has and lacks.

    `words_in` splits lines into words as the method does.
    """
    texts, wanted = page.lines(math.inf), set(telling)
    present = set(words_in(texts))
    return replace(
        explanation,
        found=tuple(word for word in telling if word in present),
        missing=tuple(word for word in telling if word not in present),
        lines=tuple(
            Line(
                page.number,
                text,
                tuple(word for word in text.split() if wanted & {*words_in([word])}),
                index=index,
            )
            for index, text in enumerate(texts)
        ),
    )
