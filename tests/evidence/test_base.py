import math
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyds import MassFunction

from docsort.evidence import Base, Decision, Fusion, Thresholds

SLIDES = Base({"t1": ["flower", "font"], "t2": ["barcode"], "t3": ["font", "barcode"]})
D1 = {"flower": 0.1, "font": 0.8, "barcode": 0.7}
NAMES = "abcde"
tables = st.lists(st.tuples(*[st.sampled_from(["has", "lacks", "may"])] * 5), min_size=1, max_size=6)
readings = st.fixed_dictionaries(dict.fromkeys(NAMES, st.sampled_from([0, 1, 0.5]) | st.floats(0.01, 0.99)))


def marked(table, mark):
    return {
        f"t{index}": [name for name, cell in zip(NAMES, row, strict=True) if cell == mark]
        for index, row in enumerate(table)
    }


@settings(derandomize=True, deadline=None, max_examples=200)
@given(tables, readings, st.booleans())
def test_both_modellings_agree_with_pyds(table, values, strict):
    has, may = marked(table, "has"), marked(table, "may")
    base, oracle = Base(has, may), MassFunction({tuple(has): 1})
    for name in base.characteristics:
        source = MassFunction()
        source[[one for one in has if name in has[one] + may[one]]] += values[name]
        source[[one for one in has if not strict or name not in has[one]]] += 1 - values[name]
        oracle = oracle.combine_conjunctive(source, normalization=False)
    ruling = base.decide(values, "evidence-strict" if strict else "evidence")
    assert ruling.conflict == pytest.approx(oracle[()])
    assert (ruling.conflict == 1) == (not any(oracle.focal())) == (not ruling.candidates)
    oracle = MassFunction({members: oracle[members] for members in oracle.focal()}).normalize()
    assert {frozenset(focal.types): focal.mass for focal in ruling.masses} == pytest.approx(dict(oracle))
    for candidate in ruling.candidates:
        assert candidate.belief == pytest.approx(oracle.bel({candidate.type}))
        assert candidate.plausibility == pytest.approx(oracle.pl({candidate.type}))


@settings(derandomize=True, deadline=None)
@given(tables, readings, st.sampled_from(Fusion), st.sampled_from(Decision))
def test_neither_the_order_nor_the_names_of_types_decide(table, values, fusion, decision):
    has, may = marked(table, "has"), marked(table, "may")
    ruling = Base(has, may).decide(values, fusion, decision)
    assert Base(dict(reversed(has.items())), may).decide(values, fusion, decision) == ruling
    renamed = Base(marked(table[::-1], "has"), marked(table[::-1], "may")).decide(values, fusion, decision)
    mirror = dict(zip(has, reversed(has), strict=True))
    assert (mirror.get(renamed.type), {mirror[one] for one in renamed.tied}) == (ruling.type, {*ruling.tied})


def test_total_conflict_names_only_what_clashes():
    ruling = SLIDES.decide({"flower": 1, "font": 1, "barcode": 1})
    assert (ruling.type, ruling.tied, ruling.conflict, ruling.candidates) == (None, (), 1, ())
    assert ruling.reason.endswith("no type goes with barcode present and flower present.")
    strict = SLIDES.decide({"flower": 0.5, "font": 0, "barcode": 0}, "evidence-strict")
    assert strict.reason.endswith("no type goes with barcode absent and font absent.")


def test_a_characteristic_that_every_type_has_only_adds_conflict():
    base = Base({"x": ["a", "all"], "y": ["all"]})
    ruling = base.decide({"a": 0.8, "all": 0.25}, "evidence-strict")
    assert (ruling.candidates[0].belief, ruling.conflict) == pytest.approx((0.8, 0.75))
    assert base.decide({"a": 0.8, "all": 0}, "evidence-strict").reason.endswith("with all absent.")


