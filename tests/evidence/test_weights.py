import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.evidence import Mass, Weights

sources = st.integers(2, 5).flatmap(
    lambda size: st.lists(st.lists(st.floats(-8, 8), min_size=size, max_size=size), min_size=2, max_size=2)
)


def by_definition(signed):
    """Dempster's rule over explicit sets."""
    frame = tuple("abcde"[: len(signed[0])])
    simple = []
    for source in signed:
        for name, weight in zip(frame, source, strict=True):
            focus = name if weight > 0 else frozenset(frame) - {name}
            simple.append(Mass(frame, {focus: -math.expm1(-abs(weight)), frame: math.exp(-abs(weight))}))
    return Mass.combine(*simple).beliefs()


@settings(derandomize=True, deadline=None)
@given(sources)
def test_the_closed_form_is_dempsters_rule(signed):
    beliefs = (Weights.signed(signed[0]) & Weights.signed(signed[1])).beliefs()
    expected = by_definition(signed)
    assert beliefs.belief == pytest.approx(expected.belief, abs=1e-9)
    assert beliefs.plausibility == pytest.approx(expected.plausibility, abs=1e-9)


def test_no_evidence_is_ignorance():
    beliefs = Weights.signed([0, 0, 0]).beliefs()
    assert (beliefs.belief.tolist(), beliefs.plausibility.tolist()) == ([0, 0, 0], [1, 1, 1])


def test_ruling_out_all_others_is_support():
    assert Weights.signed([-40, -40, 0]).beliefs().belief[2] == pytest.approx(1)


def test_strong_evidence_against_everything_keeps_its_ratios():
    assert Weights.signed([-60, -60 - np.log(3)]).beliefs().probability == pytest.approx([0.75, 0.25])
