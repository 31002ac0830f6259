"""Telling two forms of one sender apart, when only one was taught.

Their letterhead then passes for telling text, and no score exposes the stranger. In a stream it would never
be asked about. So a wordy page has to show more, the less of its type's heading other types account for.
The values were chosen on models of many types that lacked one of two look-alike forms.
"""

from docsort.features.look import proportion
from docsort.features.pages import TITLED_SHAPE, PageFeatures
from docsort.methods.default.matching import Match
from docsort.methods.default.views import FIRST_PAGE

WORDY = 700  # About 1,400 characters, on a page that is no till roll.
GLANCE = 4.5  # Added to the safety that the first two stages need.

# Above this `Match.unshared`, the text that the examples share must be there:
PARTLY_SHARED = 0.16
MOST_MISSING = 0.5  # all but about one gram of it, for reading to stop early,
MOST_LACKING, LACKING_BY_CHANCE = 0.25, 0.6  # and most of it in the end. A few examples share much by chance.

# Above this, the page must also be near one of the examples: for reading to stop early, and in the end.
HARDLY_SHARED = 0.4
NEAR_EARLY, NEAR_AT_LAST = 0.9, 0.61
LITTLE_FOUND = 2.0  # With under seven telling grams found, the lower share asks for that too.
# For a type of under five examples: what is added to the share, and the first stage that may settle it.
YOUNG, PAST_LETTERHEAD = 0.1, 3


def is_wordy(page: PageFeatures) -> bool:
    return sum(page.costs) > WORDY and proportion(page.look) >= TITLED_SHAPE


def may_be_sibling(match: Match) -> bool:
    fit, early = match.fit, match.stage < FIRST_PAGE
    lacks = (
        early and fit.missing > MOST_MISSING
    ) or fit.lacking > MOST_LACKING + LACKING_BY_CHANCE * fit.scarcity
    far = match.nearness < (NEAR_EARLY if early else NEAR_AT_LAST)
    far |= fit.scarcity > 0 and match.stage < PAST_LETTERHEAD
    if not (lacks or far):
        return False
    unshared = match.unshared + YOUNG * (fit.scarcity > 0)
    return unshared > (PARTLY_SHARED if lacks or fit.found < LITTLE_FOUND else HARDLY_SHARED)
