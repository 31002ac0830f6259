"""The decoding of a sequence, and the accounting for its pages."""

import math
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest

from docsort.errors import DocumentError
from docsort.features.page_summary import PageSummary
from docsort.methods.cutting import PageEvidence, Samples, sequence
from docsort.methods.cutting.samples import Nearness, Resemblance
from docsort.reading import limits
from docsort.results import Result, Status
from docsort.splitting.page_jobs import EarlyBack, Unprinted
from docsort.splitting.spans import spans


@pytest.mark.parametrize("seed", range(30))
def test_chances_equal_those_of_listing_every_way_to_cut(seed):
    chance = Random(seed)
    types = chance.choices(["a", "b", None], k=chance.randint(1, 8))

    def odds(index, state):
        return math.inf if index == seed else Random(f"{seed} {index} {state}").uniform(-6, 6)

    ways, weights = [(True, *cuts) for cuts in product([False, True], repeat=len(types) - 1)], []
    for way in ways:
        start, total = 0, 0
        for index, cut in enumerate(way):
            total -= 0 if cut else odds(index, (types[start], min(index - start, 3)))
            start = index if cut else start
        weights.append(math.exp(total))
    assert sequence.chances(types, odds, 3) == pytest.approx(np.average(ways, 0, weights), abs=1e-6)


def test_a_long_sure_document_does_not_overflow():
    found = sequence.chances([None] * 3000, lambda index, _: 30 if index == 2000 else -30, 12)
    assert np.flatnonzero(np.array(found) > 0.5).tolist() == [0, 2000]


def evidence(chance):
    page = PageSummary((210, chance.choice([297, 400])), np.zeros(9, np.float32), 30, 1, [], [], [], "", None)
    near = Resemblance(Nearness(chance.random() / 2), {"a": Nearness(chance.random() / 2)})
    return PageEvidence(page, near, Result(status=Status.ACCEPTED, type="a", best="a", reason=""))


@pytest.mark.parametrize("seed", range(200))
def test_every_page_is_in_one_document_or_is_dropped(seed):
    chance, drop_blank = Random(seed), seed % 2 == 1
    kinds = [
        *Unprinted,
        Unprinted.BLANK,
        DocumentError("is damaged."),
        None,
        None,
        None,
        EarlyBack(Unprinted.BLANK),
        EarlyBack(Unprinted.OTHER),
    ]
    findings = [chance.choice(kinds) or evidence(chance) for _ in range(chance.randint(1, 12))]
    found, dropped = spans(findings, Samples([]), drop_blank)
    kept, kind = [page for span in found for page in span.pages], {}
    for number, finding in enumerate(findings, 1):
        kind[number] = finding.kind if isinstance(finding, EarlyBack) else finding
    assert (kept, sorted(kept + [each.page for each in dropped])) == (sorted(kept), list(kind))
    assert all(kind[each.page] is Unprinted[each.kind.upper()] for each in dropped)
    assert not (drop_blank and Unprinted.BLANK in map(kind.get, kept))
    for span in found:
        between = [kind[page] for page in range(span.pages[0], span.pages[-1] + 1)]
        assert Unprinted.SEPARATOR not in between
        assert set(map(id, between)) != {id(Unprinted.BLANK)} or len(between) == len(findings)
        if any(isinstance(each, DocumentError) for each in between):
            assert sum(each is not Unprinted.BLANK for each in between) == 1
        if span.doubts or any(isinstance(each, DocumentError) for each in between):
            assert span.part(evidence(chance).result, None).status is Status.REVIEW
    for before, after in pairwise(found):
        assert (after.pages[0] in before.doubts) == (after.pages[0] in after.doubts) or after.damage


def test_a_damaged_page_cuts_where_nothing_else_does_and_is_named_once():
    findings = [Unprinted.OTHER, DocumentError(limits.damaged_picture(2)), Unprinted.OTHER, Unprinted.OTHER]
    found, _ = spans(findings, Samples([]), drop_blank=False)
    assert [span.pages for span in found] == [[1], [2], [3, 4]]
    assert found[1].damage == "Page 2 has a damaged picture. Scan or copy it again."
