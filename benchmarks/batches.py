"""Drawn documents of several pages, and how well a batch of documents was cut."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from paperwork import KINDS, sentence, word

from docsort.demo import Sheet, to_pdf
from docsort.demo.sheet import RIGHT


def long_document(type: int, number: int) -> bytes:
    """One to five pages. Its type sets whether they are numbered, bear the letterhead, and hold prose."""
    style, own = Random(f"style {type}"), Random(f"{type} {number}")
    name, street = f"{word(style)} {word(style)}", f"{style.randint(1, 99)} {word(style)} Road"
    place = style.choice([street, f"{street}, {style.randint(10**4, 10**5)} {word(style)}"])
    left, font = style.randint(40, 90), style.choice(["Helvetica", "Times-Roman", "Courier"])
    numbered, headed, referenced, prose = (style.random() < share for share in (0.4, 0.4, 0.5, 0.5))
    title, usual, terms = style.choice(KINDS), style.choice([1, 1, 2, 2, 3]), style.random() < 0.3
    plain = style.random() < 0.3  # As a notice is: short, and with no address or date.
    count = max(1, usual + own.choice([-1, 0, 0, 0, 0, 1, 2]))
    reference = f"No. {own.randrange(10**6)} of {own.randint(1, 28)}/{own.randint(1, 12)}/2024"
    sheets = [Sheet() for _ in range(count)]
    for page, sheet in enumerate(sheets, 1):
        top, last = 60, page == count
        if page == 1 or headed:
            sheet.text(left, 70, name, 19, "Helvetica-Bold")
            sheet.text(left, 90, "" if plain else place, 10, font)
            top = 130
        if (page == 1 or referenced) and not plain:
            sheet.text(550, 50, reference, 9, font, RIGHT)
        if page == 1 and not plain:
            sheet.lines(
                left, 140, [f"{word(own)} {word(own)}", f"{own.randint(1, 99)} {word(own)} Lane"], 10, font
            )
            sheet.text(left, 210, title, 16, "Helvetica-Bold")
            top = 245
        words = Random(f"terms {type}") if terms and last and page > 1 else own
        for y in range(top + 10, own.randint(top + 90, 740) if last else 760, 17):
            line = sentence(words, 9 if prose else 4)
            midway = prose and (page > 1 or y > top + 10) and words.random() < 0.7
            sheet.text(left, y, line.lower() if midway else line.capitalize(), 10, font)
            sheet.text(550, y, "" if prose else f"{words.random() * 900:.2f}", 10, font, RIGHT)
        sheet.text(550, 805, f"Page {page} of {count}" if numbered else "", 9, font, RIGHT)
    return to_pdf(sheets)


class Document(NamedTuple):
    """With its pages that are not blank. A true one of an untaught type has no `best`."""

    pages: tuple[int, ...]
    best: str | None
    filed: bool = False
    doubted: bool = False


class Score(NamedTuple):
    f1: float
    whole: float
    doubted: float
    miscut: float  # Of the documents that were filed with no person.


def score(true: Sequence[Document], found: Sequence[Document]) -> Score:
    """A boundary is the start of any document but the first."""
    wanted, made = ({each.pages[0] for each in own[1:]} for own in (true, found))
    known, right = [each[:2] for each in true if each.best], {each.pages for each in true}
    filed = [each.pages not in right for each in found if each.filed]
    return Score(
        2 * len(wanted & made) / (len(wanted) + len(made)),
        len(set(known) & {each[:2] for each in found}) / len(known),
        sum(each.doubted for each in found) / len(found),
        sum(filed) / max(len(filed), 1),
    )


def runs(starts: Sequence[int], end: int) -> list[tuple[int, ...]]:
    return [tuple(range(*pair)) for pair in pairwise([*starts, end])]
