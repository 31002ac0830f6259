"""Weighs every doubt about each contending type, which gives each type's chance and what to read next."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.methods.default.doubts import Decision, Doubt, Signals, as_signals
from docsort.methods.default.line_signals import line_signals
from docsort.methods.default.matching import Contender, Match
from docsort.methods.default.page_lines import ALONE, PageLines
from docsort.methods.default.regression import SUSPECT_MARGIN
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.verification import Verification, verify

# These bound the work, in units of penalty. They were chosen for speed, where they cost no accuracy.
UNLIKELY = 3.5  # A type with more against it is not verified, and no line is read for it.
WORTH_READING = 0.004  # A line is read if leaving it unread costs more.
TITLE = 0.4  # A fixed line is a title if this share of it names a kind of document.
LIKELY = 0.3  # A type with a lower chance than this is a long shot.
# A correction that is clearly the nearest example counts as so many rival types that fit. The confidence in
# the likeliest type is then about a half.
CORRECTION_AS_RIVALS = 3

UNREAD_DOUBTS = (Doubt.UNREAD_LINE, Doubt.UNEXPECTED_LINE)


@dataclass(frozen=True)
class Case:
    """All that speaks against one type. Each doubt has a row of signals, and a penalty, for each instance."""

    contender: Contender
    verification: Verification | None
    signals: dict[Doubt, Signals]
    penalties: dict[Doubt, Vector]

    def penalty(self, *doubts: Doubt) -> float:
        """Return the sum of the penalties of these doubts, or of all."""
        return sum(
            float(each.sum()) for doubt, each in self.penalties.items() if doubt in doubts or not doubts
        )

    def chance(self, *doubts: Doubt) -> float:
        """Return the chance, on the mix that the doubts were fitted on, that none of these holds."""
        return math.exp(-self.penalty(*doubts))

    def joined(self, signals: dict[Doubt, Signals], decision: Decision) -> Case:
        """Return the case with further doubts."""
        penalties = {doubt: decision.penalties(doubt, rows) for doubt, rows in signals.items()}
        return replace(self, signals=self.signals | signals, penalties=self.penalties | penalties)

    def unread_lines(self) -> dict[int, float]:
        """Return the page's lines that could still refute the type, each with its penalty."""
        if not self.verification or self.penalty() - self.penalty(*UNREAD_DOUBTS) > UNLIKELY / 2:
            return {}
        checked = self.verification
        lines = [each.likeliest for each in checked.unread] + checked.unexpected.tolist()
        # What may be a title is read however small its doubt: a known one, or a new line that stands alone.
        new = self.signals[Doubt.UNEXPECTED_LINE]
        stands_alone = (new["isolated"] >= ALONE) & (new["follows"] + new["short"] == 0)
        may_be_title = np.concatenate([self.signals[Doubt.UNREAD_LINE]["names_kind"] > TITLE, stands_alone])
        penalties = np.concatenate([self.penalties[doubt] for doubt in UNREAD_DOUBTS])
        penalties = np.maximum(penalties, 2 * WORTH_READING * may_be_title)
        return {
            lines[k]: penalties[k] for k in np.argsort(penalties).tolist() if penalties[k] > WORTH_READING
        }


@dataclass(frozen=True)
class Judgement:
    """The cases against the contending types, on what has been read of a page so far."""

    decision: Decision
    match: Match
    page: PageLines
    cases: list[Case]  # That of the likeliest type comes first.

    @property
    def best(self) -> Case:
        """The case against the likeliest type."""
        return self.cases[0]

    @property
    def type(self) -> str:
        """The likeliest type."""
        return self.type_of(self.best)

    @property
    def confidence(self) -> float:
        """The chance that the likeliest type is right."""
        return float(self.chances[0])

    @cached_property
    def penalties(self) -> Vector:
        """Each case's whole penalty. Types that all fit share the chance, which adds to each.

        A suspect example may be a person's correction, so it takes a share where it is the nearest.
        """
        alone = np.array([case.penalty() for case in self.cases])
        correction = min(max(self.suspect_lead / SUSPECT_MARGIN, 0), CORRECTION_AS_RIVALS)
        return np.asarray(alone + np.log(max(1, np.exp(-alone).sum() + correction)))

    @cached_property
    def suspect_lead(self) -> float:
        """How much nearer a suspect example of another type is than any example of the likeliest type."""
        return self.match.nearest_suspect(self.best.contender.label)[1]

    @cached_property
    def chances(self) -> Vector:
        """Each contending type's chance of being right. What they leave is the chance of none."""
        cases = zip(self.penalties.tolist(), self.cases, strict=True)
        chances = np.array([self.decision.chance(penalty, case.contender.signals) for penalty, case in cases])
        chances = np.minimum(chances, chances[0])
        rivals = chances[1:].sum()
        chances[1:] *= min(1, (1 - chances[0]) / rivals) if rivals else 1
        return np.asarray(chances)

    @property
    def resemblance(self) -> float:
        """The chance of any known type by likeness alone."""
        return sum(case.chance(Doubt.LIKENESS) for case in self.cases)

    def type_of(self, case: Case) -> str:
        """Return the name of a case's type."""
        return self.match.matcher.types[case.contender.label]

    def lines_to_read(self) -> list[int]:
        """Return the few unread lines that are likeliest to refute a contending type."""
        penalties: dict[int, float] = {}
        for case in self.cases:
            penalties |= {
                line: max(each, penalties.get(line, 0)) for line, each in case.unread_lines().items()
            }
        most = max(penalties.values(), default=0)
        return sorted(line for line, penalty in penalties.items() if penalty >= most / 4)


def judge(decision: Decision, examples: Shortlists, match: Match, page: PageLines) -> Judgement:
    """Weigh the likeness of each contending type, and verify the page against those that it may be of."""
    cases = [case_of(contender, decision) for contender in match.contenders]
    cases = [
        verified(case, decision, examples, match, page) if case.penalty() < UNLIKELY else case
        for case in cases
    ]
    likeliest = min(cases, key=Case.penalty)
    # Where no type is likely, likeness is a better guide than how far each is from being verified.
    best = likeliest if likeliest.chance() >= LIKELY else max(cases, key=_resemblance)
    return Judgement(decision, match, page, [best, *(case for case in cases if case is not best)])


def case_of(contender: Contender, decision: Decision) -> Case:
    """Return the case against a type by likeness alone."""
    return Case(contender, None, {}, {}).joined({Doubt.LIKENESS: as_signals([contender.signals])}, decision)


def verified(case: Case, decision: Decision, examples: Shortlists, match: Match, page: PageLines) -> Case:
    """Return the case with the doubts that the layout of the type's nearest example raises."""
    layout = examples.layout(match.matcher, int(case.contender.neighbours[0]))
    checked, telling = verify(layout, page), match.matcher.exclusive(case.contender.label, layout)
    return replace(case, verification=checked).joined(line_signals(checked, telling), decision)


def _resemblance(case: Case) -> float:
    """Return a key that ranks types by likeness.

    Among types with close scores, the one with more of its telling text found is the likelier.
    """
    return case.contender.signals["score"] + case.contender.signals["heading_found"] / 2
