"""The default method on made-up pages, which need no OCR."""

import pickle
import random
import string
import zlib

import numpy as np
import pytest
from made_up_pages import made_up_page

from docsort import Status
from docsort.methods import TrainingExample, method_named
from docsort.methods.default import shortlist
from docsort.methods.default.deciding import ACCEPT
from docsort.results import LineCheck, LineState

METHOD = method_named("default")


def phrases(seed, count):
    chance = random.Random(seed)
    return [
        " ".join("".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(3)) for _ in range(count)
    ]


class Page:
    """A heading fixed by its layout, and a body that differs every time. It records how far it was read."""

    def __init__(self, layout, seed, number=1, looks_like=None, heading=None, body=20):
        self.lines = (heading or phrases(layout, 6)) + phrases(f"{layout} {seed} {number}", body)
        self._read = set()
        look = np.random.default_rng(zlib.crc32((looks_like or layout).encode())).normal(0, 0.15, 40)
        look += np.random.default_rng(seed).normal(0, 0.04, 40)
        look[-4] = -0.2  # The shape of a sheet.
        self.features = made_up_page(self.lines, look.astype(np.float32), number=number, asked=self._read)

    @property
    def asked(self):
        return len(self._read)


def examples(name, count=5, layout=None, **options):
    pages = [Page(layout or name, seed, **options) for seed in range(count)]
    return [
        TrainingExample(name, f"{name}-{seed}", METHOD.extract([page.features]), f"{layout or name}-{seed}")
        for seed, page in enumerate(pages)
    ]


def decide(model, *pages):
    return model.decide(page.features for page in pages).result


@pytest.fixture(scope="module")
def model():
    return METHOD.fit([example for name in "abcdef" for example in examples(name)])


def test_with_no_type_everything_is_new_and_nothing_is_read():
    page = Page("a", 9)
    result = decide(METHOD.fit([]), page)
    assert (result.status, result.best, page.asked) == (Status.UNKNOWN, None, 0)


def test_one_type_takes_its_own_and_refuses_others():
    model = METHOD.fit(examples("a"))
    assert decide(model, Page("a", 9)).type == "a"
    assert decide(model, Page("z", 9, looks_like="a")).status is Status.UNKNOWN


def test_one_example_of_each_type_is_enough_for_clear_cases():
    def receipt(name, seed):
        prices = [f"{random.Random(f'{seed} {row}').uniform(1, 99):.2f}" for row in range(12)]
        return Page(name, seed, heading=phrases(name, 6) + prices + phrases(f"{name} foot", 2), body=0)

    model = METHOD.fit(
        [TrainingExample(name, "", METHOD.extract([receipt(name, 0).features])) for name in "abc"]
    )
    assert decide(model, receipt("b", 9)).type == "b"
    assert decide(model, receipt("z", 9)).type is None


def test_a_lone_example_in_all_still_gives_an_answer():
    model = METHOD.fit(examples("a", 1))
    assert decide(model, Page("a", 0)).type == "a"
    assert decide(model, Page("z", 9)).type is None


def test_a_large_type_draws_in_neither_a_small_one_nor_strangers():
    model = METHOD.fit(examples("a", 150) + examples("b", 2, looks_like="a"))
    assert [decide(model, Page(name, 900, looks_like="a")).type for name in "abz"] == ["a", "b", None]


def test_a_type_may_hold_many_layouts():
    layouts = {f"layout {number}": "ab"[number % 2] for number in range(10)}
    model = METHOD.fit([example for layout, name in layouts.items() for example in examples(name, 3, layout)])
    assert [decide(model, Page(layout, 9)).type for layout in layouts] == list(layouts.values())
    assert decide(model, Page("z", 9)).type is None


def test_reading_stops_early_for_the_clear_and_for_the_strange(model):
    known, strange = Page("c", 9), Page("z", 9)
    assert (decide(model, known).type, decide(model, strange).status) == ("c", Status.UNKNOWN)
    assert known.asked <= 8
    assert strange.asked <= 8


