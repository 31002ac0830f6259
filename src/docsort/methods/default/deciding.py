"""The reading loop: identify a page, verify it, and read on only while that could change the answer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from docsort.features.pages import PageFeatures
from docsort.methods.default.doubts import Decision, Doubt, as_signals
from docsort.methods.default.judging import LIKELY, UNLIKELY, Judgement, judge
from docsort.methods.default.page_lines import PageLines
from docsort.methods.default.regression import SUSPECT_MARGIN
from docsort.methods.default.second_documents import (
    StartLikeness,
    needs_no_closer_look,
    other_page_signals,
    rest_of_sheet,
)
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import (
    BUDGETS,
    FIRST_PAGE,
    HEADING_STAGE,
    LAST_STAGE,
    budgeted,
    whole_pages,
)
from docsort.results import Status

# `benchmarks/trust.py` checks these on each corpus, with weights that were fitted without it.
ACCEPT = 0.9  # The least confidence at which a document is filed.
SURE = 0.99  # Reading stops at this confidence. It is higher, since reading on costs only time.
SOME_TELLING_TEXT = 0.2  # The signal `heading_found` for one run of letters that only this type has.
NEW = 0.8  # The least chance of no known type at which a document is called unknown.
UNLIKE_ALL = 0.005  # Reading also stops when no known type is more likely than this by likeness.


@dataclass(frozen=True)
class Verdict:
    """The last judgement of a file's main page, and the rest of the file beside it."""

    judgement: Judgement
    others: dict[int, StartLikeness]  # For each other page, by its number.

    @property
    def status(self) -> Status:
        """Whether the document is filed, is new, or needs a person. Confidence alone accepts."""
        if round(self.judgement.confidence, 4) >= ACCEPT:
            return Status.ACCEPTED
        is_new = 1 - self.judgement.chances.sum() >= NEW
        return Status.UNKNOWN if is_new and not self.holds_two else Status.REVIEW

    @property
    def holds_two(self) -> bool:
        """Whether the main page may be of its type, and a second document speaks most against filing it."""
        case = self.judgement.best
        second = case.penalty(Doubt.OTHER_PAGE, Doubt.REST_OF_SHEET)
        is_weightiest = second > min(-math.log(LIKELY), self.judgement.penalties[0] / 2)
        return is_weightiest and case.penalty() - second < UNLIKELY

    @property
    def is_refuted(self) -> bool:
        """Whether it would not be filed however like the examples it were."""
        case = self.judgement.best
        rest = case.penalty() - case.penalty(Doubt.LIKENESS)
        return self.judgement.decision.chance(rest, case.contender.signals) < ACCEPT


@dataclass(frozen=True)
class Decider:
    """Decides on documents, given the examples and the fitted values."""

    examples: Shortlists
    decision: Decision

    def verdict(self, pages: Iterable[PageFeatures]) -> Verdict:
        """Judge a file by its first page that is of a known type, and check that it holds nothing else."""
        remaining = (page for page, _ in budgeted(pages))
        first = next(remaining)
        judgement = _last(self.judgements(PageLines(first), [first], range(LAST_STAGE)))
        is_plain = judgement.confidence >= ACCEPT and needs_no_closer_look(judgement)
        kept = [first] if is_plain else [first, *remaining]
        starts = {page.number: self._start(page) for page in kept[1:]}
        if judgement.confidence < ACCEPT and len(kept) > 1:
            judgement = self._by_later_pages(judgement, kept, starts)
        main = judgement.page.page
        starts |= {} if main is first else {first.number: self._start(first)}
        others = {page.number: starts[page.number] for page in kept if page is not main}
        rows = [
            other_page_signals(page, place, others[page.number], judgement)
            for place, page in enumerate(kept)
            if page is not main
        ]
        signals = {Doubt.OTHER_PAGE: as_signals(rows)}
        checked = judgement.best.verification
        outside = rest_of_sheet(checked) if checked and _is_whole(main, kept) else None
        if outside:
            part, place = outside
            signals[Doubt.REST_OF_SHEET] = as_signals([place | self._start(part).signals(judgement.type)])
        cases = [case.joined(signals, self.decision) for case in judgement.cases]
        return Verdict(replace(judgement, cases=cases), others)

    def judgements(
        self, page: PageLines, pages: Sequence[PageFeatures], stages: Iterable[int], whole: bool = True
    ) -> Iterator[Judgement]:
        """Yield a judgement after each step of reading a page, which is the first of `pages`.

        Unless the page may be read `whole`, no line is read beyond those of each stage.
        """
        for match in self.examples.matches(pages, stages):
            page.read_lines(page.page.within(BUDGETS[min(match.stage, FIRST_PAGE)]))
            while True:
                judgement = judge(self.decision, self.examples, match, page)
                yield judgement
                wanted = _wanted(judgement) if whole else []
                if not wanted:
                    break
                page.read_lines(wanted)
            is_unlike_all = match.stage > HEADING_STAGE and judgement.resemblance < UNLIKE_ALL
            if _is_settled(judgement) or is_unlike_all:
                return

    def _by_later_pages(
        self, first: Judgement, pages: Sequence[PageFeatures], starts: dict[int, StartLikeness]
    ) -> Judgement:
        """Return a better judgement than that of the first page alone, if later pages give one.

        The first page may be a cover sheet, a letter or a back. Or several types may start with one page.
        """
        best = first
        for page in pages[1:]:
            if best.confidence < ACCEPT and starts[page.number].is_likely:
                whole = _is_whole(page, pages)
                stages = range(LAST_STAGE if whole else HEADING_STAGE + 1)
                later = _last(self.judgements(PageLines(page), [page], stages, whole))
                best = later if later.confidence > max(best.confidence, 0.5) else best
        if best.confidence < ACCEPT and first.resemblance >= LIKELY:
            joined = _last(self.judgements(first.page, pages, [LAST_STAGE]))
            best = joined if joined.confidence >= ACCEPT else best
        return best

    def _start(self, page: PageFeatures) -> StartLikeness:
        return StartLikeness.of(page, self.examples, self.decision)


def _is_whole(page: PageFeatures, pages: Sequence[PageFeatures]) -> bool:
    return any(page is each for each in whole_pages(pages))


def _is_settled(judgement: Judgement) -> bool:
    """Return whether the answer is sure, and the rest of the page is unlikely to change it.

    It may, while none of the text has been found that only this type has, since two brands can share a till
    and an address. It also may while a suspect example is about as near as the type's own.
    """
    has_telling_text = judgement.best.contender.signals["heading_found"] >= SOME_TELLING_TEXT
    return judgement.confidence >= SURE and has_telling_text and judgement.suspect_lead < -SUSPECT_MARGIN


def _wanted(judgement: Judgement) -> list[int]:
    """Return the lines that could refute an answer, or at the last stage all that could still support one."""
    is_close = judgement.confidence < ACCEPT and judgement.resemblance >= LIKELY
    if judgement.match.stage >= FIRST_PAGE and is_close:
        return np.flatnonzero(judgement.page.unread).tolist()
    return judgement.lines_to_read()


def _last(judgements: Iterable[Judgement]) -> Judgement:
    *_, last = judgements
    return last
