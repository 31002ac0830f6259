"""The reading loop: one stage at a time, until the answer is safe or hopeless."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures
from docsort.methods.default import policy, wording
from docsort.methods.default.judging import Judgement, judge
from docsort.methods.default.matching import Matcher, Specimen
from docsort.methods.default.views import BUDGETS, JOINED, LATER_BUDGET, LATER_PAGES, STAGES, budgeted, view
from docsort.methods.protocol import CANDIDATES, Learner, Lesson, Model, Opinion, by_content
from docsort.methods.untaught import Untaught
from docsort.results import Candidate, Explanation, Result, Status

COVERED_STAGES = 2  # How far a later page is read to see whether the first was only a cover.
COVER_LENGTH = 320  # About a hundred words. A longer first page may be a document of its own.
NOTE_LENGTH = 40  # A page with less text, such as a stamped back, does not end the search behind a cover.


class DefaultMethod:
    version = f"default {page_features.VERSION} {BUDGETS[-1]} {LATER_PAGES}x{LATER_BUDGET}"

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        return page_features.dump(budgeted(pages))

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
    mixed: bool = False  # The judgement is of a later page, behind what may be another document.


def specimen(lesson: Lesson) -> Specimen:
    pages = page_features.load(lesson.features)
    return Specimen(lesson.type, pages[0].look, [view(pages, stage) for stage in STAGES])


class DefaultModel:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = by_content(lessons)
        specimens = [specimen(lesson) for lesson in self._lessons]
        self._matcher = Matcher(specimens)
        self._policy = policy.calibrate(specimens)

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        verdict = self._verdict(pages)
        chances = zip(
            [*self._matcher.types, None], verdict.judgement.beliefs.probability.tolist(), strict=True
        )
        return Opinion(
            self._result(verdict), dict(chances), verdict.mixed or verdict.judgement.match.untitled
        )

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        verdict = self._verdict(pages)
        return wording.explain(self._result(verdict), verdict.judgement, self._matcher.types, self._lessons)

    def _verdict(self, pages: Iterable[PageFeatures]) -> _Verdict:
        remaining = iter(pages)
        seen = [next(remaining)]
        first = self._read(seen, range(JOINED))
        if first.status is Status.ACCEPTED:
            return first
        for page in islice(remaining, LATER_PAGES):
            seen.append(page)
            # The first page may be a cover sheet, or the back of the sheet.
            later = self._read([page], range(COVERED_STAGES))
            agrees = later.judgement.match.best == first.judgement.match.best
            if later.status is Status.ACCEPTED and (agrees or first.status is Status.UNKNOWN):
                is_cover = agrees or sum(seen[0].costs) <= COVER_LENGTH
                return later if is_cover else _Verdict(Status.REVIEW, later.judgement, mixed=True)
            if self._policy.hopeless(first.judgement) and sum(page.costs) > NOTE_LENGTH:
                return first
        joined = self._read(seen, [JOINED]) if len(seen) > 1 else first
        return joined if joined.status is Status.ACCEPTED else first

    def _read(self, pages: Sequence[PageFeatures], stages: Iterable[int]) -> _Verdict:
        looks = self._matcher.compare_look(pages[0].look)
        for stage in stages:
            seen = view(pages, stage)
            judgement = judge(self._matcher.match(looks, seen, stage), seen, stage)
            status = self._policy.status(self._matcher.types[judgement.match.best], judgement)
            if status is Status.ACCEPTED or self._policy.hopeless(judgement):
                break
        return _Verdict(status, judgement)

    def _result(self, verdict: _Verdict) -> Result:
        beliefs, best, types = verdict.judgement.beliefs, verdict.judgement.match.best, self._matcher.types
        ranked = np.argsort(-(verdict.judgement.match.text + verdict.judgement.match.look), kind="stable")
        candidates = tuple(
            Candidate(types[k], round(float(beliefs.belief[k]), 4), round(float(beliefs.plausibility[k]), 4))
            for k in ranked[:CANDIDATES]
        )
        return Result(
            status=verdict.status,
            type=types[best] if verdict.status is Status.ACCEPTED else None,
            best=types[best],
            confidence=round(float(beliefs.probability[best]), 4),
            candidates=candidates,
            reason=wording.reason(verdict.status, verdict.judgement, candidates, verdict.mixed),
        )
