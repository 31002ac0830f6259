import os
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

import docsort
from docsort import Result, Status
from docsort.demo import UNTAUGHT, draw_pdf
from docsort.evaluation.corpus import Corpus
from docsort.evaluation.report import figures
from docsort.evaluation.scores import Outcome, score, score_streams, served_best
from docsort.evaluation.trials import follow
from docsort.methods import Opinion


def outcome(truth, best, accepted, confidence=0.5, file="file"):
    status, type = (Status.ACCEPTED, best) if accepted else (Status.REVIEW, None)
    return Outcome(
        Path(file), truth, Result(status=status, type=type, best=best, confidence=confidence, reason="")
    )


def test_scores_by_hand():
    known = [("a", "a", True), ("a", "a", False), ("a", "b", True), ("b", "b", True), ("b", None, False)]
    scores = score([outcome(*each) for each in [*known, (None, "a", True), (None, "a", False)]])
    assert (scores.accuracy, scores.automation, scores.unknown_filed) == (3 / 5, 2 / 5, 1 / 2)
    assert (scores.misfiled, scores.misfiled_of_all) == (2 / 4, 2 / 7)
    assert (scores.per_type["a"].recall, scores.per_type["b"].precision) == (2 / 3, 1 / 2)
    assert scores.precision == pytest.approx((3 * 1 + 2 * 0.5) / 5)


def test_stream_scores_by_hand():
    early = [("a", None, False), ("b", "a", True), *[("a", "a", True)] * 6]
    late = [("a", "a", True), ("a", "a", False), (None, "b", True), ("b", "a", True), ("b", "b", True)]
    scores = score_streams([[outcome(*each) for each in [*early, *late]]])
    assert (scores.asked, scores.recall, scores.precision) == (2 / 12, 2 / 4, 2 / 3)
    assert (scores.misfiled, scores.unknown_filed) == (3 / 11, 1)
    assert (scores.per_type["a"].recall, scores.per_type["a"].precision) == (1 / 2, 1 / 2)


def test_the_best_source_may_differ_by_type():
    def scores(named):
        return score([outcome(truth, best, True) for truth, best in zip("aabbccd", named, strict=True)])

    best = served_best({"words": scores("aab-cc-"), "look": scores("a-bbcc-")})
    assert best == {"a": ["words"], "b": ["look"], "c": ["words", "look"], "d": []}


def test_the_reports_figures_by_hand():
    rows = [("a", "a", True, 0.9, "1"), ("a", "b", False, 0.8, "2"), ("b", "b", True, 0.8, "3")]
    outcomes = [outcome(*each) for each in [*rows, (None, "a", True, 0.6, "4"), (None, "b", False, 0.2, "5")]]
    assert figures.tradeoff(outcomes) == [(0, 1 / 3), (1 / 3, 2 / 3), (2 / 4, 2 / 3), (3 / 5, 2 / 3)]
    worst = [(each.worst.file.name, each.sample.name) for each in figures.worst_mistakes(outcomes)]
    assert worst == [("4", "1"), ("2", "3")]
    assert figures.worst_mistakes([outcomes[1]._replace(first=True)]) == []
    assert figures.confusion([outcome("a", None, False)]).columns == ["a", None]
    matrix = figures.confusion(outcomes)
    assert matrix.named == {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 1, (None, "a"): 1}
    assert matrix.misfiled == {(None, "a"): 1}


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


def test_a_method_scores_the_same_alone_and_in_company(corpus):
    together = docsort.compare(corpus, ["bow", "default"], shots=2, repeats=2)
    assert list(together) == ["bow", "default"]
    assert together["default"] == docsort.evaluate(corpus, shots=2, repeats=2)


def test_unknown_files_leave_no_trace_in_a_stream_and_a_bad_one_is_asked_about(corpus):
    (corpus / "known/receipt-grocer/cut.pdf").write_bytes(b"%PDF-1.4")
    mixed, alone = (
        docsort.compare(each, "all", stream=True, repeats=2) for each in (corpus, corpus / "known")
    )
    assert list(mixed) == ["default", "a2ing-bsm", "a2ing-text", "a2ing"]
    for name, done in mixed.items():
        assert tuple(each for each in done.outcomes if each.truth) == alone[name].outcomes
        assert (done.scores.unknown_tested, len(done.failures)) == (4, 1)
    assert 3 / 10 <= mixed["default"].scores.asked < 1


@pytest.mark.parametrize(
    ("truth", "accepted", "calls"),
    [("a", True, ["let_stand"]), ("a", False, ["learn"]), (None, True, []), (None, False, [])],
)
def test_a_stream_gives_the_truth_only_when_asked(truth, accepted, calls):
    learner = Mock()
    learner.decide.return_value = Opinion(outcome(truth, "b", accepted).result)
    follow(learner, truth, b"[]")
    assert [name for name, *_ in learner.method_calls] == ["decide", *calls]


def test_what_the_figures_leave_out_is_named(corpus):
    for name, content in {"cut": b"%PDF-1.4", "lone": draw_pdf("form-en", 0)}.items():
        (corpus / "known" / name).mkdir()
        (corpus / "known" / name / "only.pdf").write_bytes(content)
    shutil.copy(corpus / "known/parking-ticket/0.pdf", corpus / "known/receipt-grocer/copy.pdf")
    done = docsort.evaluate(corpus, repeats=1)
    assert [each.path for each in done.failures] == [str(corpus / "known/cut/only.pdf")]
    assert [Path(note.split(":")[0]).name for note in done.notes] == ["copy.pdf", "cut", "lone"]


@pytest.mark.skipif("DOCSORT_CORPUS" not in os.environ, reason="DOCSORT_CORPUS names no folder of real scans")
def test_real_scans_are_seldom_misfiled():
    done = docsort.evaluate(os.environ["DOCSORT_CORPUS"])
    assert done.failures == ()
    assert done.scores.automation > 0
    assert done.scores.misfiled_of_all <= 0.01
