import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from made_up_pages import made_up_page

from docsort.features.pages import load
from docsort.methods import Incremental, TrainingExample
from docsort.methods.a2ing import METHODS
from docsort.methods.a2ing.gas import MAX_NEURONS, Gas, Neuron
from docsort.methods.a2ing.vocabulary import MAX_TERMS, Vocabulary, terms_in
from docsort.methods.a2ing.vote import LEAST_REACH, SHARPNESS, Vote, vote
from docsort.results import Status

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def gas_of(*points):
    gas = Gas()
    for point in points:
        gas.learn(np.array([point], float))
    return gas


def places(gas):
    return [neuron.vector[0] for neuron in gas.neurons]


def page(kind, copy=0, looks=None, lines=None):
    """Each kind has its own letterhead and shape, and each copy a word and some noise of its own."""
    if lines is None:
        lines = [f"Head{kind} street{kind} town{kind}", f"phone{kind} bank{kind} Total", f"item{kind}x{copy}"]
    shape = np.random.default_rng(kind if looks is None else looks).random(64)
    shape += 0.02 * np.random.default_rng([kind, copy]).random(64)
    shape = (shape / shape.sum()).astype(np.float32)
    return made_up_page(lines, np.zeros(8), 5, descriptors={"shape": lambda: shape})


def examples(method, kinds, copies=3):
    return [
        TrainingExample(f"type{kind}", f"{copy}.png", method.extract([page(kind, copy)]))
        for kind in kinds
        for copy in range(copies)
    ]


def taught(method, kinds, copies=3):
    learner = method.learner()
    for example in examples(method, kinds, copies):
        learner.learn(example)
    return learner


def answer(model, document):
    return model.decide([document]).result


def test_a_threshold_is_the_mean_distance_to_own_and_neighbouring_points():
    gas = gas_of(0, 10)
    first, second = gas.neurons
    assert gas.threshold(first) == 5
    first.count, first.spread, second.count = 2, 4.0, 3
    assert gas.threshold(first) == 2
    first.link(second)
    assert gas.threshold(first) == pytest.approx((4 + 3 * 10) / (2 + 3))


def test_a_point_beyond_the_nearest_threshold_makes_an_isolated_neuron():
    gas = gas_of(0, 10, 16)
    assert places(gas) == [0, 10, 16]
    assert not any(neuron.ages for neuron in gas.neurons)


def test_a_point_within_one_threshold_makes_a_linked_neuron():
    first, second, new = gas_of(0, 10, 4).neurons
    assert (first.ages, second.ages, new.ages) == ({new: 0}, {}, {first: 0})


def test_a_point_within_both_moves_the_winner_and_its_neighbours_and_ages_its_edges():
    gas = Gas()
    gas.neurons = [Neuron(np.array([x]), 3, 30.0) for x in (0.0, 10.0, -20.0, -30.0)]
    first, second, young, old = gas.neurons
    for other, age in ((second, 2), (young, 3), (old, 4)):
        first.ages[other] = other.ages[first] = age
    gas.learn(np.array([4.0]))
    assert places(gas) == pytest.approx([1, 10 - 6 / 400, -20 + 24 / 400, -30 + 34 / 400])
    assert (first.count, first.spread) == (4, 34)
    assert (first.ages, young.ages, old.ages) == ({second: 0, young: 4}, {first: 4}, {})


@pytest.mark.parametrize("seed", range(3))
def test_merging_keeps_the_limit_and_both_clusters_and_is_repeatable(seed):
    chance = random.Random(seed)
    points = [chance.gauss(chance.choice([0, 100]), 1) for _ in range(400)]
    gas = gas_of(*points)
    assert len(gas.neurons) <= MAX_NEURONS
    assert all(gas.distances(np.array([centre])).min() < 2 for centre in (0, 100))
    assert all(other in gas.neurons for neuron in gas.neurons for other in neuron.ages)
    assert places(gas) == places(gas_of(*points))


