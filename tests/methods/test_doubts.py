"""Properties of the fitted decision that hold whatever it was fitted on."""

import numpy as np
import pytest

from docsort.methods.default.doubts import Doubt, shipped_decision

DECISION = shipped_decision()
# For each doubt, some signals that must never lower it, and some that must never raise it.
DIRECTIONS = {
    Doubt.LIKENESS: (["heading_missing", "confusion"], ["score", "lead", "nearness", "look"]),
    Doubt.LAYOUT: (["lines_lost", "type_lines_lost"], ["name_found", "type_lines_found"]),
    Doubt.CHANGED_LINE: (["names_kind", "clear", "foreign", "other_kind"], ["misread", "moved"]),
    Doubt.ADDED_LINE: (["names_kind", "large"], ["prose"]),
    Doubt.UNREAD_LINE: (["surprise", "names_kind"], ["prose"]),
    Doubt.UNEXPECTED_LINE: (["large", "isolated"], ["short"]),
    Doubt.REST_OF_SHEET: (["starts_other", "share"], ["crossing", "text_known"]),
    Doubt.OTHER_PAGE: (["starts_other", "in_front"], ["continues", "text_known"]),
}


@pytest.mark.parametrize("doubt", Doubt)
def test_no_signal_counts_against_its_meaning(doubt):
    chance = np.random.default_rng(0)
    signals = {name: chance.random(200) for name in DECISION.doubts[doubt].names}
    before = DECISION.penalties(doubt, signals)
    assert before.min() >= 0
    for direction, names in zip((1, -1), DIRECTIONS[doubt], strict=True):
        for name in names:
            after = DECISION.penalties(doubt, signals | {name: signals[name] + chance.random(200)})
            assert (direction * (after - before)).min() >= -1e-9, name


def test_confidence_falls_from_one_to_zero_as_the_penalty_grows():
    situation = {"few_examples": 0.2, "confusion": 0, "far_from_few_examples": 0}
    chances = [DECISION.chance(penalty, situation) for penalty in [0, *np.geomspace(1e-6, 1e3, 60)]]
    assert chances == sorted(chances, reverse=True)
    assert chances[0] > 0.999
    assert chances[-1] < 0.001
