"""The signals that a file holds a second document: on another page, or on the rest of the same sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from docsort.features import cues, ink_map, look
from docsort.features.pages import TITLED_SHAPE, PageFeatures
from docsort.features.text import wording
from docsort.methods.default.doubts import Decision, Doubt
from docsort.methods.default.example_features import ExampleFeatures, ink_maps_of
from docsort.methods.default.judging import LIKELY, Judgement, case_of
from docsort.methods.default.kind_words import kinds_named
from docsort.methods.default.page_lines import PageLines
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.spelling import is_worded, share_within
from docsort.methods.default.verification import Verification
from docsort.methods.default.views import COVER_LENGTH, HEADING_STAGE, LATER_BUDGET, top_grams, whole_pages

# The most that sizes differ: between the sides of a sheet that a feeder has cropped, and within one paper.
SAME_SHEET, SAME_PAPER = 0.006, 0.01
INKED_ALIKE = 0.7  # It spares three in four later pages of forms, and passes about one first page in 100.
NEARLY_AS_ALIKE = 0.7  # An example starts as a file does if it has this share of the nearest one's likeness.
SIZEABLE = 0.15  # The share of a sheet's text that may be a document of its own.
WIDE_GAP = 3  # In line heights. Two papers that lie one above the other leave at least this between them.


@dataclass(frozen=True)
class StartLikeness:
    """How much the top of a page is like the start of each type that it may be of, from 0 to 1."""

    chances: dict[str, float]

    @classmethod
    def of(cls, page: PageFeatures, examples: Shortlists, decision: Decision) -> StartLikeness:
        """Read the top of a page, and weigh its likeness to the examples' first pages."""
        [match] = examples.matches([page], [HEADING_STAGE])
        cases = {match.matcher.types[each.label]: case_of(each, decision) for each in match.contenders}
        return cls({type: case.chance(Doubt.LIKENESS) for type, case in cases.items()})

    def signals(self, type: str) -> dict[str, float]:
        """Return how much it is like the start of this type, and of any other."""
        others = (chance for name, chance in self.chances.items() if name != type)
        return {"starts_type": self.chances.get(type, 0), "starts_other": max(others, default=0)}

    @property
    def is_likely(self) -> bool:
        """Whether it is likely to be the start of any known type."""
        return max(self.chances.values()) >= LIKELY

    @property
    def best(self) -> str:
        """The type whose start it is most like."""
        return max(self.chances, key=self.chances.__getitem__)


def needs_no_closer_look(judgement: Judgement) -> bool:
    """Return whether the pages behind the judged one plainly belong to it, by their size and ink alone.

    Such a page is inked like a later page of the type's examples, or is the back of a slip as theirs are.
    Finding and reading its text would double the time that a document takes.
    """
    maps, examples = ink_maps_of(judgement.page.page), judgement.match.matcher.examples
    if len(maps) < 2:
        return False
    own = [each.ink_maps for each in examples if each.type == judgement.type]
    later = np.concatenate([each[1:] for each in own])
    firsts = np.concatenate([each.ink_maps[:1] for each in examples])
    as_later, as_first = (ink_map.likeness(maps[1:], each).max(axis=1, initial=0) for each in (later, firsts))
    if _is_one_slip(maps) and any(map(_is_one_slip, own)) and as_first.max() < INKED_ALIKE:
        return True
    return bool(_size_spread(maps) <= SAME_PAPER and np.all(as_later >= np.maximum(as_first, INKED_ALIKE)))


def _is_one_slip(maps: NDArray[np.void]) -> bool:
    """Return whether these pages may be the two sides of one piece of paper, cropped by a feeder."""
    return len(maps) == 2 and bool(maps["cut_to_paper"][0]) and _size_spread(maps) <= SAME_SHEET


def _size_spread(maps: NDArray[np.void]) -> float:
    return float(np.abs(maps["size"] / maps["size"][0] - 1).max())


