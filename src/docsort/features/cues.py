"""What a page's wording says about its place in a document."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PAGE = r"(?:page|pg|sheet|seite|blatt|p[aá]g(?:ina)?|blad|sid[ae]|sivu|str(?:ona|ana)|стр(?:аница)?)"
_OF = r"(?:[o0]f|von|de|sur|di|van|av|af|ze?|из|/)"
_NUMBER = r"([1-9]\d{0,2})(?![.,/-]?\d)"
_DASH = r"[\u2013\u2014-]"
_NO_MENTION = r"(?<!\bon )(?<!\bsee )(?<!\bauf )(?<!\bsiehe )(?<!\bvoir )"  # Of another page.
_NUMBERINGS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_NO_MENTION}(?<![^\W\d])(?:{_PAGE}|[ps]\.)[\s.:]*([1-9]\d{{0,2}})\s*{_OF}\s*{_NUMBER}",
        rf"(?:^\W*|\s\W\s)([1-9]\d{{0,2}})\s*{_OF}\s*{_NUMBER}\W*$",
        r"第\s*([1-9]\d{0,2})\s*[页頁](?:\W*共\s*(\d{1,3}))?",
        # Only after a break, since "see page 2" is about another page.
        rf"(?:^|[^\w\s]|\d\s)\s*{_PAGE}[\s.:]*{_NUMBER}()\W*$",
        rf"^{_DASH}\s*{_NUMBER}()\s*{_DASH}$",
    )
]
CONTINUATION = re.compile(
    r"\b(continued(?! (?!from)\w)|continuation|cont'd|brought forward|fortsetzung(?! auf)|[üu]bertrag)\b"
    r"|^\W*(attachment|appendix|annexe?|exhibit|anlage|anhang|bijlage|anexo|allegato)\b(?!:| [a-z]{4})",
    re.IGNORECASE | re.MULTILINE,
)
UNFINISHED = re.compile(
    r"\b(continue[sd] (on|over)|turn over|carried forward|fortsetzung auf|bitte wenden|[üu]bertrag|tournez)",
    re.IGNORECASE,
)
MIDWAY = re.compile(r"^([a-zß-ÿ]+,?|([2-9]|1\d)[.,)]) ")  # In a sentence, or in a list.
DATE = re.compile(r"\b\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b|[a-z\d],? (19|20)\d\d\b")
ADDRESS = re.compile(  # A postcode, a telephone number or a salutation.
    r"\b\d{5} [a-z]{3}|[a-z],? \d{5}\b|\b[a-z]{1,2}\d\w? \d[a-z]{2}\b|\d{3}[ -]\d{3}[ -]\d{4}"
    r"|\b(tel(efon|ephone)?\b|phone|fax|dear\b|sehr geehrte|from:|to:)",
    re.IGNORECASE,
)
FIGURE = re.compile(r"\d[\d.,:/-]{3,}\d")  # Longer than a year.


class Numbering(NamedTuple):
    """A page's printed number, and the document's number of pages if that is printed too."""

    page: int
    total: int | None


def numbering(lines: Iterable[str]) -> Numbering | None:
    """Return the page number in the first of these lines that has one, or None."""
    for line in lines:
        for found in filter(None, (form.search(line) for form in _NUMBERINGS)):
            page, total = int(found[1]), int(found[2]) if found[2] else None
            if page <= (total or page):
                return Numbering(page, total)
    return None
