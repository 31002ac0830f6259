import math
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest

from docsort.evidence import Base, Decision, sources


def random_base(rng, types, size, density):
    table = rng.random((types, size)) < density
    has = {f"t{index}": [f"c{column}" for column in np.flatnonzero(row)] for index, row in enumerate(table)}
    return has, table


def named(values):
    return {f"c{index}": value for index, value in enumerate(values)}


def estimated(base, *arguments):
    with patch.object(sources, "MAX_SETS", 0):
        return base.decide(*arguments)


def figures(ruling):
    return np.array(sorted((int(one.type[1:]), one.belief, one.plausibility) for one in ruling.candidates))


@pytest.mark.parametrize("fusion", ["evidence", "evidence-strict"])
@pytest.mark.parametrize(("density", "highest"), list(product([0.15, 0.5], [0.1, 0.5, 1])))
def test_estimates_are_close_and_never_choose_otherwise(fusion, density, highest):
    rng = np.random.default_rng(0)
    for _ in range(3):
        has, extra = random_base(rng, 12, 12, density)[0], random_base(rng, 12, 12, 0.2)[0]
        base = Base(has, {name: set(extra[name]) - set(has[name]) for name in has})
        values = named(rng.uniform(0, highest, 12))
        for decision in Decision:
            exact, estimate = base.decide(values, fusion, decision), estimated(base, values, fusion, decision)
            assert (exact.approximate, estimate.approximate) == (False, True)
            assert estimate.type in (exact.type, None)
        assert figures(estimate) == pytest.approx(figures(exact), abs=0.04)
        assert estimate.conflict == pytest.approx(exact.conflict, abs=0.04)
        masses = {focal.types: focal.mass for focal in exact.masses}
        assert all(focal.mass == pytest.approx(masses[focal.types], abs=0.04) for focal in estimate.masses)


@pytest.mark.parametrize("decision", ["belief", "plausibility", "compromise"])
def test_noise_does_not_break_a_tie(decision):
    base = Base({"x": ["a", "c"], "y": ["b", "d"], "z": []})
    assert estimated(base, dict.fromkeys("abcd", 0.4), "evidence", decision).tied == ("x", "y")


def test_the_absolute_rule_claims_no_separation_within_the_noise():
    # The belief in x is v, and the plausibility of y is 1 - v.
    base = Base({"x": ["a"], "y": []})
    chosen = [estimated(base, {"a": v}, "evidence", "absolute").type for v in (0.49, 0.499, 0.5, 0.51, 0.6)]
    assert chosen == [None, None, None, None, "x"]


@pytest.mark.parametrize(("types", "density"), list(product([100, 1000], [0.05, 0.5, 0.9])))
def test_a_large_base_finds_the_true_type(types, density):
    rng = np.random.default_rng(1)
    has, table = random_base(rng, types, 200, density)
    values = named(np.where(table[7], rng.uniform(0.7, 1, 200), rng.uniform(0, 0.3, 200)))
    base = Base(has)
    for fusion, decision in product(["evidence", "evidence-strict"], Decision):
        ruling = base.decide(values, fusion, decision)
        assert (ruling.type, ruling.approximate) == ("t7", fusion == "evidence")


@pytest.mark.parametrize("power", [1, 1e-9])
def test_huge_conflict_is_not_total_and_keeps_the_order_of_plausibility(power):
    rng = np.random.default_rng(2)
    has, table = random_base(rng, 300, 400, 0.5)
    values = rng.uniform(0.01, 0.99, 400) ** power
    ruling = Base(has).decide(named(values), decision="plausibility")
    logs = {name: math.fsum(np.log1p(-values[~row])) for name, row in zip(has, table, strict=True)}
    assert [one.type for one in ruling.candidates] == sorted(logs, key=logs.get, reverse=True)
    assert ruling.type == max(logs, key=logs.get)
    assert 0.999 < ruling.conflict < 1


def test_the_strict_modelling_stays_exact():
    rng = np.random.default_rng(3)
    has, _ = random_base(rng, 60, 8, 0.5)
    base, values = Base(has), named(rng.random(8))
    exact, sampled = base.decide(values, "evidence-strict"), estimated(base, values, "evidence-strict")
    assert not sampled.approximate
    assert figures(sampled) == pytest.approx(figures(exact))
    assert sampled.conflict == pytest.approx(exact.conflict)
    assert [focal.types for focal in sampled.masses] == [focal.types for focal in exact.masses]


def test_an_estimate_is_the_same_whatever_the_order_of_the_base():
    rng = np.random.default_rng(4)
    has, values = random_base(rng, 100, 200, 0.1)[0], named(rng.random(200) / 10)
    ruling = Base(has).decide(values)
    assert ruling.approximate
    assert Base({name: own[::-1] for name, own in reversed(has.items())}).decide(values) == ruling