def test_only_the_nearest_neurons_vote_against_one_vote_for_a_new_type():
    twice = 0.5 ** (1 / SHARPNESS)  # The distance at which a neuron that reaches 1 has two votes.
    gases = {"a": gas_of(5 + twice), "b": gas_of(4), "c": gas_of(6), "d": gas_of(6.01)}
    found = vote(gases, np.array([5.0]), 1 / LEAST_REACH)
    assert found.chances == pytest.approx({"a": 0.4, "b": 0.2, "c": 0.2, "d": 0, None: 0.2})


def test_a_varied_type_reaches_further_than_a_uniform_one_but_not_without_end():
    def status(point, *neurons):
        return vote({"a": gas_of(*neurons)}, np.array([point]), 1).status

    assert status(0.8, 0) is Status.UNKNOWN
    assert status(0.8, 0, -50) is Status.ACCEPTED
    assert status(1.1, 0, -50) is Status.UNKNOWN


@pytest.mark.parametrize(
    ("a", "b", "new", "status"),
    [
        (0.7, 0.15, 0.15, "accepted"),
        (0.7, 0.3, 0, "review"),
        (0.7, 0, 0.3, "review"),
        (0.3, 0.3, 0.4, "unknown"),
    ],
)
def test_acceptance_takes_a_margin_over_every_rival(a, b, new, status):
    assert Vote({"a": a, "b": b, None: new}).status == status


def test_the_vocabulary_grows_by_the_most_frequent_new_term_and_its_ties():
    vocabulary = Vocabulary()
    vocabulary.count("a", ["rare", "often", "always", "ever"])
    vocabulary.grow("a")
    assert not vocabulary.terms
    vocabulary.count("a", ["often", "always", "ever"])
    vocabulary.count("a", ["always", "ever"])
    vocabulary.grow("a")
    assert list(vocabulary.terms) == ["always", "ever"]
    vocabulary.grow("a")
    assert list(vocabulary.terms) == ["always", "ever", "often"]


def test_each_type_adds_a_limited_number_of_terms():
    vocabulary = Vocabulary()
    for name in "aaabbb":
        vocabulary.count(name, [f"{name}{number}" for number in range(2 * MAX_TERMS)])
        vocabulary.grow(name)
    assert list(vocabulary.terms) == [f"{name}{number}" for name in "ab" for number in range(MAX_TERMS)]


def test_neurons_get_zero_for_new_terms():
    gas = gas_of(3)
    gas.widen(3)
    assert gas.neurons[0].vector.tolist() == [3, 0, 0]


def test_terms_are_found_in_any_script():
    lines = ["Total: 12 TOTAL", "Счёт बिजली", "東京電力abc"]
    assert terms_in(lines) == ["total", "счёт", "बिजली", "東京", "電力", "abc"]


def test_only_a_rejection_grows_the_vocabulary():
    method = METHODS["a2ing-text"]
    learner = taught(method, [1], copies=4)
    assert learner.vocabulary == ["head1", "street1", "town1", "phone1", "bank1", "total"]
    learner.learn(TrainingExample("type1", "", method.extract([page(1, lines=["item1x0"])])))
    assert learner.vocabulary[6:] == ["item1x0"]


def test_a_fixed_vocabulary_never_grows():
    terms = terms_in(page(1).lines(99))
    learner = taught(replace(METHODS["a2ing-text"], fixed_vocabulary=terms), [1, 2])
    assert learner.vocabulary == terms
    assert [answer(learner, page(kind, 9)).type for kind in (1, 2)] == ["type1", None]


def test_text_teaches_shape():
    learner = taught(METHODS["a2ing"], [1, 2])
    redesigned = page(1, looks=7, lines=[])
    assert answer(learner, redesigned).status is Status.UNKNOWN
    learner.let_stand([page(1, looks=7)])
    assert answer(learner, redesigned).type == "type1"


