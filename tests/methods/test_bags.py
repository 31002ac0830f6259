"""The recipe of Augereau et al. on made-up pages, which need no OCR."""

import itertools
import pickle
import random
import string
import subprocess
import sys
import zlib
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from made_up_pages import made_up_page

from docsort import Status
from docsort.methods import TrainingExample, method_named
from docsort.methods.bags import METHODS
from docsort.methods.bags.fusion import BagClassifier, Borda, Stacked
from docsort.methods.bags.histograms import Words, words_in
from docsort.methods.bags.svm import LINEAR, Platt, held_out, tuned

pytestmark = pytest.mark.filterwarnings("error")


def words(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(count)]


def page(says, shows, seed=0, lines=None):
    """Its text is fixed by `says` and its keypoints by `shows`, but for a little noise. None has neither."""
    if lines is None:
        lines = words(says, 20) + words(f"{says} {shows} {seed}", 2) if says else []
    shapes = np.random.default_rng(zlib.crc32(f"{shows}".encode())).integers(0, 200, (40, 128))
    points = np.repeat(shapes, 10, axis=0) + np.random.default_rng(seed).integers(0, 2, (400, 1))
    points = points[: 400 if shows else 0].astype(np.uint8)
    look = np.zeros(8, np.float32)
    return made_up_page(lines, look, 5.0, descriptors={"keypoints": lambda: points})


def fit(name, count=5, **types):
    method = method_named(name)
    return method.fit(
        [
            TrainingExample(kind, f"{kind}-{seed}", method.extract([page(*content, seed)]))
            for kind, content in types.items()
            for seed in range(count)
        ]
    )


def decide(model, says, shows):
    return model.decide([page(says, shows, seed=99)]).result


def test_words_have_4_to_15_letters_of_any_script():
    lines = ["Tax TOTAL:12,50 Straße", f"{'a' * 15} {'b' * 16}", "ИТОГ किताब cafe\u0301"]
    assert words_in(lines) == ["total", "strasse", "a" * 15, "итог", "किताब", "café"]


def test_the_vocabulary_is_the_thousand_most_frequent_and_counts_matter():
    common, rare = words("common", 1000), words("rare", 50)
    bag = Words([page(None, None, lines=rare + common), page(None, None, lines=common)])
    assert sorted(bag.vocabulary) == sorted(common)
    first, second = bag.vocabulary[:2]
    histogram = bag.histogram(page(None, None, lines=[first, first, second, rare[0]]))
    assert histogram[:3] ** 2 == pytest.approx([0.5, 0.25, 0])


def test_a_method_pays_only_for_its_own_bag_and_the_first_page():
    def refuse(indices=(0,)):
        assert not indices
        return []

    whole = page("a", "a")
    parts = {
        "bow": replace(whole, descriptors={"keypoints": refuse}),
        "bovw": replace(whole, readings=refuse),
    }
    for name, part in parts.items():
        model = fit(name, a="aa", b="bb")
        for use in (method_named(name).extract, model.decide, model.explain):
            use(itertools.chain([part], iter(refuse, None)))
    versions = {name: method.version for name, method in METHODS.items()}
    assert versions["borda"] == versions["stacked"]
    assert len(set(versions.values())) == 3


@pytest.mark.parametrize(("name", "right"), [("bow", 2), ("bovw", 2), ("borda", 4), ("stacked", 4)])
def test_fusion_tells_apart_what_neither_bag_can(name, right):
    types = {says + shows: (says, shows) for says in "ab" for shows in "xy"}
    model = fit(name, **types)
    assert sum(decide(model, *content).best == kind for kind, content in types.items()) == right


def test_borda_follows_ranks_and_breaks_ties_by_chances():
    borda = Borda([], None)
    [ranked] = borda([np.array([[0.97, 0.02, 0.01]]), np.array([[0.3, 0.36, 0.34]])])
    assert (-ranked).argsort().tolist() == [1, 0, 2]
    assert ranked.sum() == pytest.approx(1)
    assert borda([np.array([[0.6, 0.4]]), np.array([[0.1, 0.9]])]).argmax() == 1


def test_held_out_scores_do_not_remember_the_example():
    labels = np.repeat([0, 1], 5)
    assert held_out(LINEAR, np.eye(10, dtype=np.float32), labels) == pytest.approx(0, abs=1e-3)


def test_cross_validation_narrows_the_kernel_where_types_interleave():
    examples = np.arange(40, dtype=np.float32)[:, None] / 10
    labels = np.arange(40) // 5 % 2
    order = labels.argsort(kind="stable")
    assert tuned(examples[order], labels[order]).gamma == 2


def test_platt_is_as_sure_as_the_scores_deserve_and_never_reverses_them():
    labels, probe = np.repeat([0, 1], 5), np.array([[1.0, -1.0]])
    right = 2 * np.eye(2)[labels] - 1
    assert Platt.fit(right, labels)(probe)[0, 0] == pytest.approx(11 / 12, abs=1e-3)
    assert 0.5 < Platt.fit(-right, labels)(probe)[0, 0] < 0.6


