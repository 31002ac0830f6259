"""The terms of the search index: what a document is indexed under, and how a search asks for it.

Status, type and day are terms too, so that a filtered search never leaves the index. A type is indexed by a
number, so that renaming it changes no entry.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from docsort.archive.documents import GONE, Document

PRESENT = "present"

# Thai, Japanese and Chinese put no spaces between words, so each character is a term.
_UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")
_UNSTORABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


def index_entry(document: Document, type: int, lines: Mapping[str, Sequence[Any]]) -> tuple[str, str]:
    """Return a document's words and its tags. One whose file is gone keeps only its names."""
    texts = [] if document.gone else [text for page in lines.values() for _, text, _ in page]
    day = datetime.fromisoformat(document.filed).astimezone()
    statuses = GONE if document.gone else f"{PRESENT} {document.status}"
    words = folded(" ".join([*{document.name, document.source_name}, *texts]))
    return words, f"{statuses} type{type} y{day:%Y} m{day:%Y%m} d{day:%Y%m%d}"


def folded(text: str) -> str:
    """Return text in the one form in which it is indexed and searched for."""
    return _UNSPACED.sub(r" \1 ", _UNSTORABLE.sub(" ", unicodedata.normalize("NFKC", text).casefold()))


def word_query(word: str) -> str:
    """Return the query for words that start with this one. Nothing in it is taken for an operator."""
    return 'words : "{}"*'.format(folded(word).replace('"', '""'))


def day_tags(first: date, last: date) -> Iterator[str]:
    """Yield the fewest tags of years, months and days that cover a period."""
    while first <= last:
        next_year, next_month = (
            date(first.year + 1, 1, 1),
            (first.replace(day=28) + timedelta(4)).replace(day=1),
        )
        if (first.month, first.day) == (1, 1) and next_year - timedelta(1) <= last:
            tag, first = f"y{first:%Y}", next_year
        elif first.day == 1 and next_month - timedelta(1) <= last:
            tag, first = f"m{first:%Y%m}", next_month
        else:
            tag, first = f"d{first:%Y%m%d}", first + timedelta(1)
        yield tag
