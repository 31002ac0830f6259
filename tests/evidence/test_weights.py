import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.evidence import Weights

sources = st.integers(2, 5).flatmap(
    lambda size: st.lists(st.lists(st.floats(-8, 8), min_size=size, max_size=size), min_size=2, max_size=2)
)


def by_definition(signed):
    """Dempster's rule over explicit sets."""
    frame = frozenset(range(len(signed[0])))
    masses = {frame: 1.0}
    for source in signed:
        for index, weight in enumerate(source):
            focus, support = {index} if weight > 0 else frame - {index}, -math.expm1(-abs(weight))
            joined = defaultdict(float)
            for members, mass in masses.items():
                joined[members & focus] += mass * support
                joined[members] += mass * math.exp(-abs(weight))
            masses = joined
    total = sum(mass for members, mass in masses.items() if members)
    belief = [masses.get(frozenset({index}), 0) / total for index in frame]
    return belief, [
        sum(mass for members, mass in masses.items() if index in members) / total for index in frame
    ]


@settings(derandomize=True, deadline=None)
@given(sources)
def test_the_closed_form_is_dempsters_rule(signed):
    beliefs = (Weights.signed(signed[0]) & Weights.signed(signed[1])).beliefs()
    belief, plausibility = by_definition(signed)
    assert beliefs.belief == pytest.approx(belief, abs=1e-9)
    assert beliefs.plausibility == pytest.approx(plausibility, abs=1e-9)


def test_no_evidence_is_ignorance():
    beliefs = Weights.signed([0, 0, 0]).beliefs()
    assert (beliefs.belief.tolist(), beliefs.plausibility.tolist()) == ([0, 0, 0], [1, 1, 1])


def test_ruling_out_all_others_is_support():
    assert Weights.signed([-40, -40, 0]).beliefs().belief[2] == pytest.approx(1)


def test_strong_evidence_against_everything_keeps_its_ratios():
    assert Weights.signed([-60, -60 - np.log(3)]).beliefs().probability == pytest.approx([0.75, 0.25])
