"""Verifies a page against a layout: which fixed lines are there, and what stands in the place of the rest."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.methods.default.fixed_lines import FixedLine
from docsort.methods.default.kind_words import kinds_named
from docsort.methods.default.layouts import TypeLayout
from docsort.methods.default.page_lines import ALONE, PageLines
from docsort.methods.default.placement import Placement, pair_up, place
from docsort.methods.default.spelling import (
    SAME_LINE,
    WORD,
    code_in,
    longest_word,
    runs,
    similarity,
    unmatched,
)
from docsort.methods.default.terms import Indices

Flags = NDArray[np.bool_]

NO_LINE = -1
# A fixed line may stand so many line heights from its place, and further by as much as it does on the
# examples. An added line of address moves all that follows it.
REACH = 3.5


class Difference(NamedTuple):
    """How a line of the page differs from a fixed line."""

    lost: str  # The fixed line's letters that it lacks, with spaces for the others.
    lost_share: float
    foreign: int  # The length of the word in it that no example has there.
    other_kind: bool = False  # The fixed line names a kind of document, and it names another.
    other_code: bool = False  # The fixed line has a short number, and it has another.

    @property
    def is_slight(self) -> bool:
        """Whether it is no more than misread letters."""
        return (
            max(longest_word(self.lost), self.foreign) < WORD
            and self.lost_share < 1 / 3
            and not (self.other_kind or self.other_code)
        )


class Change(NamedTuple):
    """A fixed line that is not there as the examples have it."""

    fixed: int
    shown: int  # The line of the page that stands in its place, or `NO_LINE`.
    difference: Difference
    moved: bool  # The line is on the page, but far from its place.


class Unread(NamedTuple):
    """A fixed line that may be one of the page's unread lines."""

    fixed: int
    likeliest: int
    surprise: float  # From 0, if that line has its place and size, to 1.


@dataclass(frozen=True)
class Verification:
    """A layout's fixed lines, each found, changed or unread. Lines are given by their indices."""

    layout: TypeLayout
    page: PageLines
    found: dict[int, int]  # The line of the page, for each fixed line that was found.
    changed: list[Change]
    unread: list[Unread]
    placed: Placement  # Where the fixed lines fall on the page, and after them all of the example's lines.

    @cached_property
    def added(self) -> list[int]:
        """The read lines that name a kind of document which the examples do not."""
        known, explained = self.layout.known_kinds, set(self.found.values())
        lines = self.page.read.items()
        return [index for index, line in lines if kinds_named(line.text) - known and index not in explained]

    @cached_property
    def unexpected(self) -> Indices:
        """The unread lines that stand where the example has none."""
        return np.flatnonzero(self.page.unread & ~self.placed.overlaps(self.page.boxes).any(axis=0))


def verify(layout: TypeLayout, page: PageLines) -> Verification:
    """Compare the lines of a page that have been read with a layout's fixed lines. It reads no more."""
    worded = page.worded()
    alike = np.zeros((len(layout.lines), len(page.boxes)))
    alike[:, worded] = similarity([e.wording for e in layout.lines], [page.read[k].wording for k in worded])
    pairs = pair_up(alike * (alike > SAME_LINE), layout.boxes, page.boxes)
    placed = place(np.concatenate([layout.boxes, layout.example.boxes]), page.boxes, pairs)
    in_place, in_reach, distance = _candidates(layout, page, placed.first(len(layout.lines)))
    elsewhere = dict(pairs.tolist())
    nearby = dict(pair_up(alike * in_reach, placed.boxes(), page.boxes).tolist())

    # For each fixed line: the likeliest unread line, and the read line in its place that no other explains.
    spare = np.zeros(len(page.boxes), bool)
    spare[list(page.read.keys() - nearby.values())] = True
    likeliest, least = _least(np.where(page.unread, distance, np.inf))
    standing, _ = _least(np.where(in_place & spare, -alike, np.inf))

    found, changed, unread = {}, [], []
    for k, line in enumerate(layout.lines):
        is_pending = likeliest[k] != NO_LINE
        if is_pending and k not in nearby:
            unread.append(Unread(k, likeliest[k], min(least[k], 1)))
            continue
        shown = nearby.get(k, elsewhere.get(k, NO_LINE) if standing[k] == NO_LINE else standing[k])
        difference = _difference(line, page, shown)
        if difference.is_slight:
            found[k] = shown
        elif is_pending and (in_place[k, likeliest[k]] or not in_place[k, shown]):
            unread.append(Unread(k, likeliest[k], 1))  # The rest of the line, or the line itself, is unread.
        else:
            changed.append(Change(k, shown, difference, moved=elsewhere.get(k, shown) != shown))
    return Verification(layout, page, found, changed, unread, placed)


def _candidates(layout: TypeLayout, page: PageLines, placed: Placement) -> tuple[Flags, Flags, Vector]:
    """Return three things for each fixed line and each line of the page, from their boxes alone.

    They are whether it stands in the fixed line's place, whether it is within reach of that, and how far
    it is from the fixed line in place and size. That is infinite for a line that is not worth reading for it.
    """
    in_place = placed.overlaps(page.boxes)
    across, down = placed.offsets(page.boxes)
    down /= (REACH + 1.5 * layout.drift)[:, None]
    misfit = np.abs(page.boxes[:, 2] - placed.width[:, None]) / (placed.height + placed.width / 10)[:, None]
    misfit += (np.abs(page.surroundings.isolation - layout.traits["isolated"][:, None]) - 0.25).clip(0)
    same_shape = (misfit < 1) & (across < 2)
    # A line that stands alone and never moves is not looked for nearby, while another line has its place.
    is_taken = (layout.traits["isolated"] >= ALONE) & (layout.drift < 1) & in_place.any(axis=1)
    in_reach = np.where(is_taken[:, None], in_place, down < 1)
    return in_place, in_reach, np.where(in_place | same_shape, misfit + across / 2 + down, np.inf)


def _least(values: Vector) -> tuple[list[int], list[float]]:
    """Return the column and the value of each row's least finite entry, or `NO_LINE`."""
    least = values.min(axis=1, initial=np.inf)
    columns = values.argmin(axis=1) if values.size else np.zeros(len(values), np.intp)
    return np.where(np.isfinite(least), columns, NO_LINE).tolist(), least.tolist()


def _difference(line: FixedLine, page: PageLines, index: int) -> Difference:
    if index == NO_LINE:
        return Difference(line.steady, 1.0, 0)
    text, wording, _ = page.read[index]
    code = code_in(text) if line.code else ""
    other_code = code not in line.code and line.code not in code
    if wording == line.wording:
        return Difference("", 0.0, 0, other_code=other_code)
    lost = unmatched(line.steady, runs(page.row_wording(index)))
    lost_share = len(lost.replace(" ", "")) / len(line.steady.replace(" ", ""))
    strange = unmatched(wording, line.reference)
    count = len(strange.replace(" ", ""))
    # Misread letters are few. Where many differ, a run that two names share by chance does not part them.
    foreign = max(0, (count if count > len(wording) / 4 else longest_word(strange)) - line.free)
    other_kind = bool(line.kinds and kinds_named(text) - line.kinds)
    return Difference(lost, lost_share, foreign, other_kind, other_code)
