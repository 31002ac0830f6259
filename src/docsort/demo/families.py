"""Families of look-alike documents: invented senders, each of which prints six kinds on one letterhead."""

from random import Random

from docsort.demo.details import digits, invented_name, money, some_day
from docsort.demo.languages import LANGUAGES
from docsort.demo.sheet import (
    A4,
    CENTRE,
    LEFT,
    MONO,
    MONO_BOLD,
    RIGHT,
    SANS,
    SANS_BOLD,
    SERIF,
    SERIF_BOLD,
    Sheet,
)

KINDS = ("invoice", "credit-note", "reminder", "quotation", "pro-forma", "statement")
# What may happen to a document without changing its type.
CHANGES = ("stamp", "logo", "address", "edition")
TITLE_PLACES = ("head", "corner", "subject", "centre", "facts", "below", "foot")

_OFFICE = ("Example Works", "Accounts Department", "12 Sample Street", "40417 Testford")


class Sender:
    """An invented company. Its number sets its language, its layout, and how it prints a title.

    A sister company differs from it in nothing but its name.
    """

    def __init__(self, number: int, sister: bool = False) -> None:
        self.number, style = number, Random(f"sender {number}")
        self.language = list(LANGUAGES)[number % len(LANGUAGES)]
        self.words = LANGUAGES[self.language]
        self.title_place = TITLE_PLACES[number % len(TITLE_PLACES)]
        self.name, self.trade = invented_name(style), style.choice(self.words.trades)
        self.address = self._address(style)
        self.font, self.bold = style.choice([(SANS, SANS_BOLD), (SERIF, SERIF_BOLD), (MONO, MONO_BOLD)])
        self.size, self.margin = style.uniform(8.5, 10.5), style.uniform(45, 80)
        self.name_size, self.name_align = style.uniform(11, 22), style.choice([LEFT, CENTRE, RIGHT])
        self.title_size = self.size * style.choice([1, 1, 1, 1.2, 1.5, 2])
        self.title_font = style.choice([self.font, self.bold])
        self.title_form = style.choice(
            ["{}", "{}", "{}", "{} {number}", "{} {label} {number}", "{} - {date}"]
        )
        self.capitals, self.has_logo = style.random() < 0.4, style.random() < 0.6
        self.closes_by_kind = style.random() < 0.5  # Otherwise only the title tells the kinds apart.
        self.has_one_customer = style.random() < 0.7
        self.footer_rows, self.note_count = style.randint(0, 3), style.randint(0, 3)
        self.table_top = style.uniform(330, 390)
        self.has_untitled_invoice = number % 18 in (1, 5) and number % 4 != 3
        self.marks_pro_forma_apart = number % 4 == 3  # It prints the invoice's title, and one more line.
        self.facts_left, self.facts_top = style.uniform(330, 410), style.uniform(185, 215)
        self.label_names_kind = style.random() < 0.25  # As in "Invoice number".
        self.cites_invoice = style.random() < 0.3  # Its other kinds name the invoice that they are about.
        if sister:
            self.name = invented_name(style)

    def draw(self, kind: str, seed: int, change: str | None = None) -> Sheet:
        """Draw one document of a kind in `KINDS`, with one of the `CHANGES` or none."""
        entries, sheet = Random(f"{self.number} {kind} {seed}"), Sheet()
        self._letterhead(sheet, entries, change)
        sheet.lines(self.margin, 165, self._customer(entries), self.size, self.font)
        number, date = digits(entries, 6), f"{some_day(entries):%d.%m.%Y}"
        values = number, date, digits(entries, 5), digits(entries, 4)
        facts = [f"{label}: {value}" for label, value in zip(self.words.labels, values, strict=True)]
        if self.label_names_kind:
            facts[0] = f"{self.words.titles[KINDS.index(kind)]} {facts[0]}"
        if self.cites_invoice and kind in ("credit-note", "reminder", "statement"):
            sheet.text(self.margin, 315, f"{self.words.titles[0]} {digits(entries, 6)}", self.size, self.font)
        sheet.lines(self.facts_left, self.facts_top, facts, self.size, self.font)
        end = self._table(sheet, entries, negative=kind == "credit-note" and self.closes_by_kind)
        closing = [self.words.closings[KINDS.index(kind)]] if self.closes_by_kind else []
        notes = self.words.notes[: self.note_count]
        if change == "edition":
            notes = [*notes[:-1], f"www.{self.name.lower()}.example/{entries.randint(2026, 2030)}"]
        sheet.lines(self.margin, end + 70, closing + notes, self.size, self.font)
        if kind == "pro-forma" and self.marks_pro_forma_apart:
            sheet.text(A4[0] / 2, 262, "PRO FORMA", self.title_size, self.title_font, CENTRE)
            kind = "invoice"
        if kind != "invoice" or not self.has_untitled_invoice:
            title = self.words.titles[KINDS.index(kind)]
            title = self.title_form.format(title, label=self.words.labels[0], number=number, date=date)
            self._title(sheet, title.upper() if self.capitals else title, end)
        if change == "stamp":
            self._stamp(sheet, entries)
        return sheet

    def draw_second_page(self, kind: str, seed: int) -> Sheet:
        """Draw the page that follows a document: more items under the letterhead, or the sender's terms."""
        entries, sheet = Random(f"{self.number} {kind} {seed}"), Sheet()
        if self.number % 2:
            terms = Random(f"terms {self.number}").choices(self.words.notes + self.words.closings, k=60)
            sheet.lines(
                self.margin, 80, map(" ".join, zip(terms[::2], terms[1::2], strict=True)), 8, self.font
            )
            return sheet
        self._letterhead(sheet, entries, None)
        self._customer(entries)
        heading = f"{self.words.titles[KINDS.index(kind)]} {digits(entries, 6)}"
        sheet.lines(self.margin, 160, [heading, "- 2 -" * (self.number % 4 == 0)], self.size, self.font)
        self._table(sheet, entries, negative=False)
        return sheet

    def _customer(self, entries: Random) -> tuple[str, ...]:
        return _OFFICE if self.has_one_customer else (invented_name(entries), *self._address(entries)[:2])

    def _address(self, chance: Random) -> tuple[str, str, str]:
        street = chance.choice(self.words.streets).format(invented_name(chance))
        phone = f"Tel. 0{digits(chance, 3)} {digits(chance, 6)}"
        return f"{street} {chance.randint(1, 99)}", f"{digits(chance, 5)} {invented_name(chance)}", phone

    def _letterhead(self, sheet: Sheet, entries: Random, change: str | None) -> None:
        address = self._address(entries) if change == "address" else self.address
        x = self.margin + self.name_align * (A4[0] - 2 * self.margin)
        company = f"{self.name} {self.trade}"
        if change == "logo":
            sheet.text(x, 82, self.name.upper(), 1.3 * self.name_size, SERIF_BOLD, self.name_align)
            sheet.box(x - 60 * self.name_align, 48, 60, 6)
        else:
            sheet.text(x, 82, company, self.name_size, self.bold, self.name_align)
            if self.has_logo:
                sheet.circle(x + 24 * (0.5 - self.name_align), 48, 12, pen=3)
        sheet.lines(x, 98, address, self.size - 1, self.font, self.name_align)
        bank = Random(f"bank {self.number}")
        left = company, address[0], f"info@{self.name.lower()}.example"
        right = f"{invented_name(bank)} Bank", f"IBAN XX{digits(bank, 16)}", f"VAT {digits(bank, 9)}"
        sheet.lines(self.margin, 780, left[: self.footer_rows], 7.5, self.font)
        sheet.lines(340, 780, right[: self.footer_rows], 7.5, self.font)

    def _table(self, sheet: Sheet, entries: Random, negative: bool) -> float:
        """Draw the items and their total, and return where they end."""
        description, quantity, amount, total = self.words.columns
        prices = [
            entries.randrange(300, 90_000) * (-1 if negative else 1) for _ in range(entries.randint(1, 9))
        ]
        items = [(entries.choice(self.words.goods), str(entries.randint(1, 20)), money(p)) for p in prices]
        y, right = self.table_top, A4[0] - self.margin
        sheet.rule(self.margin, right, y + 5)
        for row in [(description, quantity, amount), *items, ("", total, money(sum(prices)))]:
            font = self.font if row in items else self.bold
            sheet.text(self.margin, y, row[0], self.size, font)
            sheet.text(360, y, row[1], self.size, font)
            sheet.text(right, y, row[2], self.size, font, RIGHT)
            y += 1.9 * self.size
        return y

    def _title(self, sheet: Sheet, title: str, table_end: float) -> None:
        right = A4[0] - self.margin
        x, y, align = {
            "head": (self.margin, 28, LEFT),
            "corner": (right, 156, RIGHT),
            "subject": (self.margin, 290, LEFT),
            "centre": (A4[0] / 2, 300, CENTRE),
            "facts": (self.facts_left, self.facts_top - 1.4 * self.size, LEFT),
            "below": (self.margin, table_end + 30, LEFT),
            "foot": (right, 755, RIGHT),
        }[self.title_place]
        size = self.size if self.title_place == "facts" else self.title_size
        sheet.text(x, y, title, size, self.title_font, align)

    def _stamp(self, sheet: Sheet, entries: Random) -> None:
        x, y = (
            entries.uniform(180, 420),
            entries.choice([entries.uniform(205, 235), entries.uniform(600, 690)]),
        )
        sheet.box(x, y, 150, 44, pen=1.5, grey=70)
        sheet.text(x + 75, y + 21, entries.choice(self.words.stamps), 16, SANS_BOLD, CENTRE, grey=70)
        sheet.text(x + 75, y + 37, f"{some_day(entries):%d.%m.%Y}", 10, SANS, CENTRE, grey=70)


def cover_sheet(style: int, seed: int) -> Sheet:
    """Draw a short page that stands before a document, such as a fax cover. A style has one wording."""
    words, entries, sheet = Random(f"cover {style}"), Random(f"cover {style} {seed}"), Sheet()
    font, left = words.choice([SANS, SERIF, MONO]), words.uniform(50, 120)
    sheet.text(left, words.uniform(70, 140), words.choice(["FAX", "Cover sheet", "Internal post"]), 24, font)
    rows = [
        f"From: {invented_name(words)} branch",
        f"To: {invented_name(entries)} office",
        f"Sent {some_day(entries):%d.%m.%Y}",
    ]
    sheet.lines(left, words.uniform(170, 260), rows, 12, font)
    requests = ["The document follows.", "Please pass this on.", "Ring us if a page is missing."]
    sheet.lines(left, words.uniform(330, 450), words.sample(requests, 2), 12, font)
    return sheet
