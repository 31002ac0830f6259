"""Every table of Géraud et al.'s slides, to the two decimals that they print."""

import pytest

from docsort.evidence import Base, Decision, Mass

TYPES = ("t1", "t2", "t3")
BASE = Base({"t1": ["flower", "font"], "t2": ["barcode"], "t3": ["font", "barcode"]})
D0 = {"flower": 0, "font": 0, "barcode": 0}
D1 = {"flower": 0.1, "font": 0.8, "barcode": 0.7}
D2 = {"flower": 0.2, "font": 0.7, "barcode": 0.5}
COLUMNS = [("t1",), ("t2",), ("t3",), ("t1", "t3"), ("t2", "t3"), TYPES]


def printed(row):
    return pytest.approx(row, abs=0.005)


def row(ruling, field="score"):
    by_type = {candidate.type: getattr(candidate, field) for candidate in ruling.candidates}
    return [by_type[name] for name in TYPES]


def test_boolean_logic_matches_no_type_to_case_0():
    ruling = BASE.decide(D0, "boolean")
    assert (ruling.type, ruling.tied, row(ruling)) == (None, (), [0, 0, 0])


@pytest.mark.parametrize(
    ("name", "column"),
    [("t1", (True, True, False)), ("t2", (False, False, True)), ("t3", (False, True, True))],
)
def test_boolean_logic_matches_each_type_to_its_own_column(name, column):
    assert BASE.decide(dict(zip(D0, column, strict=True)), "boolean").type == name


@pytest.mark.parametrize(
    ("values", "least", "mean", "mu"),
    [
        (D1, [0.10, 0.20, 0.70], [0.40, 0.60, 0.80], [0.22, 0.33, 0.44]),
        (D2, [0.20, 0.30, 0.50], [0.47, 0.53, 0.67], [0.28, 0.32, 0.40]),
    ],
)
def test_fuzzy_fusion(values, least, mean, mu):
    assert row(BASE.decide(values, "fuzzy-min")) == printed(least)
    scores = row(BASE.decide(values, "fuzzy-mean"))
    assert scores == printed(mu)
    assert [score * sum(mean) for score in scores] == printed(mean)


@pytest.mark.parametrize(
    ("values", "fusion", "masses", "conflict"),
    [
        (D1, "evidence", [0.03, 0, 0.54, 0.23, 0.14, 0.06], 0.07),
        (D1, "evidence-strict", [0.04, 0.19, 0.77, 0, 0, 0], 0.346),
        (D2, "evidence", [0.11, 0, 0.31, 0.31, 0.13, 0.13], 0.10),
        (D2, "evidence-strict", [0.15, 0.26, 0.60, 0, 0, 0], 0.53),
    ],
)
def test_masses_of_both_modellings(values, fusion, masses, conflict):
    ruling = BASE.decide(values, fusion)
    found = {focal.types: focal.mass for focal in ruling.masses}
    assert [found.get(column, 0) for column in COLUMNS] == printed(masses)
    assert ruling.conflict == pytest.approx(conflict)

    sources = []
    for name, focus in {"flower": {"t1"}, "font": {"t1", "t3"}, "barcode": {"t2", "t3"}}.items():
        rest = TYPES if fusion == "evidence" else frozenset(TYPES) - focus
        sources.append(Mass(TYPES, {frozenset(focus): values[name], rest: 1 - values[name]}))
    assert [Mass.combine(*sources).mass(column) for column in COLUMNS] == printed(masses)
    assert Mass.conflict(*sources) == pytest.approx(conflict)


@pytest.mark.parametrize(
    ("values", "belief", "plausibility", "compromise"),
    [
        (D1, [0.03, 0, 0.54], [0.32, 0.19, 0.97], [0.18, 0.10, 0.75]),
        (D2, [0.11, 0, 0.31], [0.56, 0.27, 0.89], [0.33, 0.13, 0.60]),
    ],
)
def test_the_comparison_by_compromise(values, belief, plausibility, compromise):
    ruling = BASE.decide(values)
    assert row(ruling, "belief") == printed(belief)
    assert row(ruling, "plausibility") == printed(plausibility)
    assert row(ruling) == printed(compromise)


def test_every_rule_picks_t3_but_the_absolute_one_in_case_2():
    assert [BASE.decide(D1, decision=decision).type for decision in Decision] == ["t3"] * 4
    assert [BASE.decide(D2, decision=decision).type for decision in Decision] == ["t3", "t3", None, "t3"]


def test_either_greg_or_tom_is_not_half_a_fool_each():
    fool = Mass(["Greg", "Jack", "Tom"], {("Greg", "Tom"): 1})
    assert (fool.belief("Greg"), fool.plausibility("Greg"), fool.ignorance("Greg")) == (0, 1, 1)
    assert (fool.belief(["Greg", "Tom"]), fool.doubt("Jack")) == (1, 1)
    assert fool.decide("plausibility").tied == ("Greg", "Tom")