def other_page_signals(
    page: PageFeatures, place: int, start: StartLikeness, judgement: Judgement
) -> dict[str, float]:
    """Return how much a page seems to be a document of its own, beside the page that was judged.

    `place` is its index among the pages that are looked at.
    """
    matcher, type, case = judgement.match.matcher, judgement.type, judgement.best
    own = [each for each in matcher.examples if each.type == type]
    others = [each for each in matcher.examples if each.type != type]
    nearness = judgement.match.likeness[case.contender.neighbours]
    alike = case.contender.neighbours[nearness >= NEARLY_AS_ALIKE * nearness[0]]
    neighbours = [matcher.examples[index] for index in alike]
    in_front = page.number < judgement.page.page.number
    known = [(each, k) for each in own for k in range(1, len(each.pages))]
    if in_front:
        main = top_grams(judgement.page.page)
        known += [(each, 0) for each in own if _cover_sign(each, main) > 0]
    readings, grams = page.readings(page.within(LATER_BUDGET)), top_grams(page)
    lines = [reading.text for reading in readings]
    text, numbering = "\n".join(lines), cues.numbering(lines)
    known_kinds = case.verification.layout.known_kinds if case.verification else frozenset()
    return start.signals(type) | {
        "in_front": in_front,
        "long_in_front": in_front * min(1, sum(page.costs) / COVER_LENGTH) ** 2,
        "text_known": _most_alike(grams, (each.page_tops[k] for each, k in known)),
        "look_known": _most_alike_look(page, [each.pages[k] for each, k in known]),
        "text_of_other": _most_alike(grams, (top for each in others for top in each.page_tops[1:])),
        "text_of_first": _most_alike(grams, (each.page_tops[0] for each in own)),
        "look_of_first": _most_alike_look(page, [each.pages[0] for each in own]),
        "examples_go_on": fmean(len(each.pages) > 1 for each in neighbours),
        "examples_agree": _agreement(neighbours, place),
        # The page that was judged may be a cover, which says nothing of what stands behind it.
        "behind_cover": max(0, *(_cover_sign(neighbours[0], each.page_tops[0]) for each in own)),
        "main_page_short": max(0, 1 - sum(judgement.page.page.costs) / COVER_LENGTH),
        "continues": bool(numbering and numbering.page > 1) or bool(cues.CONTINUATION.search(text)),
        "other_kind": bool(kinds_named(text) - known_kinds),
        "dated": bool(cues.DATE.search(text)),
        "addressed": bool(cues.ADDRESS.search(text)),
        "legible": fmean([reading.confidence**4 for reading in readings] or [0]),
        "lines": np.log1p(len(page.costs)) / 4,
        "till_roll": look.proportion(page.look) < TITLED_SHAPE,
    }


def rest_of_sheet(checked: Verification) -> tuple[PageFeatures, dict[str, float]] | None:
    """Return the part of the page that lies outside the layout, if it is sizeable, and how it lies there."""
    page, placed = checked.page, checked.placed
    if not checked.found:
        return None
    x, y, width, height = page.boxes.T
    left, right = (placed.x - placed.width / 2).min(), (placed.x + placed.width / 2).max()
    shares = page.lengths / page.lengths.sum()
    beside = (x < left) | (x > right)
    below = _below_widest_gap(page, shares) & (y.max() > (1 + SIZEABLE) * placed.y.min(axis=0).max())
    outside = beside if shares @ beside >= SIZEABLE else below
    if shares @ outside < SIZEABLE:
        return None
    # Two papers leave a clear band between them, which no line of either crosses.
    starts, ends = x - width / 2, x + width / 2
    crossing = np.maximum(starts, starts[outside].min()) < np.minimum(ends, ends[outside].max()) - height
    signals = {
        "beside": float(outside is beside),
        "share": float(shares @ outside),
        "crossing": float(shares @ (crossing & ~outside)) * (outside is beside),
        "lines_found": float(np.log1p(len(checked.found)) / 3),
        "found_there": fmean(outside[index] for index in checked.found.values()),
    }
    part = _part(page, np.flatnonzero(outside).tolist())
    wordings = [*filter(is_worded, map(wording, part.lines(LATER_BUDGET)))]
    signals["text_known"] = fmean([share_within(each, checked.layout.known_runs) for each in wordings] or [1])
    return part, signals


def _below_widest_gap(page: PageLines, shares: np.ndarray) -> np.ndarray:
    """Return which lines lie below the widest empty band that has a sizeable part on both sides."""
    order = np.argsort(page.boxes[:, 1], kind="stable")
    heights, above = page.boxes[order, 1], shares[order].cumsum()[:-1]
    gaps = np.diff(heights) / np.median(page.boxes[:, 3]) * ((above > SIZEABLE) & (above < 1 - SIZEABLE))
    edge = heights[gaps.argmax()] if gaps.max(initial=0) >= WIDE_GAP else np.inf
    return np.asarray(page.boxes[:, 1] > edge)


def _part(page: PageLines, lines: Sequence[int]) -> PageFeatures:
    """Return some lines of a page as a page of their own. It has only those that an example would keep."""
    whole, kept = page.page, [index for index in lines if page.unread[index] or index in page.read]
    return replace(
        whole,
        costs=[whole.costs[index] for index in kept],
        boxes=whole.boxes[kept],
        readings=lambda indices: whole.readings([kept[index] for index in indices]),
    )


def _cover_sign(example: ExampleFeatures, main: frozenset[int]) -> float:
    """Return how much more an example is like a main page behind a short first page than on that page."""
    first, *later = example.page_tops[: len(whole_pages(example.pages))]
    return _most_alike(main, later) - _overlap(main, first)


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) + 1)


def _most_alike(grams: frozenset[int], others: Iterable[frozenset[int]]) -> float:
    return max((_overlap(grams, other) for other in others), default=0)


def _most_alike_look(page: PageFeatures, others: Sequence[PageFeatures]) -> float:
    if not others:
        return 0
    return float(look.likeness(page.look[None], np.array([each.look for each in others])).max()) ** 4


def _agreement(examples: Sequence[ExampleFeatures], place: int) -> float:
    """Return how alike the examples' pages at this place are. One that has none is like no other."""
    tops = [each.page_tops[place] if len(each.pages) > place else frozenset() for each in examples]
    return fmean([_overlap(one, other) for one, other in pairwise(tops)] or [0])
