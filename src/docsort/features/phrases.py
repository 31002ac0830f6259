"""Finding a phrase in text that OCR has read: in spite of its errors, but not inside other words."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio

from docsort.features.text import UNSPACED

# A lost or added letter costs more than a wrong one: it often makes another word, as "contact" of "contract".
WRONG, LOST = 2, 3
PHRASE_ALLOWANCE = 1 / 3  # For each letter: one wrong in six.
WORD_ALLOWANCE = 0.8  # The same within one word, so that "long form" cannot pass for "short form".
WORD_LIMIT = 5  # Less than a prefix such as "de" or "un" costs.
WORST_VALUE = 0.6  # Of a find that uses up its allowance.
MENTION_VALUE = 0.5

_CAPITAL, _SMALL = r"[\p{Lu}\p{Lt}]", rf"[[\p{{L}}\p{{M}}]--[\p{{Lu}}\p{{Lt}}{UNSPACED}]]"
# A word ends at a sign, at a digit, or before a capital, but not where a hyphen carries it to the next line.
_WORD = regex.compile(
    rf"(?V1)\p{{N}}+|[[{UNSPACED}]&&\p{{L}}]\p{{M}}*|(?:{_CAPITAL}+|{_SMALL})(?:(?:-\n)?{_SMALL})*"
)
_PHRASE_WORD = regex.compile(r"\p{N}+(?:\W+\p{N}+)*|[\p{L}\p{M}]+")
_LOOK_ALIKE = str.maketrans("01i58\u0131\u00f8\u0142\u0111", "ollsblold")


class Found(NamedTuple):
    """The text that matched a phrase, and how well it did, from 0 to 1."""

    value: float
    text: str


class _Text(NamedTuple):
    letters: str
    starts: dict[int, int]  # From where a word starts in `letters` to where it does in the text.
    ends: dict[int, int]


def find(phrase: str, text: str) -> Found:
    """Return the best match of a phrase in a text.

    Its value is 1 if nothing is wrong, and 0 if there is none.
    """
    words = _PHRASE_WORD.findall(unicodedata.normalize("NFKC", phrase))
    text = unicodedata.normalize("NFKC", text)
    wanted, page = "".join(map(_folded, words)), _prepared(text)
    if not partial_ratio(wanted, page.letters, score_cutoff=65):  # Only saves time.
        return Found(0.0, "")
    allowance = len(wanted) * PHRASE_ALLOWANCE
    cost, start, end = min(_finds(words, page, allowance), default=(None, 0, 0))
    if cost is None:
        return Found(0.0, "")
    first = max(place for at, place in page.starts.items() if at <= start)
    last = min(place for at, place in page.ends.items() if at >= end)
    seen, value = " ".join(text[first:last].split()), 1 - (1 - WORST_VALUE) * cost / allowance
    # Small print names other documents: "Annual Report" is a title, "in the annual report of" a mention.
    mention = seen.islower() and not phrase.islower() and len(text) > 2 * len(seen)
    return Found(MENTION_VALUE if mention else value, seen)


def _finds(words: list[str], page: _Text, allowance: float) -> Iterator[tuple[int, int, int]]:
    """Yield the cost, start and end of each match.

    The words are laid on the letters one by one, wherever the spaces fell.
    """
    paths = [(0, start, start) for start in range(len(page.letters))]
    if len(words) < 2 or len(words[0]) <= 3:
        paths = [path for path in paths if path[1] in page.starts]
    for index, word in enumerate(words):
        letters = _folded(word)
        # A number, an initial or a short word at either end is what tells one form from the next.
        exact = word[0].isnumeric() or len(letters) <= (3 if index in (0, len(words) - 1) else 1)
        limit = 0 if exact else int(min(WORD_ALLOWANCE * len(letters) + 0.5, WORD_LIMIT, allowance))
        cheapest: dict[tuple[int, int], int] = {}
        for spent, start, at in paths:
            for cost, end in _readings(letters, page, at, limit):
                apart = not word[0].isnumeric() or (at in page.starts and end in page.ends)
                if apart and spent + cost <= cheapest.get((start, end), allowance):
                    cheapest[start, end] = spent + cost
        paths = [(cost, start, end) for (start, end), cost in cheapest.items()]
    for cost, start, end in paths:
        # Where OCR has lost spaces within the phrase, it may have lost those around it too.
        squeezed = sum(start < at < end for at in page.starts) < len(words) - 1
        if (start in page.starts or squeezed) and (end in page.ends or (squeezed and len(words[-1]) > 3)):
            yield cost, start, end


def _readings(word: str, page: _Text, at: int, limit: int) -> Iterator[tuple[int, int]]:
    """Yield the cost and the end of each way in which the letters from here on may be this word."""
    whole = at + len(word)
    for end in range(whole - limit // LOST, min(whole + limit // LOST, len(page.letters)) + 1):
        seen = page.letters[at:end]
        cost = Levenshtein.distance(word, seen, weights=(LOST, LOST, WRONG), score_cutoff=limit)
        if cost <= limit and not (cost and word in seen):  # More letters at either end are another word's.
            yield cost, end
    # A punch hole or a crease leaves a word's two ends with a gap between them.
    if limit and page.letters.startswith(word[:2], at):
        for lost in range(2, len(word) // 3 + 1):
            for gap in range(2, len(word) - lost - 1):
                if at + gap in page.starts and page.letters.startswith(word[:gap] + word[gap + lost :], at):
                    yield lost * LOST, whole - lost


@lru_cache(maxsize=512)
def _prepared(text: str) -> _Text:
    letters, starts, ends = "", {}, {}
    for word in _WORD.finditer(text):
        starts[len(letters)] = word.start()
        letters += _folded(word[0])
        ends[len(letters)] = word.end()
    return _Text(letters, starts, ends)


def _folded(word: str) -> str:
    """Return a word without case, accents and signs, and with one letter for those that look alike."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))
    return letters.translate(_LOOK_ALIKE).replace("rn", "m").replace("vv", "w")
