"""Documents of one sender, which share their look and most of their text. They go through the real OCR.

The senders and agencies here are not among those that the decision was fitted on.
"""

import pytest

import docsort
from docsort.demo import scan, to_pdf
from docsort.demo.families import CHANGES, KINDS, Sender
from docsort.demo.form_families import FORMS, Agency
from docsort.results import LineState

ENGLISH = 216  # A sender who writes in English, and prints its title at body size at the foot of the page.
SENDERS = (200, 203, 206, ENGLISH)  # The others write in French, Dutch and Swahili.


def scanned(sheet, seed):
    return scan(to_pdf([sheet]), seed)[0]


def document(number, kind, seed, change=None, sister=False):
    return scanned(Sender(number, sister).draw(kind, seed, change), seed)


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    """A sorter that knows the invoices of four senders, each as a type named by the sender's number."""
    with docsort.Sorter(tmp_path_factory.mktemp("invoices") / "model") as sorter:
        for number in SENDERS:
            sorter.learn(str(number), [document(number, "invoice", seed) for seed in range(5)])
        yield sorter


@pytest.mark.parametrize("number", SENDERS)
def test_of_a_senders_six_kinds_only_the_taught_one_is_filed(invoices, number):
    results = invoices.classify_many([document(number, kind, 9) for kind in KINDS])
    assert [result.type for result in results] == [str(number), None, None, None, None, None]


def test_a_stamp_a_new_logo_a_new_address_or_a_new_edition_leave_the_type_as_it_is(invoices):
    results = invoices.classify_many([document(ENGLISH, "invoice", 9, change) for change in CHANGES])
    assert [result.type for result in results] == [str(ENGLISH)] * len(CHANGES)


def test_a_sister_company_with_the_same_layout_and_address_is_not_filed(invoices):
    results = invoices.classify_many([document(number, "invoice", 9, sister=True) for number in SENDERS])
    assert [result.type for result in results] == [None] * len(SENDERS)


def test_a_stranger_who_bills_the_same_customer_is_not_filed(invoices):
    strangers = range(207, 216)
    assert all(Sender(number).has_one_customer for number in (*strangers, ENGLISH))
    results = invoices.classify_many([document(number, "invoice", 9) for number in strangers])
    assert {result.type for result in results} == {None}


def test_the_explanation_and_the_reason_name_what_was_replaced(invoices):
    explained = invoices.explain(document(ENGLISH, "reminder", 9))
    replaced = [check for check in explained.fixed_lines if check.state is LineState.REPLACED]
    assert ("Invoice", "reminder") in [
        (each.expected[:7].title(), each.seen.lower()[-8:]) for each in replaced
    ]
    weightiest = replaced[0]
    assert (
        f'has "{weightiest.seen}" where those examples have "{weightiest.expected}"'
        in explained.result.reason
    )
    assert weightiest.seen in [line.text for line in explained.lines if line.state is LineState.REPLACED]
    found = [check.expected for check in explained.fixed_lines if check.state is LineState.FOUND]
    assert any(Sender(ENGLISH).name in line for line in found)
    assert explained.missing
    assert all(word.isalpha() for word in explained.missing)


def test_a_right_document_misses_no_words(invoices):
    explained = invoices.explain(document(ENGLISH, "invoice", 9))
    assert (explained.missing, {check.state for check in explained.fixed_lines}) == ((), {LineState.FOUND})


@pytest.mark.parametrize("examples", [1, 2, 20])
def test_the_number_of_examples_opens_no_door_to_another_kind(tmp_path, examples):
    with docsort.Sorter(tmp_path / "model") as sorter:
        sorter.learn("invoice", [document(ENGLISH, "invoice", seed) for seed in range(examples)])
        results = sorter.classify_many([document(ENGLISH, kind, 30) for kind in KINDS[1:]])
        assert {result.type for result in results} == {None}


def test_each_kind_is_filed_once_it_is_taught(tmp_path):
    taught = ["invoice", "credit-note", "pro-forma"]
    with docsort.Sorter(tmp_path / "model") as sorter:
        for kind in taught:
            sorter.learn(kind, [document(ENGLISH, kind, seed) for seed in range(5)])
        results = sorter.classify_many([document(ENGLISH, kind, 9) for kind in KINDS])
        assert [result.type for result in results] == [kind if kind in taught else None for kind in KINDS]


def test_an_agencys_other_forms_are_not_filed(tmp_path):
    agency = Agency(200)
    with docsort.Sorter(tmp_path / "model") as sorter:
        sorter.learn("form", [scanned(agency.draw(0, seed), seed) for seed in range(5)])
        results = sorter.classify_many([scanned(agency.draw(form, 9), 9) for form in range(FORMS)])
        assert [result.type for result in results] == ["form", None, None, None]
