"""Families of look-alike forms: invented agencies, each of which prints four forms in yearly editions."""

import textwrap
from random import Random

from docsort.demo.details import digits, invented_name, money
from docsort.demo.sheet import CENTRE, LEFT, MONO, RIGHT, SANS, SANS_BOLD, SERIF, SERIF_BOLD, Sheet

FORMS = 4  # Of each agency.

_ACTS = (
    "Application for|Renewal of|Transfer of|Notice of|Return of|Appeal against|Report on|Claim for|Change of"
)
_SUBJECTS = (
    "Trading Licence|Import Permit|Housing Grant|Vessel Registration|Water Rights|Fuel Rebate|Land Use"
)
_VARIANTS = "Short Version|Joint Holders|Non-Residents|Supplement|Simplified Procedure|Second Year"
_PROSE = (
    "address amount applicant attach authority before business column copy date declared each enter fee "
    "filed following form holder income instructions item line must name number office other paid period "
    "person property received section shown signed site subtract the this total under use value within "
    "year your"
)
_WORDS = _PROSE.split()


class Agency:
    """An invented agency. Its forms share a letterhead, a notice, and some or most of their questions."""

    def __init__(self, number: int) -> None:
        self.number, style = number, Random(f"agency {number}")
        self.name = (
            f"{invented_name(style)} {style.choice(['County Office', 'Revenue Service', 'Authority'])}"
        )
        self.street = f"{style.randint(1, 99)} {invented_name(style)} Square, {digits(style, 5)}"
        self.font, self.bold = style.choice([(SANS, SANS_BOLD), (SERIF, SERIF_BOLD)])
        self.size, self.title_size = style.uniform(8.5, 10), style.choice([10, 11, 13, 16])
        self.title_y, self.title_align = style.choice([62, 105]), style.choice([LEFT, CENTRE])
        self.notice = _sentence(style, style.choice([12, 40, 80]))
        self.questions = [_sentence(style, style.randint(2, 9)) for _ in range(style.randint(10, 22))]
        self.shared = style.uniform(0.2, 0.95)
        acts, subjects = style.sample(_ACTS.split("|"), FORMS), style.sample(_SUBJECTS.split("|"), FORMS)
        variants = ["", *style.sample(_VARIANTS.split("|"), FORMS - 1)]
        self.titles = style.choice(
            [
                [(f"{act} {subjects[0]}", "") for act in acts],
                [(f"{acts[0]} {subject}", "") for subject in subjects],
                [(f"{acts[0]} {subjects[0]}", variant or "Standard Version") for variant in variants],
                [(f"{acts[0]} {subjects[0]} {variant}".strip(), "") for variant in variants],
            ]
        )

    def draw(self, form: int, seed: int) -> Sheet:
        """Draw one filled form. Its edition, which the seed sets, rewords and moves some of the print."""
        entries, sheet = Random(f"agency {self.number} {form} {seed}"), Sheet()
        year = entries.randint(2018, 2025)
        own, edition = Random(f"form {self.number} {form}"), Random(f"edition {self.number} {form} {year}")
        sheet.lines(40, 40, [self.name, self.street], 9, self.font)
        sheet.lines(555, 40, [f"Form {100 + 10 * self.number + form}", str(year)], 10, self.bold, RIGHT)
        x, y = 300 if self.title_align or self.title_y < 100 else 40, self.title_y + 14.0
        align = CENTRE if x == 300 else LEFT
        sheet.lines(x, y, self.titles[form], self.title_size, self.bold, align)
        sheet.rule(40, 555, y + 30, 1.5)
        notice = textwrap.wrap(f"{self.notice} {_sentence(edition, 3)}", edition.randint(95, 115))
        sheet.lines(40, y + 46, notice, 8, self.font)
        y += 66 + 11.2 * len(notice)
        questions = [each if own.random() < self.shared else _sentence(own, 5) for each in self.questions]
        questions = [each if edition.random() < 0.85 else _sentence(edition, 5) for each in questions]
        for row, question in enumerate(each for each in questions if edition.random() < 0.93):
            sheet.text(40, y, f"{row + 1}. {question}", self.size, self.font)
            sheet.rule(400, 555, y + 3)
            entry = entries.choice(["", money(entries.randrange(10**6)), invented_name(entries)])
            sheet.text(410, y, entry, 10, MONO)
            y += 24
        sheet.text(40, 800, f"Form {100 + 10 * self.number + form} ({year})", 8, self.font)
        return sheet


def _sentence(chance: Random, words: int) -> str:
    return " ".join(chance.choices(_WORDS, k=words)).capitalize()
