"""Draws documents from a till roll: the receipts of two shops, and a parking ticket."""

from random import Random

from docsort.demo.details import barcode, digits, money, some_day, some_time
from docsort.demo.sheet import CENTRE, MONO_BOLD, SANS_BOLD, SERIF_BOLD, WHITE, Sheet

ROLL = 227  # 80 mm.
MIDDLE = ROLL / 2
COLUMNS = 34
TYPE_SIZE = 9

GROCERIES = {
    "Whole milk 2L": 165, "Sourdough loaf": 320, "Free range eggs": 275, "Mature cheddar": 410,
    "Bananas": 98, "Vine tomatoes": 189, "Basmati rice 1kg": 245, "Ground coffee": 495,
    "Greek yoghurt": 155, "Olive oil 500ml": 649, "Red lentils": 135, "Apples 6 pack": 210,
    "Salted butter": 229, "Porridge oats": 119, "Orange juice": 199, "Baby spinach": 145,
}  # fmt: skip
HARDWARE = {
    "WOOD SCREWS 4X40": 449, "MASKING TAPE": 215, "WALL PLUGS 100PK": 299, "PAINT BRUSH 50MM": 525,
    "MATT WHITE 2.5L": 1650, "SANDPAPER P120": 180, "LED BULB E27": 375, "BRASS HINGE": 340,
    "CABLE TIES": 259, "WOOD GLUE 250ML": 485, "DRILL BIT 6MM": 310, "WORK GLOVES": 599,
}  # fmt: skip


def grocer(rng: Random) -> list[Sheet]:
    """Draw a grocer's receipt."""
    items, total = _basket(rng, GROCERIES)
    rows = [
        *_centred("14 Orchard Row, Eastwick Vale", "quillberry.example", ""),
        _spread(f"{some_day(rng):%d/%m/%Y} {some_time(rng)}", f"Till {rng.randint(1, 6)}"),
        "-" * COLUMNS,
        *items,
        "-" * COLUMNS,
        _spread("TOTAL", f"£{money(total)}"),
        _spread(rng.choice(("Card", "Contactless", "Cash")), money(total)),
        _spread("Points earned", str(total // 100)),
        *_centred("", "Thank you for shopping with us", "Fresh every day, 8am to 8pm"),
    ]
    sheet = _roll(rows, top=112, bottom=20)
    for x, y in ((-8, 38), (8, 38), (0, 26)):
        sheet.circle(MIDDLE + x, y, 7)
    sheet.path([(MIDDLE, 20), (MIDDLE + 5, 12), (MIDDLE + 14, 12), (MIDDLE + 8, 18)])
    sheet.text(MIDDLE, 72, "Quillberry", 26, SERIF_BOLD, CENTRE)
    sheet.text(MIDDLE, 91, "GROCERS", 11, SERIF_BOLD, CENTRE)
    return [sheet]


def hardware(rng: Random) -> list[Sheet]:
    """Draw a hardware shop's receipt."""
    items, total = _basket(rng, HARDWARE)
    rows = [
        *_centred("UNIT 3, FOUNDRY YARD", "TACKWRIGHT.EXAMPLE"),
        "=" * COLUMNS,
        *items,
        "=" * COLUMNS,
        _spread("NET", money(total - total // 6)),
        _spread("VAT 20%", money(total // 6)),
        _spread("TOTAL DUE", f"£{money(total)}"),
        "",
        _spread(f"SALE {digits(rng, 6)}", f"{some_day(rng):%d-%m-%y} {some_time(rng)}"),
        *_centred("", "KEEP YOUR RECEIPT", "RETURNS WITHIN 28 DAYS"),
    ]
    sheet = _roll(rows, top=88, bottom=52)
    sheet.box(22, 20, ROLL - 44, 48)
    sheet.text(MIDDLE, 45, "TACKWRIGHT", 21, SANS_BOLD, CENTRE, WHITE)
    sheet.text(MIDDLE, 60, "TOOLS & HARDWARE", 9, SANS_BOLD, CENTRE, WHITE)
    barcode(sheet, rng, 48, sheet.height_pt - 50, ROLL - 96, 28)
    return [sheet]


def parking_ticket(rng: Random) -> list[Sheet]:
    """Draw a pay-and-display parking ticket."""
    sheet = Sheet(ROLL, 156)
    sheet.box(18, 16, 36, 36)
    sheet.text(35, 45, "P", 31, SANS_BOLD, CENTRE, WHITE)
    sheet.text(64, 32, "PAY & DISPLAY", 16, SANS_BOLD)
    sheet.text(64, 49, f"Zone {rng.choice('ABCD')}", 11)
    sheet.rule(18, ROLL - 18, 60, 1.2)
    sheet.text(18, 86, "Expires", 10)
    sheet.text(84, 92, some_time(rng), 32, MONO_BOLD)
    sheet.text(18, 112, f"{some_day(rng):%d.%m.%y}       £{money(80 * rng.randint(1, 8))}", 14, MONO_BOLD)
    barcode(sheet, rng, 18, 122, ROLL - 38, 18)
    return [sheet]


def _basket(rng: Random, prices: dict[str, int]) -> tuple[list[str], int]:
    counts = {name: rng.choice((1, 1, 1, 2, 3)) for name in rng.sample(list(prices), rng.randint(3, 11))}
    rows = [_spread(f"{count} {name}", money(count * prices[name])) for name, count in counts.items()]
    return rows, sum(count * prices[name] for name, count in counts.items())


def _roll(rows: list[str], top: float, bottom: float) -> Sheet:
    sheet = Sheet(ROLL, round(top + 1.4 * TYPE_SIZE * len(rows) + bottom))
    sheet.lines(22, top, rows, TYPE_SIZE, MONO_BOLD)
    return sheet


def _spread(left: str, right: str) -> str:
    return left + right.rjust(COLUMNS - len(left))


def _centred(*rows: str) -> list[str]:
    return [row.center(COLUMNS).rstrip() for row in rows]