def test_types_with_one_letterhead_are_read_until_they_differ():
    headings = {name: phrases("letterhead", 6) + phrases(name, 2) for name in "ab"}
    taught = [example for name in "ab" for example in examples(name, looks_like="a", heading=headings[name])]
    model = METHOD.fit(taught)
    for name in "ab":
        for seed in range(10, 20):
            assert decide(model, Page(name, seed, looks_like="a", heading=headings[name])).type == name


def test_types_that_cannot_be_told_apart_go_to_review():
    same = examples("a", 10)
    model = METHOD.fit(same[:5] + [example._replace(type="b") for example in same[5:]] + examples("c"))
    assert {decide(model, Page("a", seed)).status for seed in range(20, 40)} == {Status.REVIEW}


def test_a_second_page_settles_what_the_first_cannot():
    def document(name, seed):
        return Page("cover", seed), Page(name, seed, number=2)

    taught = [
        TrainingExample(name, "", METHOD.extract(page.features for page in document(name, seed + 5 * number)))
        for number, name in enumerate("ab")
        for seed in range(5)
    ]
    model = METHOD.fit(taught + examples("c"))
    assert [decide(model, *document(name, 30)).type for name in "abz"] == ["a", "b", None]


def test_a_known_document_behind_a_cover_is_filed_once_examples_show_that_cover(model):
    def covered(seed, cover="cover"):
        return Page(cover, seed, body=2), Page("d", seed, number=2)

    first_seen = decide(model, *covered(9))
    assert (first_seen.status, first_seen.best) == (Status.REVIEW, "d")
    assert (
        first_seen.reason == "Page 2 resembles d, but its examples have no page like page 1 in front of it."
    )
    shown = [
        TrainingExample("d", "", METHOD.extract(page.features for page in covered(seed))) for seed in (6, 7)
    ]
    taught = METHOD.fit([*shown, *(example for name in "abcdef" for example in examples(name))])
    assert decide(taught, *covered(9)).type == "d"
    assert decide(taught, *covered(9, "another cover")).status is Status.REVIEW
    assert decide(taught, Page("cover", 9, body=2), Page("z", 9, number=2)).type is None


def test_a_known_document_behind_a_letter_is_named_and_not_filed(model):
    behind_a_letter = decide(model, Page("z", 9, heading=phrases("z", 40)), Page("d", 9, number=2))
    assert (behind_a_letter.status, behind_a_letter.best) == (Status.REVIEW, "d")


def test_two_known_documents_in_one_file_go_to_review(model):
    result = decide(model, Page("a", 9), Page("d", 9, number=2))
    assert (result.status, result.best) == (Status.REVIEW, "a")
    assert "page 2 seems to be a second document, like d" in result.reason


def test_a_second_page_like_those_of_the_examples_is_no_second_document():
    def document(seed):
        return Page("a", seed), Page("terms", seed, number=2)

    taught = [
        TrainingExample("a", "", METHOD.extract(page.features for page in document(seed)))
        for seed in range(5)
    ]
    assert decide(METHOD.fit(taught + examples("b") + examples("c")), *document(9)).type == "a"


@pytest.mark.parametrize(
    ("taught", "other"),
    [("1. Reminder", "2. Reminder"), ("发票", "报价单"), ("Invoice", "Pro forma invoice")],
)
def test_another_title_is_replaced_even_if_only_its_number_differs(taught, other):
    def heading(title):
        return [*phrases("a", 3), title, *phrases("labels", 3)]

    model = METHOD.fit(examples("a", heading=heading(taught)) + examples("b"))
    assert decide(model, Page("a", 9, heading=heading(taught))).type == "a"
    explained = model.explain([Page("a", 9, heading=heading(other)).features])
    assert explained.result.type is None
    assert explained.fixed_lines[0] == LineCheck(LineState.REPLACED, taught, other)


@pytest.mark.parametrize("line", ["Estimated", "Contractor", "Devise EUR", "Non-refundable"])
def test_a_word_that_only_contains_the_name_of_a_kind_changes_nothing(model, line):
    first, *rest = phrases("a", 6)
    assert decide(model, Page("a", 9, heading=[first, line, *rest])).type == "a"


def test_a_tie_between_two_types_is_not_blamed_on_a_later_page():
    def document(seed):
        return Page("a", seed), Page("terms", seed, number=2)

    taught = [
        TrainingExample("ab"[seed % 2], "", METHOD.extract(page.features for page in document(seed)))
        for seed in range(10)
    ]
    result = decide(METHOD.fit(taught + examples("c")), *document(20))
    assert result.reason in ("It could be a or b.", "It could be b or a.")


