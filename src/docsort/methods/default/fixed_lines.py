"""A line that the examples of a layout share, and the traits that tell how much it matters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar

from docsort.methods.default.kind_words import kinds_named, title_share
from docsort.methods.default.page_lines import PageLines, ReadLine
from docsort.methods.default.spelling import WORD, code_in, is_worded, longest_word, runs, unmatched

TITLE_LETTERS = 25  # Few titles are longer. A line of more letters is more and more surely prose.


@dataclass(frozen=True)
class FixedLine:
    """A line that examples share, or share the wording of around a number."""

    TRAITS: ClassVar = (
        *("names_kind", "large", "isolated", "high", "near_large", "follows", "precedes", "prose", "short"),
        *("label", "fixed_number", "changing_number", "legible"),
    )

    text: str  # As most of the examples read.
    wording: str
    steady: str  # The wording, with a space for each letter that differs between the examples.
    reference: frozenset[str]  # The runs of letters in every example's version, and just beside it.
    free: int  # The longest run of letters that an example adds to the steady wording, such as a month.
    kinds: frozenset[str]
    code: str  # A short number that most examples have in it, unless it is prose.
    traits: dict[str, float]  # Each is from 0 to 1.


def fixed_line(versions: Sequence[tuple[PageLines, int]]) -> FixedLine:
    """Return what the versions of one line have in common. Each is an example's page and an index there."""
    lines = [page.read[index] for page, index in versions]
    counts = Counter(line.wording for line in lines)
    usual = max(lines, key=lambda line: (counts[line.wording], line.confidence))
    steady, free = usual.wording, 0
    if 2 * counts[usual.wording] <= len(lines):
        steady = _steady_part(usual.wording, lines)
        free = max(longest_word(unmatched(line.wording, runs(steady))) for line in lines)
    [(figures, same)] = Counter("".join(filter(str.isdigit, line.text)) for line in lines).most_common(1)
    stays = same / (len(lines) + 1)  # A half for a lone example, which cannot show whether a number changes.
    traits = {
        "names_kind": title_share(usual.text, steady),
        "large": fmean(page.size[index] for page, index in versions),
        "isolated": fmean(page.surroundings.isolation[index] for page, index in versions),
        "high": fmean(page.topness[index] for page, index in versions),
        "near_large": fmean(page.surroundings.size_nearby[index] for page, index in versions),
        "follows": fmean(page.surroundings.follows[index] for page, index in versions),
        "precedes": fmean(page.surroundings.precedes[index] for page, index in versions),
        "prose": max(0, 1 - TITLE_LETTERS / len(steady)),
        "short": float(len(steady) <= WORD + 1),
        "label": float(":" in usual.text),
        "fixed_number": bool(figures) * stays,  # As in an address or a telephone number.
        "changing_number": bool(figures) * (1 - stays),
        "legible": counts[usual.wording] / len(lines) * usual.clearness,
    }
    reference = runs(usual.wording).union(*(runs(page.row_wording(index)) for page, index in versions))
    [(code, holders)] = Counter(code_in(line.text) for line in lines).most_common(1)
    code = code if 2 * holders > len(lines) + 1 and len(steady) <= TITLE_LETTERS else ""
    return FixedLine(
        usual.text, usual.wording, steady, reference, free, kinds_named(usual.text), code, traits
    )


def _steady_part(wording: str, versions: Sequence[ReadLine]) -> str:
    """Return the wording with a space for each letter that most versions lack, if that leaves a word."""
    columns = zip(*(unmatched(wording, runs(line.wording)) for line in versions), strict=True)
    shared = [2 * column.count(" ") > len(versions) for column in columns]
    steady = "".join(letter if kept else " " for letter, kept in zip(wording, shared, strict=True))
    return steady if is_worded(steady.replace(" ", "")) else wording
