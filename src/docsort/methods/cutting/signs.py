"""The signs that a page starts a document, and what each is worth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docsort.features import cues, look
from docsort.features.page_summary import PageSummary
from docsort.features.paper import PAPERS, misfit
from docsort.methods.cutting.samples import LOOK_POWER, Resemblance
from docsort.results import Result

SAME_SIZE = 0.0005  # Two sides of one sheet differ by a pixel or two.
OTHER_SIZE = 0.03  # Pages of one document hardly ever differ by more, whichever way they lie.
RAREST = 0.02  # The share of a batch below which a size tells no more.
CLEAR_LEAD = 0.15  # In nearness. On one letterhead, first and later pages differ by about this much.
FAR = 0.2  # No page of the corpora that is less near to a first page is accepted.
FEW_LINES = 15
LARGE_PRINT = 0.35  # A line that is taller than the usual one by so much is surely a heading.
_PRIOR_PAGES = 3  # Further pages, without which any size would be rare in a small batch.


class Signs(NamedTuple):
    """The signs for and against a cut before a page.

    Each is from 0 to 1, except that `lead` and `ending` may be negative.
    """

    base: float = 0
    # Of the page alone.
    recognised: float = 0  # The model's confidence in it, as a document.
    first_text: float = 0  # Its nearness to the examples' first pages,
    first_look: float = 0
    later_text: float = 0  # and to their later ones.
    later_look: float = 0
    lead: float = 0  # Which is nearer, where both are near.
    page_one: float = 0
    later_number: float = 0
    sequel: float = 0  # It calls itself a continuation or an attachment.
    heading: float = 0
    prose: float = 0  # It starts with no heading,
    midway: float = 0  # or even in mid-sentence.
    dated: float = 0
    addressed: float = 0
    bare: float = 0  # It has hardly any text.
    # Beside the page before.
    more_to_come: float = 0  # That one says so,
    was_last: float = 0  # or says that it is the last.
    same_size: float = 0  # By how rare that is in this batch.
    same_size_unrecognised: float = 0
    other_size: float = 0
    same_look: float = 0
    same_figures: float = 0  # Such as an invoice's number, or the time of a stamp.
    # Within the document so far.
    ending: float = 0  # By how long its type's examples are.
    own_text: float = 0  # The nearness to the later pages of its own type.
    own_look: float = 0


# In log odds of a cut. From benchmarks/fit_cuts.py.
WORTH = Signs(
    base=-0.7, recognised=1.3, first_text=3.7, first_look=5.0, later_text=-3.3, later_look=-4.4, lead=2.2,
    page_one=4.0, later_number=-7.0, sequel=-6.0, heading=1.2, prose=-1.1, midway=-4.6, dated=0.7,
    addressed=2.1, bare=-0.5, more_to_come=-3.6, was_last=2.6, same_size=-0.5, same_size_unrecognised=-2.7,
    other_size=4.0, same_look=-2.7, same_figures=-6.6, ending=0.3, own_text=-3.4, own_look=-0.5,
)  # fmt: skip


@dataclass(frozen=True)
class PageEvidence:
    """All that is known of one page of a batch: what was read, what it resembles, and the model's answer."""

    summary: PageSummary
    resemblance: Resemblance
    result: Result | None  # If it were a document. None if the model was not asked.


def is_worth_asking(page: PageSummary, near: Resemblance) -> bool:
    """Return whether a page may start a document, and so is worth classifying.

    The model reads furthest where it finds nothing, which is wasted on a page that starts no document.
    """
    is_later = page.numbering and page.numbering.total and page.numbering.page > 1
    return not is_later and near.first.both >= max(near.any_later.both, FAR)


def signs(previous: PageEvidence, now: PageEvidence) -> Signs:
    """Return the signs of a cut between two pages.

    Those that need the whole batch or the document so far are left at 0.
    """
    page, first, later = now.summary, now.resemblance.first, now.resemblance.any_later
    before, last = previous.summary, previous.summary.numbering
    # A later page on the same letterhead passes for a document too.
    result = now.result if first.both >= later.both else None
    earlier, own = previous.resemblance.figures, now.resemblance.figures
    large, heading = min(max(page.heading - 1, 0) / LARGE_PRINT, 1), "\n".join(page.top + page.head)
    return Signs(
        base=1,
        recognised=result.confidence if result else 0,
        first_text=first.text,
        first_look=first.look,
        later_text=later.text,
        later_look=later.look,
        lead=math.tanh((first.both - later.both) / CLEAR_LEAD) * min(first.text, later.text),
        page_one=bool(page.numbering and page.numbering.page == 1),
        later_number=bool(page.numbering and page.numbering.page > 1),
        sequel=bool(cues.CONTINUATION.search(heading)),
        heading=large,
        prose=bool(page.opening) * (1 - large),
        midway=bool(cues.MIDWAY.search(page.opening)),
        dated=bool(cues.DATE.search(heading)),
        addressed=bool(cues.ADDRESS.search(heading)),
        bare=math.exp(-page.lines / FEW_LINES),
        more_to_come=bool(last and last.page < (last.total or 0))
        or any(map(cues.UNFINISHED.search, before.foot)),
        was_last=bool(last and last.page == last.total),
        other_size=min(misfit(page.size, before.size) / OTHER_SIZE, 1),
        same_look=float(look.likeness(page.look[None], before.look[None])[0, 0]) ** LOOK_POWER,
        same_figures=2 * len(earlier & own) / (len(earlier) + len(own) + 1),
    )


def with_sizes(found: Sequence[Signs], sizes: Sequence[tuple[float, float]]) -> list[Signs]:
    """Return the signs of each page but the first, with those of an equal size filled in.

    A feeder that crops to the paper shows which pages are one sheet.
    """
    logs, completed = np.log(sizes), []
    for index, each in enumerate(found, 1):
        apart = np.abs(logs - logs[index]).max(axis=1)
        as_near = np.count_nonzero(apart <= apart[index - 1] + SAME_SIZE) - 2
        usual = apart[index - 1] > OTHER_SIZE / 3 or _is_standard(sizes[index])
        rarity = math.log(
            max((as_near + _PRIOR_PAGES * usual) / (len(logs) - 2 + _PRIOR_PAGES), RAREST), RAREST
        )
        unrecognised = rarity * (1 - each.recognised)
        completed.append(each._replace(same_size=rarity, same_size_unrecognised=unrecognised))
    return completed


def _is_standard(size: tuple[float, float]) -> bool:
    """Return whether a size has a standard paper's shape, since a file may not know its resolution."""
    return any(abs(size[1] / size[0] * short / long - 1) < OTHER_SIZE for short, long in PAPERS.values())
