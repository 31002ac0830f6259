"""When to accept and when to give up. Both depend on how well the examples recognise one another."""

import numpy as np

from docsort.methods.default import letterheads
from docsort.methods.default.judging import Judgement
from docsort.methods.default.matching import Match
from docsort.methods.default.regression import SUSPECT_MARGIN
from docsort.methods.default.views import FIRST_PAGE
from docsort.results import Status

# The least safety that is ever accepted, by stage. It is higher early on, when doubt costs only time.
FLOORS = (4.2, 3.4, 2.5, 1.6, 0.8, 0.8)
FEW_TYPES = 3.5  # Added over the count of types: with few, text can seem telling only for lack of rivals.
CONFUSED = 5.0  # Added in proportion to the left-out examples that got the wrong type.
UNVOUCHED_BELOW = 0.7  # One gram of a type's telling text. Without that, a document goes to review:
LONE_MISSING = 1.0  # if it rests on one odd example, which may be a mistake: two grams are missing,
TWIN_NEARNESS, TWIN_SHARE = 0.5, 0.8  # or if another type is this near, and this share as near.
UNKNOWN_ABOVE = 1.5  # The least novelty that is called unknown.
HOPELESS = (np.inf, 2.5, 1.5, 1.5, 1.5, 1.5)  # Reading stops once the novelty is past this, by stage.
HOPELESS_UNREAD = 1.0  # Added for each unit of `View.unread`.
# Added where a left-out example scores under so much for its own type. Where types vary that much, a brand
# may stand halfway down a receipt.
HOPELESS_VARIED, VARIED_BELOW = 1.5, 0.5


def status(judgement: Judgement, wordy: bool) -> Status:
    match, types = judgement.match, len(judgement.match.matcher.types)
    bar = FLOORS[match.stage] + CONFUSED * match.matcher.regression.confusion[match.best]
    bar += FEW_TYPES / types * (types > 1)  # A lone type has no score to be flattered by.
    bar += letterheads.GLANCE * (wordy and match.stage <= 1)
    if judgement.safety >= bar and not is_contested(match) and not held(match, wordy):
        return Status.ACCEPTED
    return Status.UNKNOWN if judgement.novelty >= UNKNOWN_ABOVE else Status.REVIEW


def held(match: Match, wordy: bool) -> bool:
    """Whether a person must look, however high the safety."""
    sibling = wordy and letterheads.may_be_sibling(match)
    return sibling or _rests_on_one(match) or bool(match.objection) or match.untitled


def _rests_on_one(match: Match) -> bool:
    fit = match.fit
    return fit.found < UNVOUCHED_BELOW and (
        fit.missing > LONE_MISSING or match.matcher.stands_apart(fit.neighbours[0], fit.neighbours)
    )


def is_contested(match: Match) -> bool:
    """An example of another type that is about as near may be a correction of this answer, or its twin."""
    rival, fit = match.rival_nearness, match.fit
    if match.stage < FIRST_PAGE and rival > max(0, match.nearness - SUSPECT_MARGIN):
        return True
    # What a lone example has to itself may be no more than a date or a price.
    unvouched = fit.found < UNVOUCHED_BELOW or len(fit.neighbours) == 1
    return unvouched and rival > max(TWIN_NEARNESS, TWIN_SHARE * match.nearness)


def hopeless(judgement: Judgement) -> bool:
    match = judgement.match
    varied = match.matcher.regression.weakest < VARIED_BELOW
    line = HOPELESS[match.stage] + HOPELESS_UNREAD * match.view.unread + HOPELESS_VARIED * varied
    return bool(judgement.novelty >= line)
