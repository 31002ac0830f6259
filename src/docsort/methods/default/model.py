"""The reading loop: one stage at a time, until the answer is safe or hopeless."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures
from docsort.methods.default import advice, letterheads, policy, specimens, wording
from docsort.methods.default.judging import Judgement, judge
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import BUDGETS, JOINED, LATER_BUDGET, LATER_PAGES
from docsort.methods.protocol import CANDIDATES, Learner, Lesson, Model, Opinion
from docsort.methods.untaught import Untaught
from docsort.results import Advice, Candidate, Explanation, Result, Status

COVERED_STAGES = 2  # How far a later page is read to see whether the first was only a cover.
COVER_LENGTH = 320  # About a hundred words. A longer first page may be a document of its own.
NOTE_LENGTH = 40  # A page with less text, such as a stamped back, does not end the search behind a cover.


class DefaultMethod:
    version = f"default {page_features.VERSION} {BUDGETS} {LATER_PAGES}x{LATER_BUDGET} {specimens.VERSION}"

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        return specimens.extract(pages)

    def fit(self, lessons: Sequence[Lesson]) -> Model:
        return DefaultModel(lessons) if lessons else Untaught()

    def learner(self) -> Learner:
        return _Refitting()


class _Refitting:
    """It learns from people alone, and is always the model that their answers so far would give."""

    def __init__(self) -> None:
        self._lessons: list[Lesson] = []
        self._model: Model = Untaught()

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        return self._model.decide(pages)

    def learn(self, lesson: Lesson) -> None:
        self._lessons.append(lesson)
        self._model = DefaultModel(self._lessons)

    def let_stand(self, pages: Iterable[PageFeatures]) -> None:
        pass


@dataclass(frozen=True)
class _Verdict:
    status: Status
    judgement: Judgement
    wordy: bool = False
    mixed: bool = False  # The judgement is of a later page, behind what may be another document.

    @property
    def held(self) -> bool:
        return self.mixed or policy.held(self.judgement.match, self.wordy)


class DefaultModel:
    """It is no more than its examples. All else is worked out from them where it is first needed."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = tuple(lessons)

    def __reduce__(self) -> tuple[object, ...]:
        return DefaultModel, (self._lessons,)

    @cached_property
    def _shortlists(self) -> Shortlists:
        return Shortlists(self._lessons)

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        verdict = self._verdict(pages)
        match, chances = verdict.judgement.match, verdict.judgement.beliefs.probability.tolist()
        held = verdict.status is not Status.ACCEPTED and verdict.held
        return Opinion(_result(verdict), dict(zip([*match.matcher.types, None], chances, strict=True)), held)

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        verdict = self._verdict(pages)
        return wording.explain(_result(verdict), verdict.judgement)

    def advise(self) -> Iterable[Advice]:
        return advice.advise(self._shortlists)

    def _verdict(self, pages: Iterable[PageFeatures]) -> _Verdict:
        remaining = iter(pages)
        seen = [next(remaining)]
        first = self._read(seen, range(JOINED))
        if first.status is Status.ACCEPTED:
            return first
        for page in islice(remaining, LATER_PAGES):
            seen.append(page)
            # The first page may be a cover sheet, or the back of the sheet.
            later = self._read_later(page, covered=first.status is Status.UNKNOWN)
            agrees = later.judgement.match.type == first.judgement.match.type
            if later.status is Status.ACCEPTED and (agrees or first.status is Status.UNKNOWN):
                is_cover = (agrees and not (first.wordy and first.held)) or sum(seen[0].costs) <= COVER_LENGTH
                return later if is_cover else _Verdict(Status.REVIEW, later.judgement, mixed=True)
            if policy.hopeless(first.judgement) and sum(page.costs) > NOTE_LENGTH:
                return first
        joined = self._read(seen, [JOINED]) if len(seen) > 1 else first
        if joined.status is not Status.ACCEPTED:
            return first
        # More pages may settle which type it is, but not what the first has against that type.
        return first if first.judgement.match.type == joined.judgement.match.type and first.held else joined

    def _read_later(self, page: PageFeatures, covered: bool) -> _Verdict:
        """Only its top, unless all that is missing is a title, which may stand lower."""
        top = self._read([page], range(COVERED_STAGES), covered)
        if covered and top.judgement.match.untitled and top.judgement.safety >= policy.FLOORS[0]:
            return self._read([page], range(COVERED_STAGES, JOINED), covered)
        return top

    def _read(self, pages: Sequence[PageFeatures], stages: Iterable[int], covered: bool = False) -> _Verdict:
        # Too little of a page behind a cover is read for it to show more.
        wordy = letterheads.is_wordy(pages[0]) and not covered
        for judgement in map(judge, self._shortlists.matches(pages, stages)):
            status = policy.status(judgement, wordy)
            if status is Status.ACCEPTED or policy.hopeless(judgement):
                break
        return _Verdict(status, judgement, wordy)


def _result(verdict: _Verdict) -> Result:
    beliefs, match = verdict.judgement.beliefs, verdict.judgement.match
    candidates = tuple(
        Candidate(
            match.matcher.types[k],
            round(float(beliefs.belief[k]), 4),
            round(float(beliefs.plausibility[k]), 4),
        )
        for k in np.argsort(-(match.text + match.look), kind="stable")[:CANDIDATES]
    )
    return Result(
        status=verdict.status,
        type=match.type if verdict.status is Status.ACCEPTED else None,
        best=match.type,
        confidence=round(float(beliefs.probability[match.best]), 4),
        candidates=candidates,
        reason=wording.reason(verdict.status, verdict.judgement, candidates, verdict.mixed),
    )
