"""What every method must do, on drawn documents through the real reading and the real model folder."""

import io
import pickle
import random
from dataclasses import replace
from functools import cache

import pytest

import docsort
from docsort import Status
from docsort.demo import UNTAUGHT, Sheet, draw_pdf, to_pdf
from docsort.evaluation.trials import follow
from docsort.features.pages import load, page_features
from docsort.methods import METHODS, Incremental, TrainingExample, method_named
from docsort.ocr import engine
from docsort.reading.document import open_document

KINDS = ("parking-ticket", "receipt-grocer", "form-en")
UNSEEN = 40


@cache
def pages(kind, seed):
    """Still live: the document stays open, so that any method may ask for anything."""
    document = (reading := open_document(io.BytesIO(draw_pdf(kind, seed)), engine.load())).__enter__()
    return list(page_features(document)), reading


@cache
def examples(name, kinds=KINDS, count=5):
    extract = method_named(name).extract
    return [
        TrainingExample(kind, f"{kind}-{n}", extract(pages(kind, n)[0]))
        for kind in kinds
        for n in range(count)
    ]


@cache
def fitted(name):
    return method_named(name).fit(examples(name))


def results(model, kinds=KINDS):
    return [model.decide(pages(kind, UNSEEN)[0]).result for kind in kinds]


@pytest.fixture(params=METHODS)
def name(request):
    return request.param


def test_an_empty_model_finds_everything_new(name):
    model = method_named(name).fit([])
    assert [(each.status, each.best) for each in results(model)] == [(Status.UNKNOWN, None)] * 3
    assert model.explain(pages(KINDS[0], 0)[0]).result.status is Status.UNKNOWN


def test_five_examples_tell_the_types_apart_and_no_stranger_is_filed(name):
    assert [each.best for each in results(fitted(name))] == list(KINDS)
    assert results(fitted(name), [UNTAUGHT])[0].type is None


@pytest.mark.parametrize("count", [1, 5])
def test_a_lone_type_takes_no_stranger(name, count):
    model = method_named(name).fit(examples(name, KINDS[:1], count))
    assert [(each.best, each.type) for each in results(model, KINDS[1:])] == [(KINDS[0], None)] * 2


def test_a_type_with_one_example_beside_full_ones(name):
    model = method_named(name).fit([*examples(name), *examples(name, ("receipt-hardware",), 1)])
    assert [each.best for each in results(model)] == list(KINDS)
    assert results(model, ["receipt-hardware"])[0].type in (None, "receipt-hardware")


def test_opinions_are_well_formed(name):
    for kind in (*KINDS, UNTAUGHT):
        opinion = fitted(name).decide(pages(kind, UNSEEN)[0])
        result = opinion.result
        assert opinion.chances.keys() == {*KINDS, None}
        assert sum(opinion.chances.values()) == pytest.approx(1)
        assert result.type == (result.best if result.status is Status.ACCEPTED else None)
        assert result.confidence == pytest.approx(opinion.chances[result.best], abs=1e-4)
        assert result.candidates[0].type == result.best
        assert all(0 <= each.belief <= each.plausibility <= 1 for each in result.candidates)
        explained = fitted(name).explain(pages(kind, UNSEEN)[0])
        assert explained.result == result
        assert result.best in {each.type for each in explained.evidence}


def test_neither_order_nor_names_inform_the_model(name):
    aliases = dict(zip(KINDS, "cab", strict=True))
    other = [TrainingExample(aliases[each.type], "scan", each.features) for each in examples(name)]
    random.Random(0).shuffle(other)
    kinds = (*KINDS, UNTAUGHT)
    expected = [(each.status, aliases[each.best], each.confidence) for each in results(fitted(name), kinds)]
    found = [
        (each.status, each.best, each.confidence) for each in results(method_named(name).fit(other), kinds)
    ]
    assert found == expected


def test_a_worker_and_an_evaluation_see_what_classify_sees(name):
    copy = pickle.loads(pickle.dumps(fitted(name)))
    stored = [load(method_named(name).extract(pages(kind, UNSEEN)[0])) for kind in KINDS]
    assert [copy.decide(each).result for each in stored] == results(fitted(name)) == results(fitted(name))


def test_a_page_without_words(name):
    sheet = Sheet()
    sheet.circle(300, 400, 150, pen=6)
    sheet.box(100, 100, 400, 600, pen=6)
    with open_document(io.BytesIO(to_pdf([sheet])), engine.load()) as document:
        [page] = page_features(document)
        assert fitted(name).decide([page]).result.type is None
        model = method_named(name).fit([TrainingExample("drawing", "", method_named(name).extract([page]))])
    assert results(model)[0].type is None


def test_saved_reloaded_and_taught_a_late_type(name, tmp_path):
    def teach(sorter, kind):
        assert all(each.change for each in sorter.learn(kind, [draw_pdf(kind, n) for n in range(5)]))

    unseen = [draw_pdf(kind, UNSEEN) for kind in KINDS]
    with docsort.Sorter(tmp_path, method=name, jobs=1) as sorter:
        for kind in KINDS[:2]:
            teach(sorter, kind)
        assert sorter.classify(unseen[2]).type is None
    with docsort.Sorter(tmp_path, jobs=1) as reopened:
        teach(reopened, KINDS[2])
        found = [replace(each, pages=0) for each in reopened.classify_many(unseen)]
    assert [(each.status, each.best, each.reason) for each in found] == [
        (each.status, each.best, each.reason) for each in results(fitted(name))
    ]


@pytest.mark.parametrize("name", [name for name in METHODS if isinstance(method_named(name), Incremental)])
def test_a_stream_stops_asking_and_meets_a_late_type(name):
    learner, taught = method_named(name).learner(), examples(name, KINDS, 10)
    early = [taught[kind * 10 + seed] for seed in range(10) for kind in (0, 1)]
    answers = [(each.type, follow(learner, each.type, each.features).type) for each in [*early, *taught[20:]]]
    assert all(given in (truth, None) for truth, given in answers)
    assert answers[0][1] is answers[20][1] is None
    assert {given for _, given in answers} == {*KINDS, None}