def test_the_candidates_are_in_order_of_belief_and_share_one_chance(model):
    chance = random.Random(0)
    for seed in range(30):
        heading = [chance.choice(pair) for pair in zip(phrases("a", 6), phrases("b", 6), strict=True)]
        pages = [Page("a", seed, heading=heading), Page(chance.choice("acz"), seed, number=2)]
        result = decide(model, *pages[: chance.choice([1, 2])])
        beliefs = [each.belief for each in result.candidates]
        assert beliefs == sorted(beliefs, reverse=True)
        assert (result.candidates[0].type, beliefs[0]) == (result.best, result.confidence)
        assert sum(beliefs) <= 1.001
        assert (result.status is Status.ACCEPTED) == (result.confidence >= ACCEPT)


def test_order_names_and_pickling_change_nothing(model):
    taught = [example._replace(name="x") for name in "abcdef" for example in examples(name)]
    random.Random(0).shuffle(taught)
    other = pickle.loads(pickle.dumps(METHOD.fit(taught)))
    for layout in "afz":
        assert decide(other, Page(layout, 9)) == decide(model, Page(layout, 9))


def test_an_explanation_names_the_words_found_and_missing(model):
    first, second, *rest = phrases("b", 6)
    found = model.explain([Page("b", 9, heading=[first, "something quite different", *rest]).features])
    assert set(first.split()) <= set(found.found)
    assert found.missing == tuple(second.split())
    assert {each.type for each in found.nearest} == {"b"}
    assert {each.source for each in found.evidence} == {"look", "text", "layout"}


def taught_as(name, layout, seed):
    return TrainingExample(
        name, f"{layout}-{seed}", METHOD.extract([Page(layout, seed).features]), f"{layout}-{seed}"
    )


def advice(taught):
    return {(each.concern, each.type, each.other, each.example) for each in METHOD.fit(taught).advise()}


@pytest.fixture(scope="module")
def many():
    """Too many for one fit. Each letterhead serves four types, or in one case more than a shortlist holds."""

    def page(type, seed):
        family = f"sender {max(type // 4, 4)}"
        heading = phrases(family, 3) + phrases(f"type {type}", 3)
        return Page(f"type {type}", seed, looks_like=family, heading=heading)

    taught = [
        TrainingExample(f"type {type}", "", METHOD.extract([page(type, seed).features]), f"{type}-{seed}")
        for type in range(60)
        for seed in range(5)
    ]
    assert len(taught) > shortlist.MAX_UNINDEXED
    return taught, page


def test_a_large_model_finds_each_type_and_refuses_strangers(many):
    taught, page = many
    model = METHOD.fit([each for each in taught if each.type != "type 30"])
    assert [decide(model, page(type, 9)).type for type in range(60)] == [
        None if type == 30 else f"type {type}" for type in range(60)
    ]
    assert decide(model, Page("z", 9)).status is Status.UNKNOWN
    assert decide(model, Page("z", 9, heading=[""], body=0)).type is None


def test_a_large_model_depends_on_neither_order_names_nor_what_it_was_asked_before(many):
    taught, page = many
    model, chance = METHOD.fit(taught), random.Random(0)
    expected = {type: decide(model, page(type, 9)).confidence for type in range(0, 66, 3)}
    renamed = [each._replace(type=each.type[::-1], id="") for each in chance.sample(taught, len(taught))]
    other = pickle.loads(pickle.dumps(METHOD.fit(renamed)))
    assert {type: decide(other, page(type, 9)).confidence for type in reversed(expected)} == expected


def test_a_large_type_among_few_is_shortlisted_by_layout():
    layouts = {f"layout {number}": "ab"[number > 0] for number in range(9)}
    model = METHOD.fit([each for layout, name in layouts.items() for each in examples(name, 25, layout)])
    assert [decide(model, Page(layout, 90)).type for layout in layouts] == list(layouts.values())


