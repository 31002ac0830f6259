"""Rules alone and beside learned evidence, on supplied values."""

import random

import pytest

from docsort import Result, Status
from docsort.evidence import Base
from docsort.methods import Opinion
from docsort.methods.chances import opinion
from docsort.methods.untaught import Untaught
from docsort.rules.combining import CombinedEvidence
from docsort.rules.file import read_rules
from docsort.rules.findings import Findings
from docsort.rules.joining import join

CHARACTERISTICS = """
[characteristics]
flower = { logo = "flower.png" }
twelve = { font_size = 12 }
barcode = { barcode = "any" }
stamp = { words = "paid" }
single = { page_count = 1 }
[types]
"""
SLIDES = (
    't1 = { has = ["flower", "twelve"] }\nt2 = { has = ["barcode"] }\nt3 = { has = ["twelve", "barcode"] }'
)


def learned(status, new=0.001, held=False, **chances):
    return Opinion(
        opinion(status, chances | {None: new}, "Its own reason.").result, chances | {None: new}, held
    )


SURE = learned(Status.ACCEPTED, a=0.997, b=0.001, c=0.001)
TORN = learned(Status.REVIEW, a=0.549, b=0.001, c=0.449)
DOUBTFUL = learned(Status.REVIEW, a=0.7, b=0.001, c=0.001, new=0.298)
STRANGER = learned(Status.UNKNOWN, a=0.05, b=0.001, c=0.001, new=0.948)


@pytest.fixture
def decide(tmp_path):
    def decide(types, values, opinion=None, examples=None):
        """`values` may be the names of those present. `examples` gives what each type's examples show."""
        (path := tmp_path / "rules.toml").write_text(CHARACTERISTICS + types)
        rules, opinion = read_rules(path), opinion or Untaught().decide([])
        given = dict.fromkeys(values.split(), 1.0) if isinstance(values, str) else values
        findings = Findings(
            rules, Base(rules.has, rules.may), dict.fromkeys(rules.characteristics, 0.0) | given
        )

        def shows(type, names):
            decide.consulted.append(type)
            return names <= set((examples or {}).get(type, "").split())

        return join(CombinedEvidence(findings, opinion, opinion.chances.keys() - {None}, shows))

    decide.consulted = []
    return decide


@pytest.mark.parametrize(
    ("values", "status", "best"),
    [
        ({"flower": 0.1, "twelve": 0.8, "barcode": 0.7}, "accepted", "t3"),
        ("flower twelve", "accepted", "t1"),
        ("barcode", "accepted", "t2"),
        ({"barcode": 0.9, "twelve": 0.2}, "accepted", "t2"),
        ("flower", "review", "t1"),
        ("twelve", "unknown", "t1"),
        ("", "unknown", "t2"),
    ],
)
def test_rules_alone(decide, values, status, best):
    result = decide(SLIDES, values)
    assert (result.status, result.best) == (status, best)


def test_total_conflict_is_a_refusal_with_its_reason(decide):
    result = decide(SLIDES, "flower twelve barcode")
    assert result.status is Status.REVIEW
    assert ("flower" in result.reason, "barcode" in result.reason) == (True, True)


def test_one_of_two_is_no_answer_by_itself(decide):
    result = decide('x = { has = ["stamp"] }\ny = { has = ["stamp"] }', "stamp")
    assert (result.status, result.reason) == (Status.REVIEW, "By the rules it could be x or y.")


def test_a_clear_find_outweighs_a_doubtful_one_but_not_another_clear_one(decide):
    types = 'x = { has = ["stamp"] }\ny = { has = ["flower"] }'
    assert [decide(types, {"stamp": 1.0, "flower": value}).type for value in (0.6, 0.9)] == ["x", None]


def test_may_speaks_for_a_type_and_never_against_it(decide):
    types = 'x = { has = ["flower"], may = ["barcode"] }\ny = { may = ["stamp", "barcode"] }'
    assert [decide(types, values).type for values in ("flower", "flower barcode", "stamp", "")] == [
        *"xxy",
        None,
    ]


def test_the_files_own_thresholds_and_decision_can_refuse(decide):
    d2 = {"flower": 0.2, "twelve": 0.7, "barcode": 0.5}
    assert decide(SLIDES, d2).type == "t3"
    assert decide(SLIDES + '\n[decide]\ndecision = "absolute"', d2).status is Status.REVIEW
    assert decide(SLIDES + '\n[decide]\nfusion = "fuzzy-mean"\nmin_margin = 0.1', d2).status is Status.REVIEW


@pytest.mark.parametrize("rival", ["", 'a = { has = ["flower"] }'])
def test_one_of_these_two_narrows_the_choice(decide, rival):
    types = 'b = { has = ["barcode"] }\nc = { has = ["barcode"] }\n'
    result = decide(types + rival, "barcode", TORN, {"b": "barcode", "c": "barcode"})
    assert (result.type, result.reason) == ("c", "It resembles c, and the rules settle it: it has barcode.")


def test_one_of_these_two_settles_nothing_between_those_two(decide):
    result = decide('a = { has = ["stamp"] }\nc = { has = ["stamp"] }', "stamp", TORN)
    assert (result.status, result.reason) == (Status.REVIEW, "By the rules it could be a or c.")


