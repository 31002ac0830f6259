"""Any number of invented types: senders, each with four kinds of document on one letterhead."""

from random import Random

from docsort.demo import Sheet, to_pdf

KINDS = ("Invoice", "Delivery note", "Order confirmation", "Statement")
_SYLLABLES = [
    start + end for start in ("b", "br", *"dfghklmnprs", "st", *"tvw") for end in (*"aeiou", "an", "er", "el")
]
_PROSE = (
    "account address amount balance bank charge contact customer date days delivery discount due goods "
    "including item net number order our payment please price quantity reference return service tax terms "
    "thank the total within you your"
)
_COMMON = _PROSE.split()


def word(chance: Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))).title()


def sentence(chance: Random, words: int) -> str:
    return " ".join(chance.choice(_COMMON) if chance.random() < 0.7 else word(chance) for _ in range(words))


def document(type: int, number: int) -> bytes:
    """A PDF of about 1,000 characters a page. A third of the senders print their terms on a second page."""
    sender, kind = divmod(type, len(KINDS))
    head, fixed, own = Random(f"sender {sender}"), Random(f"type {type}"), Random(f"{type} {number}")
    first, left, font = Sheet(), head.randint(40, 90), head.choice(["Helvetica", "Times-Roman", "Courier"])
    first.text(head.randint(40, 250), 70, f"{word(head)} {word(head)} Ltd", 19, "Helvetica-Bold")
    first.text(left, 92, f"{head.randint(1, 99)} {word(head)} Road, {word(head)}", 10, font)
    first.text(left, 140, KINDS[kind], 16, "Helvetica-Bold")
    first.text(left, 175, f"{word(own)} {word(own)}, customer {own.randrange(10**5)}", 10, font)
    for row in range(3):
        first.text(left, 220 + 16 * row, sentence(fixed, 9), 10, font)
    top = fixed.randint(290, 380)
    for row in range(own.randint(6, 14)):
        first.text(left, top + 17 * row, sentence(own, 5), 10, font)
        first.text(490, top + 17 * row, f"{own.random() * 900:.2f}", 10, font)
    for row in range(4):
        first.text(left, 730 + 13 * row, sentence(head, 11), 8, font)
    terms = Sheet()
    for row in range(20):
        terms.text(left, 80 + 15 * row, sentence(head, 10), 9, font)
    return to_pdf([first, terms] if sender % 3 == 0 else [first])