def test_shape_teaches_text():
    learner = taught(METHODS["a2ing"], [1], copies=1)
    assert answer(learner, page(1, looks=7)).status is Status.UNKNOWN
    learner.let_stand([page(1, 5)])
    assert answer(learner, page(1, looks=7)).type == "type1"


def test_a_classifier_does_not_learn_from_its_own_answer():
    learner = taught(METHODS["a2ing-bsm"], [1, 2])
    before = pickle.dumps(learner)
    assert answer(learner, page(1, 9)).type == "type1"
    learner.let_stand([page(1, 9)])
    assert pickle.dumps(learner) == before


def test_a_person_is_asked_when_shape_and_text_accept_different_types():
    result = answer(taught(METHODS["a2ing"], [1, 2]), page(1, looks=2))
    assert result.status is Status.REVIEW
    assert all(name in result.reason for name in ("type1", "type2"))


@every_method
def test_a_stream_is_learned_from_few_labels_and_deciding_changes_nothing(method):
    assert isinstance(method, Incremental)
    learner, asked = method.learner(), 0
    for kind, copy in random.Random(0).sample([(kind, copy) for kind in range(4) for copy in range(10)], 40):
        before = pickle.dumps(learner)
        result = answer(learner, page(kind, copy))
        assert answer(learner, page(99)).status is Status.UNKNOWN
        assert pickle.dumps(learner) == before
        if result.status is Status.ACCEPTED:
            assert result.type == f"type{kind}"
            learner.let_stand([page(kind, copy)])
        else:
            asked += 1
            learner.learn(TrainingExample(f"type{kind}", "", method.extract([page(kind, copy)])))
    assert asked <= 8


@every_method
def test_one_example_is_enough_and_strangers_stay_out(method):
    model = method.fit(examples(method, [1], copies=1))
    assert answer(model, page(1)).type == "type1"
    for stranger in (page(2), page(2, lines=[]), page(2, lines=["Total"])):
        assert answer(model, stranger).status is Status.UNKNOWN


@every_method
def test_a_model_depends_on_content_alone_and_survives_storing(method):
    given = examples(method, range(4))
    renamed = [TrainingExample(str(9 - int(each.type[-1])), "", each.features) for each in reversed(given)]
    model, other = method.fit(given), pickle.loads(pickle.dumps(method.fit(renamed)))
    for document in (page(0, 7), page(1, looks=2), page(8)):
        chances = model.decide([document]).chances
        assert sum(chances.values()) == pytest.approx(1)
        assert list(other.decide(load(method.extract([document]))).chances.values()) == list(chances.values())


def test_examples_without_words_are_known_by_shape_alone():
    wordless = page(1, lines=[])
    for name, expected in (("a2ing-text", None), ("a2ing", "photo")):
        model = METHODS[name].fit([TrainingExample("photo", "", METHODS[name].extract([wordless]))])
        assert model.explain([wordless]).result.type == expected


def test_a_method_takes_only_what_it_uses():
    def readings(indices):
        assert not indices
        return []

    for name, document in (
        ("a2ing-bsm", replace(page(1), readings=readings)),
        ("a2ing-text", replace(page(1), descriptors={})),
    ):
        model = METHODS[name].fit([TrainingExample("a", "", METHODS[name].extract([document, None]))])
        assert model.explain([document, None]).result.type == "a"


def test_an_explanation_weighs_each_source_and_marks_the_words():
    method = METHODS["a2ing"]
    lines = ["Head1, street1 and town1", "phone1 Total"]
    found = method.fit(examples(method, [1, 2])).explain([page(1, lines=lines)])
    supported = {(each.source, each.type) for each in found.evidence if each.weight > 0}
    assert (len(found.evidence), supported) == (6, {("shape", "type1"), ("text", None)})
    assert [line.telling for line in found.lines] == [("Head1,", "street1", "town1"), ("phone1", "Total")]
    assert (len(found.found), found.missing) == (5, ("bank1",))
