from dataclasses import replace
from math import comb
from random import Random
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.errors import UsageError
from docsort.model import Offer
from docsort.sorter.auditing.rates import clean_checks_needed, lower_bound, read_rate, upper_bound
from docsort.sorter.auditing.tightening import replay

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def offer(number, confidence, wrong, sitting):
    answer = None if wrong is None else "ab"[wrong]
    return Offer(number, str(number), "a", confidence, answer=answer, sitting=sitting)


def log(*checks):
    """Pairs of confidence and whether it was wrong, all answered in one sitting."""
    return [offer(number, *check, len(checks)) for number, check in enumerate(checks, 1)]


def audited(draw, seed, checks, tolerance=0.01, per_sitting=10, only_mistakes=False):
    """The period in force after a simulated sorter, given by `draw`, has had so many offers."""
    random, offers = Random(seed), []
    while len(offers) < checks:
        least, sitting = replay(offers, tolerance).least_confidence, len(offers) + per_sitting
        while len(offers) < sitting:
            confidence, wrong = draw(random)
            if confidence >= least:
                offers.append(
                    offer(len(offers) + 1, confidence, wrong or (None if only_mistakes else 0), sitting)
                )
    return replay(offers, tolerance)


def truth(draw, least):
    """The share of documents that is accepted, and the share of those that is wrong."""
    random = Random(0)
    kept = [wrong for confidence, wrong in (draw(random) for _ in range(10_000)) if confidence >= least]
    return len(kept) / 10_000, sum(kept) / len(kept)


def bad(random):
    confidence = round(1 - 0.3 * random.random() ** 3, 4)
    return confidence, random.random() < 1 - confidence


def good(random):
    return round(random.uniform(0.9, 1), 4), random.random() < 0.003


def blind(random):
    return round(random.uniform(0.5, 1), 4), random.random() < 0.2


def test_the_published_sample_sizes():
    assert [clean_checks_needed(0, 0, rate) for rate in (0.05, 0.01)] == [59, 299]
    assert [clean_checks_needed(0, checked, 0.01) for checked in (298, 299, 10**6)] == [1, 0, 0]


@seeded
@given(st.integers(1, 120), st.floats(0.001, 0.999))
def test_each_bound_covers_the_true_rate_95_times_in_100(checked, rate):
    chances = {k: comb(checked, k) * rate**k * (1 - rate) ** (checked - k) for k in range(checked + 1)}
    assert sum(p for k, p in chances.items() if upper_bound(k, checked) >= rate) >= 0.95 - 1e-9
    assert sum(p for k, p in chances.items() if lower_bound(k, checked) <= rate) >= 0.95 - 1e-9


@seeded
@given(st.integers(0, 50), st.integers(0, 500), st.floats(0.0001, 0.5))
def test_the_checks_needed_are_just_enough(wrong, right, rate):
    more = clean_checks_needed(wrong, wrong + right, rate)
    assert upper_bound(wrong, wrong + right + more) <= rate
    assert not more or upper_bound(wrong, wrong + right + more - 1) > rate


def test_rates_are_read_as_people_write_them():
    assert {read_rate(given) for given in ("0.5%", "0,5 %", " .5%", "0.005", "0,005", 0.005)} == {0.005}


@pytest.mark.parametrize(
    "given", ["1", "0.5", "0.1", "5", "0", "0%", "101%", "-1%", "nan", "", 1, float("nan")]
)
def test_doubtful_rates_are_refused(given):
    with pytest.raises(UsageError):
        read_rate(given)


def test_the_threshold_rises_just_past_the_mistakes_and_a_looser_dial_lifts_it():
    offers = log((0.8, True), (0.85, False), (0.9, True), (0.91, True), *[(0.99, False)] * 20)
    period = replay(offers, 0.01)
    assert (period.least_confidence, period.checks, period.exceeded) == (0.9101, [], False)
    assert (replay(offers, 0.05).tightening, len(replay(offers, 0.05).checks)) == (None, 24)


def test_ties_take_bounded_steps_and_then_stay_exceeded():
    offers, floors = [], []
    for number in range(1, 6):
        offers.append(offer(number, 1.0, True, number))
        floors.append(replay(offers, 0.01).least_confidence)
    assert (floors, replay(offers, 0.01).exceeded) == ([0.99, 0.999, 0.9999, 0.9999, 0.9999], True)


def test_only_offers_that_were_skipped_soften_a_mistake():
    checks = log((0.9, True), (0.9, True), (0.99, False))
    backlog = [offer(number, 0.99, None, 0) for number in range(4, 500)]
    checks = [replace(each, sitting=500) for each in checks]
    assert replay([*checks, *backlog], 0.01).tightening
    assert not replay([*checks, *backlog, offer(500, 0.99, False, 500)], 0.01).tightening


def test_a_bad_sorter_is_tightened_until_it_meets_the_dial():
    assert truth(bad, 0)[1] > 0.07
    ends = [truth(bad, audited(bad, seed, 1500, 0.02, 25).least_confidence) for seed in range(16)]
    accepted, wrong = zip(*ends, strict=True)
    # A rate just over the dial takes more checks than these to show.
    assert (median(wrong) < 0.02, max(wrong) < 0.03, min(accepted) > 0.25) == (True, True, True)


@pytest.mark.parametrize("only_mistakes", [False, True])
def test_a_good_sorter_is_rarely_tightened(only_mistakes):
    runs = [audited(good, seed, 400, per_sitting=20, only_mistakes=only_mistakes) for seed in range(100)]
    assert sum(bool(period.tightening) for period in runs) <= 5


def test_a_sorter_that_no_threshold_mends_still_accepts_and_is_reported():
    for seed in range(8):
        period = audited(blind, seed, 400)
        assert (truth(blind, period.least_confidence)[0] > 0.01, period.exceeded) == (True, True)
