"""Random names, dates, numbers and barcodes for the drawn documents."""

from datetime import date, timedelta
from random import Random

from docsort.demo.sheet import Sheet

_SYLLABLES = [start + end for start in ("br", *"bdfghklmnprstvw") for end in (*"aeiou", "an", "er", "ol")]


def invented_name(rng: Random) -> str:
    """Return a word of two or three syllables, to serve as the name of a company or a place."""
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))).title()


def some_day(rng: Random) -> date:
    """Return a random day in 2024 or 2025."""
    return date(2024, 1, 1) + timedelta(days=rng.randrange(700))


def some_time(rng: Random) -> str:
    """Return a random time from 08:00 to 19:59."""
    return f"{rng.randint(8, 19):02}:{rng.randrange(60):02}"


def digits(rng: Random, count: int) -> str:
    """Return a string of so many random digits."""
    return f"{rng.randrange(10**count):0{count}}"


def money(pence: int) -> str:
    """Return an amount in pence as pounds with two decimals, and no currency sign."""
    return f"{pence / 100:,.2f}"


def barcode(sheet: Sheet, rng: Random, x: float, y: float, width: float, height: float) -> None:
    """Draw random bars that look like a barcode. They encode nothing."""
    end = x + width
    while x < end:
        bar = rng.choice((0.8, 0.8, 1.6, 2.4))
        sheet.box(x, y, bar, height)
        x += bar + rng.choice((0.9, 1.8))
