"""Grouping and naming on made-up pages, which need no OCR."""

import random
import string

import numpy as np
import pytest
from made_up_pages import made_up_page

from docsort.features.pages import dump
from docsort.methods.grouping import propose
from docsort.names import folder_name, type_name


def phrases(seed, count):
    chance = random.Random(seed)
    return [
        " ".join("".join(chance.choices(string.ascii_lowercase, k=6)) for _ in "abc") for _ in range(count)
    ]


def page(lines, seed=0, look=0, titles=()):
    values = np.random.default_rng(look).normal(0, 0.15, 40) + np.random.default_rng(seed).normal(0, 0.01, 40)
    features = made_up_page(lines, values, titles=titles)
    return dump([(features, 1000)])


def pile(kind, count, heading=None, shared=(), own=6):
    """A heading that the kind fixes, text that other kinds may share, and entries that always differ."""
    heading = heading or phrases(kind, 6)
    return [page([*heading, *shared, *phrases(f"{kind} {seed}", own)], seed) for seed in range(count)]


def places(proposals):
    return sorted(sorted(place for copies in each.documents for place in copies) for each in proposals)


def names(*piles, taken=()):
    return [each.name for each in propose([features for own in piles for features in own], taken)]


def test_nothing_gives_no_group():
    assert propose([]) == []


@pytest.mark.parametrize("count", [1, 2, 5, 300])
def test_one_type_is_one_group_however_many_there_are(count):
    assert places(propose(pile("a", count))) == [list(range(count))]


def test_documents_that_all_differ_stay_alone():
    assert len(propose([pile(kind, 1, shared=phrases("till", 3))[0] for kind in range(20)])) == 20


def test_two_types_that_share_most_of_their_text_stay_apart():
    small_print = phrases("small print", 24)
    found = propose(pile("a", 4, shared=small_print) + pile("b", 3, shared=small_print))
    assert places(found) == [[0, 1, 2, 3], [4, 5, 6]]


def test_the_least_typical_member_comes_last():
    odd = page([*phrases("a", 6), *phrases("odd", 14)])
    [group] = propose([odd, *pile("a", 5)])
    assert group.documents[-1] == (0,)
    assert group.likeness[-1] < group.likeness[-2]


def test_pages_without_text_are_grouped_by_their_look():
    found = propose([page([], seed, look=seed // 3) for seed in range(6)])
    assert places(found) == [[0, 1, 2], [3, 4, 5]]
    assert [each.name for each in found] == ["untitled", "untitled-2"]


@pytest.mark.parametrize("seed", range(10))
def test_each_document_is_in_one_group_whatever_the_order_and_the_copies(seed):
    chance = random.Random(seed)
    distinct = [
        features
        for kind in range(chance.randint(1, 8))
        for features in pile(kind, chance.randint(1, 8), None, phrases("till", 8), chance.randint(1, 30))
    ]
    mixed = distinct + chance.choices(distinct, k=30)
    chance.shuffle(mixed)
    found = propose(mixed)
    assert sorted(place for group in places(found) for place in group) == list(range(len(mixed)))

    def contents(features, proposals):
        return [
            (each.name, [features[own[0]] for own in each.documents], each.likeness) for each in proposals
        ]

    assert contents(mixed, found) == contents(distinct, propose(distinct))


def test_a_name_is_what_the_other_groups_lack():
    shops = "Miller's Bakery Ltd", "Harbour Books", "Green Grocer"
    piles = [pile(shop, 3, ["0042", "Total", "Tax invoice", shop, *phrases(shop, 4)]) for shop in shops]
    assert sorted(names(*piles)) == ["green-grocer", "harbour-books", "millers-bakery"]


def test_a_title_is_preferred_to_the_line_above_it():
    assert names([page(["Ministry of Transport", "Change of Address"], titles=[1])]) == ["change-of-address"]


def test_names_avoid_each_other_and_those_taken_in_any_case():
    piles = [pile(kind, 3, ["Straßenbahn Leipzig", "1", "2", "3"], phrases(kind, 30)) for kind in "ab"]
    found = names(*piles, taken=["STRASSENBAHN-LEIPZIG"])
    assert found == ["straßenbahn-leipzig-2", "straßenbahn-leipzig-3"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("北京市出租汽车专用发票", "北京市出租汽车专用发票"),
        ("領収書2024年", "領収書"),
        ("भारतीय रेल", "भारतीय-रेल"),
        ("_../Café\x1b Müller: <b>", "café-müller"),
        ("CON", "untitled"),
        ("12.50 \udc80", "untitled"),
        ("x" * 300, "untitled"),
    ],
)
def test_any_text_gives_a_name_that_is_safe_as_a_type_and_a_folder(line, name):
    assert names([page([line])]) == [name]
    assert type_name(name) == folder_name(name) == name
