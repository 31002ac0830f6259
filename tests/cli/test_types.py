from itertools import permutations

from commands import records, run

import docsort
from docsort.demo import UNTAUGHT, draw_pdf, draw_scan


def test_sound_examples_are_only_listed(sorter):
    assert [each["advice"] for each in records("types", "--model", sorter.folder)] == [[]] * len(
        sorter.types()
    )


def test_each_doubt_is_named_with_its_remedy(model):
    with docsort.Sorter(model) as sorter:
        sorter.learn("hotel-bill", draw_scan("parking-ticket", 70)[0])
        sorter.learn("grocer", [draw_scan("receipt-grocer", seed)[0] for seed in range(70, 75)])
        sorter.learn("water", draw_pdf(UNTAUGHT, 0))
        wrong = next(each for each in sorter.types()["hotel-bill"] if each.id.startswith(each.name))
    advice = {
        record["type"]: [(each["concern"], each["other"], each["example"]) for each in record["advice"]]
        for record in records("types", "--model", model)
        if record["advice"]
    }
    assert advice == {
        "hotel-bill": [("mislabelled", "parking-ticket", wrong.id)],
        "grocer": [("same", "receipt-grocer", None)],
        "receipt-grocer": [("same", "receipt-grocer", None)],
        "water": [("more", None, None)],
    }
    text = run("types", "--model", model).stdout
    assert all(part in text for part in (wrong.id[:12], "docsort rename", "water has 1 of the 5"))


def test_one_file_under_a_mistyped_name_does_not_take_over_its_type(model):
    with docsort.Sorter(model) as sorter:
        sorter.learn("parking", draw_pdf("parking-ticket", 101))
        tickets = [draw_pdf("parking-ticket", seed) for seed in range(102, 108)]
        answers = {(result.type, result.reason) for result in sorter.classify_many(tickets)}
    assert answers <= {
        (None, f"It could be {a} or {b}.") for a, b in permutations(["parking", "parking-ticket"])
    }
