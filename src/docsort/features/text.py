"""A line of text as sets of hashed terms."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache

GRAM = 4  # Characters. Adding 3 and 5 triples the work and gains nothing.
# For the `regex` package: the scripts that leave no space between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_WORD = re.compile(r"\w+:?|[^\w\s]")
_DIGIT = re.compile(r"\d")


@lru_cache(maxsize=4096)
def grams(line: str, whole: bool = True) -> frozenset[int]:
    """Return the hashes of a line's runs of `GRAM` letters and digits.

    These survive misread letters and lost or added spaces. If the line is `whole`, its start and end count as
    characters.
    """
    letters = "".join(filter(str.isalnum, plain(line)))
    marked = f"^{letters}$" if whole else letters
    return _hashed(marked[start : start + GRAM] for start in range(len(marked) - GRAM + 1))


@lru_cache(maxsize=4096)
def words(line: str) -> frozenset[int]:
    """Return the hashes of a line's words and punctuation.

    All digits are alike, so that a date or a price is known by its shape.
    """
    return _hashed(_WORD.findall(_DIGIT.sub("0", plain(line))))


@lru_cache(maxsize=4096)
def wording(line: str) -> str:
    """Return a line's letters alone, which stay the same when its numbers change."""
    return "".join(filter(str.isalpha, plain(line)))


def plain(text: str) -> str:
    """Return the text without case and accents, which OCR and text layers get wrong most."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


def _hashed(terms: Iterable[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(term.encode(errors="replace")) for term in terms)
