import os
import shutil
from pathlib import Path

import pytest

import docsort
from docsort.demo import UNTAUGHT, draw_pdf
from docsort.workflows.corpus import Corpus
from docsort.workflows.scores import Outcome, score


def test_scores_by_hand():
    known = [("a", "a", True), ("a", "a", False), ("a", "b", True), ("b", "b", True), ("b", None, False)]
    scores = score([Outcome(*each) for each in [*known, (None, "a", True), (None, "a", False)]])
    assert (scores.accuracy, scores.automation, scores.unknown_filed) == (3 / 5, 2 / 5, 1 / 2)
    assert (scores.misfiled, scores.misfiled_of_all) == (2 / 4, 2 / 7)
    assert (scores.per_type["a"].recall, scores.per_type["b"].precision) == (2 / 3, 1 / 2)
    assert scores.precision == pytest.approx((3 * 1 + 2 * 0.5) / 5)


@pytest.fixture
def corpus(tmp_path):
    for folder, count in {
        "known/parking-ticket": 6,
        "known/receipt-grocer": 3,
        f"unknown/{UNTAUGHT}": 2,
    }.items():
        (tmp_path / folder).mkdir(parents=True)
        for seed in range(count):
            (tmp_path / folder / f"{seed}.pdf").write_bytes(draw_pdf(Path(folder).name, seed))
    return tmp_path


def test_examples_and_their_copies_are_never_tested(corpus):
    shutil.copy(corpus / "known/parking-ticket/0.pdf", corpus / "known/parking-ticket/copy.pdf")
    scores = docsort.evaluate(corpus, shots=4, repeats=3).scores
    assert {name: each.tested for name, each in scores.per_type.items()} == {
        "parking-ticket": 6,
        "receipt-grocer": 3,
    }
    assert (scores.accuracy, scores.misfiled, scores.unknown_tested) == (1, 0, 6)


def test_draws_follow_the_seed_and_not_the_names(corpus):
    def drawn(seed):
        return [[file.read_bytes() for file in draw] for draw in Corpus.read(corpus).draws(2, 3, seed)]

    before = drawn(0)
    (corpus / "known/parking-ticket/0.pdf").rename(corpus / "known/parking-ticket/z.pdf")
    assert drawn(0) == before != drawn(1)


@pytest.mark.skipif("DOCSORT_CORPUS" not in os.environ, reason="DOCSORT_CORPUS names no folder of real scans")
def test_real_scans_are_seldom_misfiled():
    done = docsort.evaluate(os.environ["DOCSORT_CORPUS"])
    assert done.failures == ()
    assert done.scores.automation > 0
    assert done.scores.misfiled_of_all <= 0.01
