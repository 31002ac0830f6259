"""Compares wordings, which are the letters of lines, in ways that survive a misread letter."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from docsort.evidence.beliefs import Vector

WORD = 4  # The fewest letters that make a word. A shorter run may be a scrap, a unit or a misreading.
RUN = 3  # Wordings are compared in runs of so many letters.
SAME_LINE = 0.7  # Two wordings with this share of their letters in common are of one line.
SAME_START = 6  # So are two that start with so many equal letters, such as a title before a date.
LONGEST_CODE = 7  # More figures than this in a line are a telephone number, an account or a date.

_FIGURES = re.compile(r"\d+(?:-?[A-Z]{1,4}\b)?")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


def is_worded(wording: str) -> bool:
    """Return whether these letters make a word. Counting bytes lets two Chinese characters pass."""
    return len(wording.encode(errors="replace")) >= WORD


def code_in(line: str) -> str:
    """Return a line's short number or code, as in "2. Reminder" or "Form 1099-INT". A year is none."""
    code = "".join(_FIGURES.findall(_YEAR.sub("", line))).replace("-", "")
    return code if len(code) <= LONGEST_CODE else ""


def similarity(these: Sequence[str], those: Sequence[str]) -> Vector:
    """Return how alike each two wordings are, from 0 to 1."""
    alike = process.cdist(these, those, scorer=fuzz.ratio, dtype=np.float64) / 100
    start = process.cdist(these, those, scorer=Prefix.similarity)
    return np.asarray(np.maximum(alike, SAME_LINE * (start >= SAME_START)))


@lru_cache(maxsize=8192)
def runs(wording: str, length: int = RUN) -> frozenset[str]:
    """Return every run of so many letters, or the wording itself if it is shorter."""
    return frozenset(wording[start : start + length] for start in range(max(1, len(wording) - length + 1)))


def share_within(wording: str, text: frozenset[str]) -> float:
    """Return the share of a wording that stands in a text, which is given as its runs of `WORD` letters."""
    own = runs(wording, WORD)
    return len(own & text) / len(own)


@lru_cache(maxsize=8192)
def unmatched(wording: str, reference: frozenset[str]) -> str:
    """Return the wording with a space for each letter that lies in one of the reference's runs."""
    letters = list(wording)
    for start in range(max(1, len(wording) - RUN + 1)):
        run = wording[start : start + RUN]
        if run in reference:
            letters[start : start + RUN] = " " * len(run)
    return "".join(letters)


def longest_word(letters: str) -> int:
    """Return the length of the longest run of letters between spaces."""
    return max(map(len, letters.split()), default=0)
