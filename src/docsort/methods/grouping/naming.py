"""A name for each group: the prominent phrase that its members share and other groups lack."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from statistics import fmean

import regex

from docsort.features.pages import PageFeatures
from docsort.features.text import UNSPACED
from docsort.methods.grouping.likeness import BUDGET
from docsort.names import folder_name

# These were set by reading the names that the benchmark's groups get.
LINES = 12  # From the top. Titles count wherever they are.
TITLE_WEIGHT = 2.0
REPEAT_WEIGHT = 1.4  # For words that the page repeats: an issuer's name recurs, and a misread logo does not.
WORDS = 4
LETTERS = 32
FULL_LETTERS = 16  # A longer phrase is no better for its length.
# The power of length and rarity: a name may be short, and one issuer may head several groups.
SCORE_POWER = 0.4
FALLBACK = "untitled"

# What heads a page without naming it. A small pile is too uniform to show that these are common.
_STOP_WORDS = frozenset(
    regex.split(
        r"\s+",
        """total subtotal date time page tel phone fax no nr www http https com copy original welcome thank
        thanks you your from summe datum seite telefon willkommen danke bienvenue merci gracias fecha
        sdn bhd sb gmbh kg ag ltd llc inc co""",
    )
)
_JOINING = frozenset({"and", "at", "de", "der", "des", "du", "for", "in", "of", "the", "to", "und", "von"})
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_INNER_PUNCTUATION = regex.compile(r"['\u2019]|(?<=\b\p{L})[./](?=\p{L}\b)")  # As in McDonald's and D.I.Y.

Phrase = tuple[str, ...]


def suggest_names(groups: Iterable[Iterable[PageFeatures]], taken: Iterable[str] = ()) -> list[str]:
    """Return a name for each group of pages.

    Each is a folder's name as it stands, and unique on a disk that ignores case. Earlier groups choose first.
    """
    candidates = [_prominence(pages) for pages in groups]
    spread = Counter(word for own in candidates for word in {word for phrase in own for word in phrase})
    used, numbers = set(map(folded, taken)), defaultdict[str, Iterator[int]](lambda: count(2))
    names = []
    for own in candidates:
        scores = {phrase: weight * _worth(phrase, spread) for phrase, weight in own.items()}
        name = stem = "-".join(max(scores, key=scores.__getitem__, default=[FALLBACK]))
        while folded(name) in used:
            name = f"{stem}-{next(numbers[stem])}"
        used.add(folded(name))
        names.append(name)
    return names


def folded(name: str) -> str:
    """Return a key that is equal for names that some disk takes for the same."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def _prominence(pages: Iterable[PageFeatures]) -> dict[Phrase, float]:
    """Return how prominent each phrase is, over all the pages."""
    total = defaultdict[Phrase, float](float)
    for page in pages:
        own: dict[Phrase, float] = {}
        lines = page.lines(BUDGET)
        word_counts = Counter(_words(" ".join(lines)))
        for index, line in enumerate(lines):
            if (titled := index in page.titles) or index < LINES:
                weight = TITLE_WEIGHT**titled / (index + 2)
                for phrase in _phrases(line):
                    repeated = fmean(word_counts[word] > 1 for word in phrase)
                    own[phrase] = max(own.get(phrase, 0), weight * REPEAT_WEIGHT**repeated)
        for phrase, weight in own.items():
            total[phrase] += weight
    return total


def _words(line: str) -> list[str]:
    return list(_WORD.findall(_INNER_PUNCTUATION.sub("", unicodedata.normalize("NFKC", line).lower())))


def _phrases(line: str) -> Iterator[Phrase]:
    """Yield the beginnings of the line's first run of words that could serve as a name."""
    phrase: Phrase = ()
    for word in _words(line):
        word = regex.split(r"\d", word)[0] if _UNSPACED.match(word) else word
        if not word[:1].isalpha() or word in _STOP_WORDS or any(map(str.isdigit, word)):
            if phrase:
                return
            continue
        phrase += (word[: LETTERS // 2] if _UNSPACED.match(word) else word,)
        if len(phrase) > WORDS or _length(phrase) > LETTERS:
            return
        name = "-".join(phrase)
        if len(word) > 1 and word not in _JOINING and folder_name(name) == name:
            yield phrase


def _length(phrase: Phrase) -> int:
    """Return a phrase's length in letters. A Chinese or Japanese character says as much as two letters."""
    letters = "".join(phrase)
    return len(letters) + (0 if letters.isascii() else len(_UNSPACED.findall(letters)))


def _worth(phrase: Phrase, spread: Counter[str]) -> float:
    rarity = fmean(1 / spread[word] for word in phrase)
    return float((min(_length(phrase), FULL_LETTERS) * rarity) ** SCORE_POWER)
