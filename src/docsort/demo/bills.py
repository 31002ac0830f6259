"""Full-page bills: one hotel's, in three layouts, and a water company's."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from docsort.demo.details import barcode, digits, money, some_day
from docsort.demo.sheet import (
    CENTRE,
    MONO,
    MONO_BOLD,
    RIGHT,
    SANS,
    SANS_BOLD,
    SERIF,
    SERIF_BOLD,
    SERIF_ITALIC,
    WHITE,
    Sheet,
)

HOTEL = "Hotel Marrowmere"
ADDRESS = ("2 Heron Quay, Eastwick Vale", "stay@marrowmere.example")
EXTRAS = {"Breakfast": 1650, "Restaurant": 4280, "Minibar": 790, "Laundry": 1400, "Lounge bar": 1875}
TERMS = (
    "Check-out is at 11:00 on the day of departure. Please leave your key at reception.",
    "Room rates include VAT and the use of the garden and the reading room.",
    "Charges posted after departure are taken from the card given on arrival.",
    "Please raise any question about this bill within fourteen days.",
)
FAREWELL = "Thank you for staying with us. We wish you a pleasant journey."

Charge = tuple[str, str, int]


def hotel_bill(rng: Random, layout: int) -> list[Sheet]:
    """Draw a hotel bill, with a page of terms after a long stay.

    `layout` wraps round, so consecutive numbers cycle through the layouts.
    """
    arrival, nights, rate = some_day(rng), rng.randint(2, 5), 500 * rng.randint(17, 32)
    facts = [
        f"Guest no. {digits(rng, 6)}",
        f"Room {rng.randint(1, 4)}{rng.randint(1, 24):02}",
        f"Arrival {arrival:%d/%m/%Y}",
        f"Departure {arrival + timedelta(nights):%d/%m/%Y}",
    ]
    charges: list[Charge] = []
    for night in range(nights):
        day = f"{arrival + timedelta(night):%d/%m/%Y}"
        charges.append((day, "Accommodation", rate))
        charges += [(day, name, EXTRAS[name]) for name in rng.sample(list(EXTRAS), rng.randint(1, 2))]
    layouts = (_letterhead, _side_panel, _night_audit)
    front = layouts[layout % len(layouts)](digits(rng, 5), facts, charges)
    return [front, _terms()] if nights > 3 else [front]


def water_bill(rng: Random) -> list[Sheet]:
    """Draw a one-page water bill with a chart and a payment slip."""
    day, reading, used = some_day(rng), rng.randint(200, 900), rng.randint(14, 48)
    sheet = Sheet()
    sheet.circle(74, 78, 15)
    sheet.path([(61, 70), (74, 46), (87, 70)])
    sheet.text(100, 84, "Fennelbrook Water", 24, SANS_BOLD)
    sheet.lines(535, 70, [f"Account {digits(rng, 8)}", "fennelbrook.example"], 10, SANS, RIGHT)
    sheet.text(60, 150, "Your water and sewerage charges", 17, SANS_BOLD)
    readings = [f"Previous meter reading {reading}", f"Latest meter reading {reading + used}"]
    sheet.lines(60, 182, [*readings, f"You used {used} cubic metres this quarter."], 11)
    for quarter, height in enumerate([*rng.sample(range(14, 48), 5), used]):
        sheet.box(350 + 32 * quarter, 280 - 2 * height, 22, 2 * height, grey=120)
    sheet.text(350, 296, "Your use in the last six quarters", 9)
    costs = {"Fresh water": 192 * used, "Waste water": 168 * used, "Standing charge": 2140}
    _table(sheet, 60, 350, [(f"{day:%d/%m/%Y}", *cost) for cost in costs.items()], SANS, SANS_BOLD)
    sheet.box(60, 660, 475, 120, pen=1)
    sheet.text(76, 688, "Payment slip", 14, SANS_BOLD)
    sheet.text(76, 708, f"Please pay by {day + timedelta(21):%d/%m/%Y}, quoting your account number.")
    barcode(sheet, rng, 76, 726, 220, 36)
    return [sheet]


def _letterhead(number: str, facts: list[str], charges: list[Charge]) -> Sheet:
    sheet = Sheet()
    sheet.circle(297, 66, 24, pen=1.5)
    sheet.text(297, 75, "M", 28, SERIF_BOLD, CENTRE)
    sheet.text(297, 122, HOTEL, 28, SERIF, CENTRE)
    sheet.text(297, 142, " · ".join(ADDRESS), 11, SERIF_ITALIC, CENTRE)
    sheet.rule(60, 535, 158)
    sheet.text(60, 205, f"Invoice {number}", 18, SERIF_BOLD)
    sheet.lines(535, 198, facts, 12, SERIF, RIGHT)
    _table(sheet, 60, 300, charges, SERIF, SERIF_BOLD)
    sheet.text(297, 785, FAREWELL, 12, SERIF_ITALIC, CENTRE)
    return sheet


def _side_panel(number: str, facts: list[str], charges: list[Charge]) -> Sheet:
    sheet = Sheet()
    sheet.box(28, 30, 160, 782, grey=222)
    sheet.box(28, 30, 160, 110, grey=45)
    for row, word in enumerate(HOTEL.split()):
        sheet.text(42, 82 + 26 * row, word, 22, SANS_BOLD, grey=WHITE)
    sheet.lines(42, 180, facts, 11)
    sheet.lines(42, 775, ADDRESS, 9)
    sheet.text(215, 85, "Your stay", 32, SANS_BOLD)
    sheet.text(215, 110, f"Invoice {number}", 12)
    _table(sheet, 215, 180, charges, SANS, SANS_BOLD)
    sheet.text(215, 788, FAREWELL)
    return sheet


def _night_audit(number: str, facts: list[str], charges: list[Charge]) -> Sheet:
    sheet = Sheet()
    sheet.lines(60, 64, [HOTEL.upper(), *ADDRESS], 11, MONO_BOLD)
    sheet.box(350, 48, 185, 82, pen=0.8)
    sheet.lines(362, 68, facts, 11, MONO)
    sheet.text(297, 165, f"*** GUEST FOLIO {number} ***", 14, MONO_BOLD, CENTRE)
    end = _table(sheet, 60, 205, charges, MONO, MONO_BOLD)
    sheet.lines(60, end + 50, ["Guest signature " + "_" * 30, "", FAREWELL], 11, MONO)
    return sheet


def _terms() -> Sheet:
    sheet = Sheet()
    sheet.text(60, 70, HOTEL, 14, SERIF_BOLD)
    sheet.text(535, 70, "Page 2 of 2", 10, SERIF, RIGHT)
    sheet.rule(60, 535, 80)
    sheet.lines(60, 120, ["Terms of your stay", "", *TERMS], 12, SERIF)
    return sheet


def _table(sheet: Sheet, left: float, y: float, charges: Sequence[Charge], font: str, bold: str) -> float:
    """Draw the charges and their total, and return where they end."""
    total = sum(pence for _, _, pence in charges)
    rows = [
        ("Date", "Description", "Amount", bold),
        *((day, name, money(pence), font) for day, name, pence in charges),
        ("", "Total", f"£{money(total)}", bold),
    ]
    for row, (day, name, amount, face) in enumerate(rows):
        sheet.text(left, y, day, 11, face)
        sheet.text(left + 95, y, name, 11, face)
        sheet.text(535, y, amount, 11, face, RIGHT)
        if row in (0, len(charges)):
            sheet.rule(left, 535, y + 7)
        y += 22
    return y
