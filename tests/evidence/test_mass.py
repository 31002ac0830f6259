import math
from functools import reduce
from itertools import combinations
from operator import and_

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyds import MassFunction

from docsort.evidence import Mass, Thresholds, TotalConflictError

FRAME = "abcd"
SUBSETS = [frozenset(members) for size in range(5) for members in combinations(FRAME, size)]
masses = st.dictionaries(st.sampled_from(SUBSETS[1:]), st.integers(1, 100), min_size=1, max_size=5).map(
    lambda parts: {members: part / sum(parts.values()) for members, part in parts.items()}
)


@settings(derandomize=True, deadline=None)
@given(st.lists(masses, min_size=1, max_size=4))
def test_all_measures_agree_with_pyds(sources):
    ours = [Mass(FRAME, source) for source in sources]
    first, *others = map(MassFunction, sources)
    oracle = first.combine_conjunctive(others, normalization=False)
    assert Mass.conflict(*ours) == pytest.approx(oracle[()])
    if not any(oracle.focal()):
        with pytest.raises(TotalConflictError):
            Mass.combine(*ours)
        return
    oracle.normalize()
    for mass in (Mass.combine(*ours), reduce(and_, reversed(ours))):
        assert {frozenset(focal.types): focal.mass for focal in mass.focal} == pytest.approx(dict(oracle))
        for members in SUBSETS:
            assert mass.belief(members) == pytest.approx(oracle.bel(members))
            assert mass.plausibility(members) == pytest.approx(oracle.pl(members))
            assert mass.doubt(members) == pytest.approx(oracle.bel(set(FRAME) - members))
            assert mass.ignorance(members) == pytest.approx(oracle.pl(members) - oracle.bel(members))


def test_the_four_rules_can_all_differ():
    mass = Mass("abcde", {"a": 0.26, "b": 0.24, ("b", "c"): 0.18, ("c", "d"): 0.16, ("c", "e"): 0.16})
    rules = ("belief", "compromise", "plausibility", "absolute")
    assert [mass.decide(rule).type for rule in rules] == ["a", "b", "c", None]
    assert mass.decide("belief", Thresholds(min_margin=0.05)).type is None


def test_intervals_that_touch_are_not_separate():
    assert Mass("abc", {"a": 0.5, ("b", "c"): 0.5}).decide("absolute").type is None
    assert Mass("abc", {"a": 0.51, ("b", "c"): 0.49}).decide("absolute").type == "a"


def test_a_mass_too_small_for_a_float_can_come_back():
    for_a, for_b = Mass("ab", {"a": 1, "b": 1e-10}), Mass("ab", {"a": 1e-10, "b": 1})
    sources = [for_a] * 40 + [for_b] * 40
    assert reduce(and_, sources).belief("b") == pytest.approx(0.5)
    assert 0.999 < Mass.conflict(*sources) < 1


def test_a_set_written_twice_is_one_set():
    assert Mass("ab", {("a", "b"): 0.5, ("b", "a"): 0.25, "a": 0.25}).mass(["a", "b"]) == pytest.approx(0.75)


def test_its_repr_builds_it_again():
    mass = Mass("ab", {"a": 0.5, ("a", "b"): 0.5})
    assert eval(repr(mass)).focal == mass.focal


@pytest.mark.parametrize(
    ("masses", "message"),
    [
        ({"a": 0.5}, "total 0.5"),
        ({"a": 1.5, "b": -0.5}, "'b' is -0.5"),
        ({"a": math.nan}, "'a' is nan"),
        ({"a": math.inf}, "total inf"),
        ({(): 0.5, "a": 0.5}, "empty set"),
        ({"z": 1}, "'z' is not in the frame"),
    ],
)
def test_what_is_no_mass_function_is_refused(masses, message):
    with pytest.raises(ValueError, match=message):
        Mass("ab", masses)


def test_sources_must_share_a_frame():
    with pytest.raises(ValueError, match="different frames"):
        Mass("ab", {"a": 1}) & Mass("ac", {"a": 1})