@pytest.mark.parametrize("fusion", Fusion)
class TestEveryFusion:
    def test_a_characteristic_that_no_type_has_changes_nothing(self, fusion):
        assert SLIDES.decide(D1 | {"stamp": 1}, fusion) == SLIDES.decide(D1, fusion)

    def test_twins_tie(self, fusion):
        ruling = Base({"y": ["a"], "x": ["a"], "z": ["b"]}).decide({"a": 0.9, "b": 0.1}, fusion)
        assert (ruling.type, ruling.tied) == (None, ("x", "y"))

    def test_a_lone_type_has_no_rival(self, fusion):
        assert Base({"x": ["a"]}).decide({"a": 0.9}, fusion, thresholds=Thresholds(0.5, 0.5, 9)).type == "x"

    def test_no_characteristics_at_all_is_a_tie(self, fusion):
        assert Base({"x": [], "y": []}).decide({}, fusion).tied == ("x", "y")

    @pytest.mark.parametrize("stamp", [0, 1])
    def test_what_a_type_may_have_is_never_held_against_it(self, fusion, stamp):
        base = Base({"x": ["a"], "y": ["b", "stamp"]}, may={"x": ["stamp"]})
        assert base.decide({"a": 0.9, "b": 0.1, "stamp": stamp}, fusion).type == "x"


def test_a_type_with_no_characteristics_wins_only_where_absence_counts():
    base = Base({"plain": [], "x": ["a"]})
    chosen = {fusion: base.decide({"a": 0}, fusion).type for fusion in Fusion}
    assert chosen == dict.fromkeys(Fusion, "plain") | {Fusion.EVIDENCE: None}


def test_one_half_is_true():
    assert SLIDES.decide({"flower": 0.49, "font": 0.5, "barcode": 0.5}, "boolean").type == "t3"


def test_rounding_does_not_break_a_tie():
    assert Base({"x": ["a", "b"], "y": []}).decide({"a": 0.7, "b": 0.3}, "fuzzy-min").tied == ("x", "y")


@pytest.mark.parametrize("fusion", ["boolean", "fuzzy-min", "fuzzy-mean"])
def test_a_score_of_0_is_never_chosen(fusion):
    ruling = Base({"x": ["a"]}).decide({"a": 0}, fusion)
    assert (ruling.type, ruling.tied, ruling.candidates[0].score) == (None, (), 0)


@pytest.mark.parametrize(
    ("name", "reached", "words"),
    [
        ("min_score", 0.7, "is below"),
        ("min_margin", 0.5, "above the 0.2"),
        ("min_ratio", 3.5, "times the 0.2"),
    ],
)
def test_each_threshold_refuses_only_past_its_value(name, reached, words):
    assert SLIDES.decide(D1, "fuzzy-min", thresholds=Thresholds(**{name: reached})).type == "t3"
    ruling = SLIDES.decide(D1, "fuzzy-min", thresholds=Thresholds(**{name: reached + 0.01}))
    assert (ruling.type, ruling.tied) == (None, ())
    assert words in ruling.reason


def test_a_tie_is_reported_only_when_nothing_else_is_wrong():
    base, values = Base({"x": ["a"], "y": ["a"], "z": []}), {"a": 0.8}
    assert base.decide(values, "fuzzy-min", thresholds=Thresholds(min_margin=0.5)).tied == ("x", "y")
    assert base.decide(values, "fuzzy-min", thresholds=Thresholds(min_margin=0.7)).tied == ()
    assert base.decide(values, "fuzzy-min", thresholds=Thresholds(min_score=0.9)).tied == ()


@pytest.mark.parametrize("value", [math.nan, math.inf, -0.1, 1.1, None, "0.5"])
def test_a_bad_value_is_named(value):
    with pytest.raises(ValueError, match="The value of font"):
        SLIDES.decide(D1 | {"font": value})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SLIDES.decide({"font": 1}), "No value for barcode and flower"),
        (lambda: SLIDES.decide(D1, "vote"), "not a valid Fusion"),
        (lambda: Thresholds(min_margin=math.nan), "min_margin is nan"),
        (lambda: Base({}), "at least one type"),
        (lambda: Base({"x": "logo"}), "one string"),
        (lambda: Base({"x": []}, {"y": ["a"]}), "y is in `may`"),
        (lambda: Base({"x": ["a"]}, {"x": ["a"]}), "both has and may have a"),
    ],
)
def test_wrong_use_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_base_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(SLIDES)).decide(D1) == SLIDES.decide(D1)


def test_the_choices_load_without_numpy():
    code = (
        "import sys; from docsort.evidence import Decision, Fusion, Ruling; sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
