"""The text vector's terms, which start as none and grow by term frequency."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import regex

from docsort.evidence.beliefs import Vector
from docsort.features.text import UNSPACED

# The paper gives neither. Of 1 to 3 samples and 20 to 250 terms, fewer terms let look-alike forms pass for
# each other, and more fill the vector with what was bought, so that receipts are rejected.
MIN_SAMPLES = 2
MAX_TERMS = 60
MIN_PRESENT = 4  # With 3, a model of one genre accepted six times as many strangers. 5 gains little.

# Scripts that leave no space between words give pairs of characters.
_TERM = regex.compile(rf"[{UNSPACED}]{{1,2}}|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]{{3,}}", regex.V1)


def terms_in(lines: Iterable[str]) -> list[str]:
    """Return the distinct terms of some lines, in order.

    Since each counts once, a term's frequency is the number of pages that have it.
    """
    return list(dict.fromkeys(_TERM.findall(unicodedata.normalize("NFKC", " ".join(lines)).lower())))


class Vocabulary:
    """The terms of the text vector, with their frequencies in each type. A `fixed` one never grows."""

    def __init__(self, fixed: Iterable[str] | None = None) -> None:
        self._grows = fixed is None
        self.terms = {term: place for place, term in enumerate(dict.fromkeys(fixed or ()))}
        self._frequencies: dict[str, Counter[str]] = {}
        self._samples: Counter[str] = Counter()
        self._added: Counter[str] = Counter()

    def count(self, name: str, terms: Sequence[str]) -> None:
        """Add one page's terms to the frequencies of a type."""
        self._frequencies.setdefault(name, Counter()).update(terms)
        self._samples[name] += 1

    def covers(self, name: str) -> bool:
        """Return whether enough pages of a type have been counted. A fixed vocabulary covers every type."""
        return not self._grows or self._samples[name] >= MIN_SAMPLES

    def grow(self, name: str) -> None:
        """Add the type's most frequent new term, with its ties in the order first seen.

        A type adds `MAX_TERMS` at most, and none until it is covered.
        """
        if not (self._grows and self.covers(name)):
            return
        new = [pair for pair in self._frequencies[name].most_common() if pair[0] not in self.terms]
        for term, frequency in new[: MAX_TERMS - self._added[name]]:
            if frequency == new[0][1]:
                self.terms[term] = len(self.terms)
                self._added[name] += 1

    def vector(self, terms: Iterable[str]) -> Vector:
        """Return a vector of length 1 that marks which terms are present. It is all 0 when too few are."""
        vector = np.zeros(len(self.terms))
        vector[[self.terms[term] for term in terms if term in self.terms]] = 1
        present = float(vector.sum())
        return vector * (present**-0.5 if present >= MIN_PRESENT else 0)

    def usual(self, name: str) -> list[str]:
        """Return the vector's terms that most of a type's documents have, the most frequent first."""
        frequent = self._frequencies[name].most_common()
        return [term for term, count in frequent if term in self.terms and count > self._samples[name] / 2]
