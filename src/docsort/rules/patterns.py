"""Checks and runs users' regular expressions, within limits on memory and time."""

import time

import regex

from docsort.errors import DocumentError
from docsort.rules.messages import quoted

MAX_SECONDS = 1.0  # For one pattern on one document. A sound one takes under a millisecond a page.
MAX_UNROLLED = 20_000  # The compiler writes out counted repeats: this many take a few megabytes.

_PIECE = regex.compile(r"\{(\d+)(?:,\d*)?\}|\\.|\[\^?\]?(?:\\.|[^]\\])*+\]|.")


def checked(pattern: str) -> str:
    """Return a pattern that is valid and safe to compile, or raise ValueError with the remedy."""
    if "\b" in pattern:
        raise ValueError(r"holds a backspace, which is what \b means in double quotes. Use single quotes.")
    if _unrolled(pattern) > MAX_UNROLLED:
        raise ValueError("repeats too much to be compiled. Use smaller counts, or + in their place.")
    try:
        empty = regex.search(pattern, "", regex.MULTILINE, timeout=MAX_SECONDS)
    except TimeoutError, MemoryError, RecursionError:
        raise ValueError("runs away even on an empty text. Simplify it.") from None
    except Exception as error:  # Besides its own error, the compiler raises ValueError, KeyError and others.
        raise ValueError(
            f"is not a regular expression: {error}. Put a backslash before a sign that stands for itself."
        ) from None
    if empty:
        raise ValueError("matches an empty text, so every document would have it. Did you mean + for * or ?")
    return pattern


def _unrolled(pattern: str) -> int:
    """Estimate how many pieces a pattern has once its counted repeats are written out."""
    groups, last = [0], 0
    for piece in _PIECE.finditer("".join(pattern.split())):
        if piece[0] == "(":
            groups.append(0)
        elif piece[1]:
            last = min(last * max(1, int(piece[1][:12])), MAX_UNROLLED + 1)
            groups[-1] += last
        else:
            last = groups.pop() if piece[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)


class TimedSearch:
    """Runs one characteristic's searches in one document. They share one time limit."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._seconds = MAX_SECONDS

    def __call__(self, pattern: str, text: str) -> str | None:
        """Return the first match, or None. When the time is up, raise DocumentError."""
        start = time.process_time()
        try:
            match = regex.search(pattern, text, regex.MULTILINE, timeout=max(self._seconds, 0.001))
        except TimeoutError, MemoryError:
            raise DocumentError(
                f"made the regular expression of the characteristic {quoted(self._name)} run away, and it "
                "was stopped. Simplify it: avoid a repeat within a repeat, such as (a+)+."
            ) from None
        self._seconds -= time.process_time() - start
        return str(match[0]) if match else None
