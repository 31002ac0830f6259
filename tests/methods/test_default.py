"""The default method on made-up pages, which need no OCR."""

import pickle
import random
import string
import zlib

import numpy as np
import pytest

from docsort import Status
from docsort.features.pages import PageFeatures
from docsort.methods import Lesson, method_named

METHOD = method_named("default")


def phrases(seed, count):
    chance = random.Random(seed)
    return [
        " ".join("".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(3)) for _ in range(count)
    ]


class Page:
    """A heading fixed by its layout, and a body that differs every time. It records how far it was read."""

    def __init__(self, layout, seed, number=1, looks_like=None, heading=None):
        self.lines = (heading or phrases(layout, 6)) + phrases(f"{layout} {seed} {number}", 20)
        self.asked = 0
        look = np.random.default_rng(zlib.crc32((looks_like or layout).encode())).normal(0, 0.15, 40)
        look += np.random.default_rng(seed).normal(0, 0.04, 40)
        self.features = PageFeatures(number, look.astype(np.float32), [10.0] * len(self.lines), self.read)

    def read(self, count):
        self.asked = max(self.asked, count)
        return self.lines[:count]


def lessons(name, count=5, layout=None, **options):
    pages = [Page(layout or name, seed, **options) for seed in range(count)]
    return [
        Lesson(name, f"{name}-{seed}", METHOD.extract([page.features])) for seed, page in enumerate(pages)
    ]


def decide(model, *pages):
    return model.decide(page.features for page in pages).result


@pytest.fixture(scope="module")
def model():
    return METHOD.fit([lesson for name in "abcdef" for lesson in lessons(name)])


def test_with_no_type_everything_is_new_and_nothing_is_read():
    page = Page("a", 9)
    result = decide(METHOD.fit([]), page)
    assert (result.status, result.best, page.asked) == (Status.UNKNOWN, None, 0)


def test_one_type_takes_its_own_and_refuses_others():
    model = METHOD.fit(lessons("a"))
    assert decide(model, Page("a", 9)).type == "a"
    assert decide(model, Page("z", 9, looks_like="a")).status is Status.UNKNOWN


def test_one_example_of_each_type_is_enough_for_clear_cases():
    model = METHOD.fit([lesson for name in "abc" for lesson in lessons(name, 1)])
    assert decide(model, Page("b", 9)).type == "b"
    assert decide(model, Page("z", 9)).type is None


def test_a_lone_example_in_all_still_gives_an_answer():
    model = METHOD.fit(lessons("a", 1))
    assert decide(model, Page("a", 0)).type == "a"
    assert decide(model, Page("z", 9)).type is None


def test_a_large_type_draws_in_neither_a_small_one_nor_strangers():
    model = METHOD.fit(lessons("a", 150) + lessons("b", 2, looks_like="a"))
    assert [decide(model, Page(name, 900, looks_like="a")).type for name in "abz"] == ["a", "b", None]


def test_a_type_may_hold_many_layouts():
    layouts = {f"layout {number}": "ab"[number % 2] for number in range(10)}
    model = METHOD.fit([lesson for layout, name in layouts.items() for lesson in lessons(name, 3, layout)])
    assert [decide(model, Page(layout, 9)).type for layout in layouts] == list(layouts.values())
    assert decide(model, Page("z", 9)).type is None


def test_reading_stops_early_for_the_clear_and_for_the_strange(model):
    known, strange = Page("c", 9), Page("z", 9)
    assert (decide(model, known).type, decide(model, strange).status) == ("c", Status.UNKNOWN)
    assert known.asked <= 4
    assert strange.asked <= 8


def test_types_with_one_letterhead_are_read_until_they_differ():
    headings = {name: phrases("letterhead", 6) + phrases(name, 2) for name in "ab"}
    taught = [lesson for name in "ab" for lesson in lessons(name, looks_like="a", heading=headings[name])]
    model = METHOD.fit(taught)
    for name in "ab":
        for seed in range(10, 20):
            assert decide(model, Page(name, seed, looks_like="a", heading=headings[name])).type == name


def test_types_that_cannot_be_told_apart_go_to_review():
    same = lessons("a", 10)
    model = METHOD.fit(same[:5] + [lesson._replace(type="b") for lesson in same[5:]] + lessons("c"))
    assert {decide(model, Page("a", seed)).status for seed in range(20, 40)} == {Status.REVIEW}


def test_a_second_page_settles_what_the_first_cannot():
    def document(name, seed):
        return Page("cover", seed), Page(name, seed, number=2)

    taught = [
        Lesson(name, "", METHOD.extract(page.features for page in document(name, seed + 5 * number)))
        for number, name in enumerate("ab")
        for seed in range(5)
    ]
    model = METHOD.fit(taught + lessons("c"))
    assert [decide(model, *document(name, 30)).type for name in "abz"] == ["a", "b", None]


def test_a_cover_sheet_is_looked_behind_and_a_clear_first_page_is_not(model):
    assert decide(model, Page("z", 9), Page("d", 9, number=2)).type == "d"
    behind_a_letter = decide(model, Page("z", 9, heading=phrases("z", 40)), Page("d", 9, number=2))
    assert (behind_a_letter.status, behind_a_letter.best) == (Status.REVIEW, "d")
    second = Page("d", 9, number=2)
    assert (decide(model, Page("a", 9), second).type, second.asked) == ("a", 0)


def test_order_names_and_pickling_change_nothing(model):
    taught = [lesson._replace(name="x") for name in "abcdef" for lesson in lessons(name)]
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
    assert {each.source for each in found.evidence} == {"look", "text"}
