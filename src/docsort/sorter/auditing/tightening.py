"""The least confidence for acceptance, as a pure function of the audit's log and the tolerated rate.

The log is replayed a sitting at a time: all that was answered before the next offer was made.
The checks that raise the threshold end their period, since they were made under the old threshold.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median_low

from docsort.model import Offer
from docsort.sorter.auditing.rates import lower_bound

DEFAULT_TOLERANCE = 0.01

_GRAIN = 1e-4  # Confidences have four decimals.
_HIGHEST = 1 - _GRAIN  # At 1, a model that became a shade less sure would accept nothing.
# Of the documents that the method accepts, about this share always stays accepted, so that the audit goes on.
# It is estimated from small samples: a simulated sorter that no threshold mends kept 3% to 14%.
_LEAST_SHARE = 0.05
# Where confidence cannot single out the mistakes, a step leaves a tenth of the doubt: 99%, 99.9%, 99.99%.
_STEP = 0.1


@dataclass(frozen=True)
class Tightening:
    """A rise of the threshold, and the checks that called for it."""

    least_confidence: float
    checked: int
    wrong: int


@dataclass
class Period:
    """The checks since the last tightening, of documents that its threshold accepts."""

    tolerance: float
    tightening: Tightening | None = None
    checks: list[Offer] = field(default_factory=list)
    exceeded: bool = False

    @property
    def least_confidence(self) -> float:
        """The confidence that filing takes in this period."""
        return self.tightening.least_confidence if self.tightening else 0.0


def replay(offers: Sequence[Offer], tolerance: float | None) -> Period:
    """Return the period in force after these offers, which are in order."""
    period, share, start = Period(tolerance or DEFAULT_TOLERANCE), 1.0, 0
    numbers, wrong = [offer.number for offer in offers], 0
    answered = sorted((offer for offer in offers if offer.answer is not None), key=lambda each: each.sitting)
    for sitting, group in groupby(answered, key=lambda each: each.sitting):
        checks, new = period.checks, [each for each in group if each.confidence >= period.least_confidence]
        checks += new
        wrong += (mistakes := sum(each.wrong for each in new))
        if not (mistakes or period.exceeded):
            continue
        # Someone who only corrects mistakes, or picks among the offers, gives no random sample.
        # So the offers that were skipped have the benefit of the doubt.
        own = [each.number for each in checks]
        first, last = (min(own), max(own)) if wrong < len(checks) else (min(start + 1, *own), sitting)
        due = bisect_right(numbers, last) - bisect_left(numbers, first)
        period.exceeded = lower_bound(wrong, max(due, len(checks))) > period.tolerance
        if period.exceeded and (step := _raised(period, _LEAST_SHARE / share)):
            least, kept = step
            period = Period(period.tolerance, Tightening(least, len(checks), wrong))
            share, start, wrong = share * kept, sitting, 0
            numbers = [offer.number for offer in offers if offer.confidence >= least]
    return period


def _raised(period: Period, least_kept: float) -> tuple[float, float] | None:
    """Return a higher threshold, and the share of accepted documents that it is expected to keep."""
    confidences = sorted(each.confidence for each in period.checks)
    mistakes = sorted(each.confidence for each in period.checks if each.wrong)

    def passing(values: list[float], least: float) -> int:
        return len(values) - bisect_left(values, least)

    cuts = (round(mistake + _GRAIN, 4) for mistake in mistakes)
    enough = next(
        cut for cut in cuts if passing(mistakes, cut) <= period.tolerance * passing(confidences, cut)
    )
    doubt = min(1 - period.least_confidence, _STEP) * _STEP
    for least in (enough, min(median_low(confidences), round(1 - doubt, 4), _HIGHEST)):
        kept = passing(confidences, least) / (len(confidences) + 1)
        if period.least_confidence < least <= _HIGHEST and kept >= least_kept:
            return least, kept
    return None
