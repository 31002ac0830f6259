"""Documents of one sender, which share their look and most of their text."""

import random

from docsort.methods.default.titles import lacks_title

import docsort
from docsort.demo import Sheet, scan, to_pdf
from docsort.methods.default.views import Reading

FIRST_SENTENCE = {
    "INVOICE": "We charge for the following goods and services.",
    "CREDIT NOTE": "We refund the following goods and services.",
    "REMINDER": "Our records show that these items are still unpaid.",
}


def letter(title, seed):
    chance, sheet = random.Random(f"{title} {seed}"), Sheet()
    sheet.text(60, 70, "Northmoor Office Supplies", 20, "Helvetica-Bold")
    sheet.text(60, 90, "14 Quarry Lane, Eastbridge", 9)
    sheet.text(60, 160, f"Customer {chance.randrange(9999)}")
    sheet.text(400, 160, f"Our reference {chance.randrange(99999)}")
    sheet.text(60, 260, title, 16, "Helvetica-Bold")
    sheet.text(60, 290, FIRST_SENTENCE[title])
    for row in range(chance.randrange(3, 8)):
        sheet.text(60, 350 + 16 * row, chance.choice(["Copy paper", "Toner black", "Staples", "Ring binder"]))
        sheet.text(450, 350 + 16 * row, f"{chance.random() * 99:.2f}")
    sheet.text(60, 740, "Payment within thirty days. VAT number 123 4567 89", 8)
    return scan(to_pdf([sheet]), seed)[0]


def test_only_the_taught_titles_are_filed(model):
    titles = [title for title in FIRST_SENTENCE for _ in range(3)]
    letters = [letter(title, 10 + number) for number, title in enumerate(titles)]
    with docsort.Sorter(model) as sorter:
        for title in ("INVOICE", "CREDIT NOTE"):
            sorter.learn(title, [letter(title, seed) for seed in range(5)])
            expected = [each if each in sorter.types() else None for each in titles]
            assert [result.type for result in sorter.classify_many(letters)] == expected


def test_a_title_may_be_wrapped_otherwise_but_not_merely_mentioned():
    heading = ["Application under the Housing Act of", "1985, as amended"]
    examples = [Reading(((1, heading),), heading)] * 5
    assert not lacks_title(Reading(((1, [" ".join(heading)]),), []), examples)
    assert lacks_title(
        Reading(((1, [heading[0], "Appeal against a decision of 1985, as amended last May"]),), []), examples
    )