def test_one_wrong_example_in_every_type_is_named_and_misfiles_nothing():
    wrong = [taught_as(name, layout, 7) for name, layout in zip("abcdef", "bcdefa", strict=True)]
    taught = [each for name in "abcdef" for each in examples(name, 4)] + wrong
    model = METHOD.fit(taught)
    assert [decide(model, Page(name, 9)).type for name in "abcdefz"] == [*"abcdef", None]
    assert advice(taught) == {("mislabelled", each.type, each.id[0], each.id) for each in wrong}


def test_a_wrong_example_of_an_untaught_type_is_named_and_opens_no_door():
    taught = [*(each for name in "abc" for each in examples(name, 4)), taught_as("a", "z", 0)]
    assert decide(METHOD.fit(taught), Page("z", 9)).type is None
    assert advice(taught) == {("mislabelled", "a", None, "z-0")}
    more = [taught_as("a", "z", seed) for seed in (1, 2)]
    assert decide(METHOD.fit(taught + more), Page("z", 9)).type == "a"


def test_a_correction_that_looks_like_a_mistake_still_counts():
    def variant(seed):
        return Page("a", seed, heading=phrases("a", 6) + phrases("variant", 20))

    taught = [each for name in "abc" for each in examples(name)]
    assert decide(METHOD.fit(taught), variant(9)).type == "a"
    corrected = METHOD.fit([*taught, TrainingExample("b", "odd.pdf", METHOD.extract([variant(8).features]))])
    result = decide(corrected, variant(9))
    assert result.status is Status.REVIEW
    assert result.reason == "It resembles a, but most of all odd.pdf, which was taught as b."
    assert decide(corrected, Page("a", 9)).type == "a"


def test_sound_examples_draw_no_advice_and_split_or_scattered_types_do():
    sound = [each for name in "abc" for each in examples(name)]
    assert advice(sound) == set()
    assert advice(sound + [taught_as("d", "a", seed) for seed in range(5, 9)]) == {("same", "a", "d", None)}
    assert advice(sound + [taught_as("d", layout, 9) for layout in "vwxyz"]) == {("more", "d", None, None)}


def test_a_large_model_gets_the_same_advice(many):
    taught, page = many
    assert advice(taught) == set()
    wrong = TrainingExample("type 50", "", METHOD.extract([page(7, 8).features]), "wrong")
    twin = [TrainingExample("twin", "", METHOD.extract([page(40, seed).features])) for seed in range(5, 10)]
    assert advice([*taught, wrong, *twin]) == {
        ("mislabelled", "type 50", "type 7", "wrong"),
        ("same", "twin", "type 40", None),
    }


@pytest.mark.parametrize(("count", "shared"), [(1, 8), (2, 8), (4, 8), (5, 1)])
def test_an_untaught_form_on_a_taught_letterhead_is_asked_about(count, shared):
    def form(name, seed):
        return Page(
            name, seed, looks_like="form", heading=phrases("letterhead", shared) + phrases(name, 70), body=2
        )

    taught = [
        TrainingExample("one", "", METHOD.extract([form("one", seed).features])) for seed in range(count)
    ]
    model = METHOD.fit(taught + [each for name in "abcdef" for each in examples(name)])
    assert [decide(model, form(name, 9)).type for name in ("one", "two")] == ["one", None]


def test_a_wrong_example_opens_no_door_where_types_share_their_letterheads(many):
    taught, page = many
    wrong = [
        TrainingExample(f"type {type}", "", METHOD.extract([page(4 * type, 0).features]))
        for type in range(20, 40)
    ]
    model = METHOD.fit([each for each in taught if not each.id.endswith("-0")] + wrong)
    assert {decide(model, page(4 * type, 9)).type for type in range(20, 40)} == {None}


def test_two_wrong_examples_are_named_and_do_not_make_two_types_one():
    taught = [*examples("a"), *examples("b"), taught_as("a", "b", 7), taught_as("a", "b", 8)]
    assert advice(taught) == {("mislabelled", "a", "b", f"b-{seed}") for seed in (7, 8)}


def test_wrong_examples_are_named_among_few_large_types():
    taught = [*examples("a", 90), *examples("b", 90), taught_as("a", "b", 99), taught_as("b", "z", 0)]
    assert advice(taught) == {("mislabelled", "a", "b", "b-99"), ("mislabelled", "b", None, "z-0")}
