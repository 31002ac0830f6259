"""What the examples show of each type's first pages, its later pages and its length."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from docsort.features import cues, look, text
from docsort.features.page_summary import TOP_BUDGET, PageSummary
from docsort.features.pages import PageFeatures
from docsort.methods.default.terms import Cosines, StagedTerms, Vocabulary
from docsort.methods.default.views import Terms

LONGEST = 12  # Pages of an example that count, blank ones aside.
LOOK_POWER = 4  # Unrelated pages reach a look of 0.8.
# Added at each length to the examples that end, and to those that go on. So no length is a rule.
_PRIOR_EXAMPLES = 0.5
_TYPES = 5  # Whose later pages a page may be.


@dataclass(frozen=True)
class Nearness:
    """A page's likeness in text and in look to the nearest of some pages, each from 0 to 1."""

    text: float = 0.0
    look: float = 0.0

    @property
    def both(self) -> float:
        """The sum of the two likenesses, from 0 to 2."""
        return self.text + self.look


@dataclass(frozen=True)
class Resemblance:
    """How much a page resembles the examples' first pages and their later pages."""

    first: Nearness  # To any type's first pages.
    later: dict[str, Nearness]  # To the later pages of the nearest few types, nearest first.
    figures: frozenset[str] = frozenset()  # Those of the page that no example has, as it would a postcode.

    @property
    def any_later(self) -> Nearness:
        """The nearness to the later pages of the nearest type, or zero if no example has any."""
        return next(iter(self.later.values()), Nearness())


class Samples:
    """The pages and lengths of the examples, with which the pages of a batch are compared."""

    def __init__(self, examples: Iterable[tuple[str, Sequence[PageFeatures]]]) -> None:
        self._lengths: dict[str, list[int]] = {}
        self._figures: set[str] = set()
        owners, looks, texts = list[str | None](), [], []
        for type, pages in examples:
            self._lengths.setdefault(type, []).append(len(pages))
            for place, page in enumerate(pages[:LONGEST]):
                owners.append(type if place else None)
                self._figures |= _figures(page.read(len(page.costs)))
                looks.append(page.look)
                texts.append(StagedTerms(own := _terms(page.lines(TOP_BUDGET)), [len(own)]))
        self._looks = np.array(looks)
        self._rows = {
            each: np.flatnonzero([owner == each for owner in owners]) for each in dict.fromkeys(owners)
        }
        if texts:
            vocabulary = Vocabulary(texts)
            self._texts = Cosines(vocabulary, 0, np.ones(len(vocabulary.terms)), np.ones(1), 1.0)

    def resemblance(self, page: PageSummary) -> Resemblance:
        """Return how near a page is to the examples' first pages, and to the nearest types' later pages."""
        figures = _figures(page.top + page.head + page.foot) - self._figures
        if not self._rows:
            return Resemblance(Nearness(), {}, figures)
        own = _terms(page.top)
        texts = self._texts.to(own, np.ones(len(own)))
        looks = look.likeness(page.look[None], self._looks)[0] ** LOOK_POWER
        near = {
            each: Nearness(float(texts[k].max()), float(looks[k].max())) for each, k in self._rows.items()
        }
        types = sorted(filter(None, near), key=lambda type: -near[type].both)
        return Resemblance(near[None], {type: near[type] for type in types[:_TYPES]}, figures)

    def ending(self, type: str | None, length: int) -> float:
        """Return the log odds that a document of this type has at most `length` pages."""
        lengths = np.array(self._lengths.get(type or "", []))
        if length >= LONGEST or not len(lengths):
            return 0.0
        return math.log(
            (np.sum(lengths <= length) + _PRIOR_EXAMPLES) / (np.sum(lengths > length) + _PRIOR_EXAMPLES)
        )


def _terms(lines: Iterable[str]) -> Terms:
    return np.sort(np.fromiter(frozenset[int]().union(*map(text.grams, lines)), np.uint32))


def _figures(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(cues.FIGURE.findall(" ".join(lines)))