@pytest.mark.parametrize("name", METHODS)
def test_its_own_are_accepted_and_strangers_are_new(name):
    model = fit(name, a="aa", b="bb", c="cc")
    assert decide(model, "b", "b").type == "b"
    assert decide(model, "z", "z").type is None
    empty = model.decide([page(None, None)])
    assert empty.result.status is Status.UNKNOWN
    assert empty.chances[None] > 0.9


def test_a_page_between_two_types_or_half_like_one_is_left_for_review():
    torn = decide(fit("stacked", a="aa", b="bb"), "a", "b")
    assert torn.type is None
    twins = decide(fit("bow", a="aa", b="ab"), "a", "a")
    assert (twins.status, twins.reason[:11]) == (Status.REVIEW, "It could be")
    part = page(None, None, lines=words("a", 14) + words("other", 8))
    assert fit("bow", a="aa").decide([part]).result.status is Status.REVIEW


@pytest.mark.parametrize(
    ("name", "status"), [("bow", "accepted"), ("bovw", "review"), ("stacked", "accepted")]
)
def test_a_lone_type_is_accepted_only_on_its_words(name, status):
    assert decide(fit(name, a="aa"), "a", "a").status == status


def test_one_example_neither_accepts_nor_disowns_a_page_half_like_it():
    half = page(None, None, lines=words("a", 10) + words("other", 12))
    assert fit("bow", 1, a="aa", b="bb").decide([half]).result.status is Status.REVIEW


def test_a_type_without_words_is_known_by_its_look():
    assert decide(fit("stacked", a="aa", b="bb", picture=(None, "p")), None, "p").type == "picture"


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("count", [1, 3])
def test_examples_with_nothing_to_count_accept_nothing(name, count):
    model = fit(name, count, a=(None, None), b=(None, None))
    assert decide(model, None, None).status is decide(model, "a", "a").status is Status.UNKNOWN


def test_a_type_whose_text_is_misread_is_known_by_its_look():
    method = method_named("stacked")
    misread = [
        (kind, page(None, kind, seed, words(f"{kind} {seed}", 30))) for kind in "abc" for seed in range(6)
    ]
    model = method.fit([TrainingExample(kind, "", method.extract([each])) for kind, each in misread[1:]])
    assert model.decide([misread[0][1]]).result.type == "a"
    assert model.decide([page(None, "z", 0, words("z", 30))]).result.type is None


def test_stacking_learns_what_a_mean_cannot():
    """One part is always sure of the wrong type, and the other leans to the right one."""
    labels = np.repeat([0, 1, 2], 5)
    votes = [0.05 + 0.85 * np.eye(3)[(labels + 1) % 3], 0.3 + 0.1 * np.eye(3)[labels]]
    parts = [SimpleNamespace(examples=each, held_out=each, chances=lambda same: same) for each in votes]
    assert Stacked(parts, labels)(votes).argmax(axis=1).tolist() == labels.tolist()


def test_visual_words_get_a_kernel_that_parts_interleaved_types():
    points = np.array(
        [[x + shift] for start in (0, 1) for x in (start, start + 2) for shift in np.arange(5) / 50]
    )
    bag, labels = SimpleNamespace(histogram=lambda point: point.astype(np.float32)), np.repeat([0, 1], 10)
    part = BagClassifier(bag, points, labels)
    assert part.chances(part.examples).argmax(axis=1).tolist() == labels.tolist()


def test_the_explanation_gives_each_source_and_the_telling_words():
    *kept, lost = words("a", 20)
    lines = [f"{kept[0].upper()}: 12", *kept[1:], "stray"]
    explained = fit("stacked", a="aa", b="bb").explain([page(None, "b", lines=lines)])
    weights = {(each.source, each.type): each.weight for each in explained.evidence}
    assert weights["words", "a"] > 0 > weights["words", "b"]
    assert weights["visual words", "b"] > 0 > weights["visual words", "a"]
    explained = fit("bow", a="aa", b="bb").explain([page(None, None, lines=lines)])
    assert (set(explained.found), explained.missing) == (set(kept), (lost,))
    assert [line.text for line in explained.lines] == lines
    assert (explained.lines[0].telling, explained.lines[-1].telling) == ((f"{kept[0].upper()}:",), ())
    assert [each.type for each in explained.nearest] == ["a"] * 3


def test_a_worker_decides_without_loading_the_trainers():
    script = """
import pickle, sys
from docsort.features.pages import load
model, features = pickle.load(sys.stdin.buffer)
print(model.decide(load(features)).result.best, *{"sklearn", "scipy"} & set(sys.modules))
"""
    sent = pickle.dumps((fit("stacked", a="aa", b="bb"), METHODS["stacked"].extract([page("b", "b")])))
    assert subprocess.check_output([sys.executable, "-c", script], input=sent).split() == [b"b"]
