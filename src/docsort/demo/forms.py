"""One check-box form in three languages. Nothing but the words tells them apart."""

from dataclasses import dataclass
from random import Random

from docsort.demo.details import digits, some_day
from docsort.demo.sheet import A5, RIGHT, SANS_BOLD, WHITE, Sheet

HANDWRITING = "Helvetica-Oblique"


@dataclass(frozen=True)
class Wording:
    """The printed text of the return form in one language."""

    title: str
    instruction: str
    fields: tuple[str, str, str]
    questions: dict[str, tuple[str, ...]]
    declaration: str
    signature: str


ENGLISH = Wording(
    "Return form",
    "Please fill in this form and enclose it with your parcel.",
    ("Customer number", "Order number", "Date"),
    {
        "Reason for the return": ("Too small", "Too large", "Arrived damaged", "Wrong item"),
        "Condition of the goods": ("Unopened", "Opened", "Used", "Parts missing"),
        "What should we do?": ("Refund", "Exchange", "Repair", "Send a voucher"),
    },
    "I confirm that these details are correct and complete.",
    "Signature",
)
GERMAN = Wording(
    "Rücksendeschein",
    "Bitte füllen Sie dieses Formular aus und legen Sie es dem Paket bei.",
    ("Kundennummer", "Bestellnummer", "Datum"),
    {
        "Grund der Rücksendung": ("Zu klein", "Zu groß", "Beschädigt geliefert", "Falscher Artikel"),
        "Zustand der Ware": ("Ungeöffnet", "Geöffnet", "Gebraucht", "Teile fehlen"),
        "Was sollen wir tun?": ("Erstattung", "Umtausch", "Reparatur", "Gutschein senden"),
    },
    "Ich bestätige, dass diese Angaben richtig und vollständig sind.",
    "Unterschrift",
)
FRENCH = Wording(
    "Bon de retour",
    "Veuillez remplir ce formulaire et le joindre à votre colis.",
    ("Numéro de client", "Numéro de commande", "Date"),
    {
        "Motif du retour": ("Trop petit", "Trop grand", "Arrivé endommagé", "Mauvais article"),
        "État de la marchandise": ("Non ouvert", "Ouvert", "Utilisé", "Pièces manquantes"),
        "Que devons-nous faire ?": ("Remboursement", "Échange", "Réparation", "Envoyer un avoir"),
    },
    "Je confirme que ces informations sont exactes et complètes.",
    "Signature",
)


def return_form(rng: Random, wording: Wording) -> list[Sheet]:
    """Draw a return form with this wording, filled in as if by hand."""
    sheet = Sheet(*A5)
    sheet.box(32, 30, 356, 42, grey=50)
    sheet.text(44, 58, wording.title, 19, SANS_BOLD, grey=WHITE)
    sheet.text(376, 56, "Parcelwick", 12, SANS_BOLD, RIGHT, WHITE)
    sheet.text(32, 92, wording.instruction)
    entries = (digits(rng, 6), digits(rng, 8), f"{some_day(rng):%d.%m.%Y}")
    for x, label, entry in zip((32, 154, 276), wording.fields, entries, strict=True):
        sheet.text(x, 120, label, 9, SANS_BOLD)
        sheet.box(x, 126, 112, 26, pen=0.7)
        sheet.text(x + rng.uniform(5, 25), rng.uniform(142, 147), entry, 14, HANDWRITING, grey=50)
    for y, (question, options) in zip((174, 268, 362), wording.questions.items(), strict=True):
        _question(sheet, rng, y, question, options)
    sheet.text(32, 472, wording.declaration)
    scrawl = [(44 + 5 * i + rng.uniform(-6, 6), rng.gauss(513, 5)) for i in range(rng.randint(12, 24))]
    sheet.path(scrawl, pen=0.9, grey=50)
    sheet.rule(32, 220, 526)
    sheet.text(32, 539, wording.signature, 9)
    sheet.text(388, 565, "R-12 · parcelwick.example", 8, align=RIGHT)
    return [sheet]


def _question(sheet: Sheet, rng: Random, top: float, question: str, options: tuple[str, ...]) -> None:
    sheet.box(32, top, 356, 20, grey=220)
    sheet.text(39, top + 14, question, 11, SANS_BOLD)
    chosen = rng.choice(options)
    for index, option in enumerate(options):
        x, y = 40 + 178 * (index % 2), top + 32 + 24 * (index // 2)
        sheet.box(x, y, 12, 12, pen=0.8)
        sheet.text(x + 21, y + 10, option, 11)
        if option == chosen:
            tick = ((1, 5), (5, 11), (15, -3))
            sheet.path([(x + rng.gauss(dx, 1), y + rng.gauss(dy, 1)) for dx, dy in tick], pen=1.6, grey=50)