@pytest.mark.parametrize(
    ("types", "values", "words"),
    [
        ('a = { has = ["flower"] }', "", "lacks flower, which the rules ask of a"),
        ('a = {}\nb = { has = ["stamp"] }', "stamp", "has stamp, which the rules give to b"),
        ('late = { has = ["stamp"] }', "stamp", "has stamp, which the rules give to late"),
    ],
)
def test_a_contradiction_goes_to_review_and_says_so(decide, types, values, words):
    result = decide(types, values, SURE)
    assert (result.status, result.type, result.best) == (Status.REVIEW, None, "a")
    assert result.reason == f"The rules contradict the examples: it is like a, but {words}."


def test_a_type_that_the_rules_leave_out_is_not_barred(decide):
    assert decide('b = { has = ["barcode"] }', "", SURE) == SURE.result
    assert decide.consulted == []
    assert decide('b = { has = ["barcode"] }', "barcode", SURE, {"a": "barcode"}) == SURE.result
    assert decide('b = { has = ["stamp"] }', "stamp", SURE, {"a": "stamp", "b": "stamp"}) == SURE.result
    assert decide('c = { has = ["barcode"] }', "barcode", TORN, {"a": "barcode"}).status is Status.REVIEW


def test_a_mark_given_to_the_wrong_type_is_a_contradiction(decide):
    assert decide('b = { has = ["stamp"] }', "stamp", SURE, {"a": "stamp"}).status is Status.REVIEW


@pytest.mark.parametrize("chance", [0.3, 0.7, 0.9, 0.99])
def test_a_true_rule_does_not_vouch_for_what_may_be_a_look_alike(decide, chance):
    doubtful = learned(Status.REVIEW, a=chance, b=0.0001, c=0.0001, new=0.9998 - chance)
    result = decide('a = { has = ["flower"] }', "flower", doubtful)
    assert (result.status, result.best, result.confidence > chance) == (Status.REVIEW, "a", True)


def test_a_mention_files_nothing_and_contradicts_nothing(decide):
    assert decide('x = { has = ["stamp", "twelve"] }', {"stamp": 0.5, "twelve": 1}).status is Status.REVIEW
    assert decide('x = { has = ["stamp"] }', {"stamp": 0.5}, SURE) == SURE.result
    assert decide('x = { has = ["twelve"], may = ["stamp"] }', {"stamp": 0.5, "twelve": 1}).type == "x"


@pytest.mark.parametrize("key", ["has = ['flower', 'twelve']", "has = ['flower'], may = ['twelve']"])
def test_a_size_that_another_type_lists_does_not_undo_a_telling_match(decide, key):
    assert decide(f'x = {{ {key} }}\ny = {{ has = ["stamp"] }}', "stamp twelve").type == "y"


def test_describing_a_learned_type_does_not_cost_it_its_filings(decide):
    types = 'a = { has = ["flower"] }\nother = { has = ["stamp"] }'
    assert decide(types, "flower stamp", SURE, {"a": "flower stamp"}) == SURE.result


def test_a_type_that_is_merely_left_over_is_not_the_best(decide):
    result = decide('a = { has = ["flower"] }\nx = { has = ["stamp"] }', "", DOUBTFUL)
    assert (result.best, result.reason) == (
        "a",
        "It resembles a, but lacks flower, which the rules ask of a.",
    )


def test_only_ink_overrides_a_blank_page(decide):
    blank = Opinion(Result(status=Status.BLANK, reason="Blank."), {None: 1.0})
    assert decide('x = { has = ["barcode"] }', "barcode", blank).type == "x"
    assert decide('x = { has = ["single"] }', "single", blank) == blank.result


def test_no_rule_lifts_a_document_that_is_held_or_like_no_example(decide):
    held = learned(Status.REVIEW, held=True, a=0.997, b=0.001, c=0.001)
    assert decide('a = { has = ["flower"] }', "flower", held).reason == "Its own reason."
    result = decide('a = { has = ["flower"] }', "flower", STRANGER)
    assert (result.status, "contradict" in result.reason) == (Status.REVIEW, True)
    assert decide('a = { has = ["twelve"] }', "twelve", STRANGER) == STRANGER.result


def test_a_type_without_examples_beside_learned_ones(decide):
    assert decide('late = { has = ["stamp"] }', "stamp", STRANGER).type == "late"
    assert decide('late = { has = ["stamp"] }', "stamp", DOUBTFUL).type == "late"
    assert decide('late = { has = ["stamp"] }', "", STRANGER) == STRANGER.result


def test_whatever_the_rules_nothing_is_filed_against_either_source(decide):
    chance, names, filed = random.Random(0), ["flower", "twelve", "barcode", "stamp"], set()
    for _ in range(600):
        has = {type: chance.sample(names, chance.randint(0, 2)) for type in chance.sample("abcxy", 3)}
        values = {name: chance.choice([0.0, 0.0, 1.0, chance.random()]) for name in names}
        examples = {type: " ".join(chance.sample(names, chance.randint(0, 3))) for type in "abc"}
        alone = chance.choice([SURE, TORN, DOUBTFUL, STRANGER, Untaught().decide([])])
        lines = [f"{type} = {{ has = {own} }}" for type, own in has.items()]
        result = decide("\n".join(lines), values, alone, examples)
        again = decide("\n".join(reversed(lines)), values, alone, examples)
        assert (again.status, again.best, again.confidence) == (result.status, result.best, result.confidence)
        assert all(0 <= each.belief <= each.plausibility <= 1 for each in result.candidates)
        assert (result.candidates[0].type, result.reason[-1]) == (result.best, ".")
        if result.type:
            filed.add(result.type)
            assert all(values[name] >= 0.5 for name in has.get(result.type, ()))
            assert alone.result.type in (None, result.type)
            assert alone is not STRANGER or result.type in "xy"
    assert filed >= set("acxy")
