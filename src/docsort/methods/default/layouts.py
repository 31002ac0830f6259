"""Aligns the examples of a type, to find the fixed lines of each of its layouts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from docsort.evidence.beliefs import Vector
from docsort.methods.default.fixed_lines import TITLE_LETTERS, FixedLine, fixed_line
from docsort.methods.default.kind_words import kinds_named
from docsort.methods.default.page_lines import PageLines
from docsort.methods.default.placement import pair_up, place
from docsort.methods.default.spelling import SAME_LINE, WORD, runs, share_within, similarity
from docsort.methods.default.terms import Indices

SAME_LAYOUT = 0.3  # Two examples have one layout if this share of the shorter one's lines is in place.


@dataclass(frozen=True, eq=False)
class TypeLayout:
    """The lines that most examples have which are laid out like one of them, or most of the whole type."""

    lines: list[FixedLine]
    boxes: Vector
    drift: Vector  # How far each line moves up or down between the examples, in its own heights.
    traits: dict[str, Vector]  # Each trait's value for each line, from 0 to 1.
    example: PageLines  # The one whose measures the boxes are in.
    examples: int  # How many have this layout.
    share: float  # Their share of the type's examples.
    known_runs: frozenset[str]  # The text of all the type's examples.
    known_kinds: frozenset[str]  # The kinds of document that they name.


class AlignedExamples:
    """A few examples of one type, with their lines aligned by text and place."""

    def __init__(self, pages: Sequence[PageLines]) -> None:
        self._pages = pages
        # A row for each distinct line, and a column for each example: the line's index there, or -1.
        self._table = _aligned(pages)
        self._has = self._table >= 0
        self._runs = [page.runs() for page in pages]
        self._fixed_line, self.layout = cache(self._fixed_line_in), cache(self._layout_of)

    def _layout_of(self, number: int) -> TypeLayout:
        """Return the layout of one example."""
        has, count, example = self._has, len(self._pages), self._pages[number]
        boxes, in_place, shifts = map(
            np.array, zip(*(self._laid_over(k, number) for k in range(count)), strict=True)
        )
        alike = in_place.sum(axis=1) >= SAME_LAYOUT * np.minimum(has.sum(axis=0), has[:, number].sum()).clip(
            1
        )
        alike[number] = True
        examples, agreeing, holding = int(alike.sum()), has[:, alike].sum(axis=1), has.sum(axis=1)
        # A lone example may be a mistake, so its layout must also have what most of the type has, such as
        # the sender's name. That does not go for a title, since each layout has its own.
        of_layout, of_type = 2 * agreeing > examples, (2 * holding > count) & (examples == 1)
        of_type[of_type] = [not self._fixed_line(row).kinds for row in np.flatnonzero(of_type).tolist()]
        rows = np.flatnonzero(of_layout | of_type)
        lines = [self._fixed_line(row) for row in rows.tolist()]
        # A line that this example lacks is placed by another, of the same layout if there is one.
        source = np.where(has[rows, number], number, (has[rows] * (1 + alike)).argmax(axis=1))
        in_type = np.array(
            [self._share_with(line, row) for line, row in zip(lines, rows.tolist(), strict=True)]
        )
        starts = Counter(run for line in example.read.values() for run in runs(line.wording, WORD + 1))
        traits = {name: np.array([line.traits[name] for line in lines]) for name in FixedLine.TRAITS} | {
            "in_layout": agreeing[rows] / examples,
            "in_place": in_place[alike][:, rows].sum(axis=0).clip(1) / (examples + 1),
            "whole_line": holding[rows] / (count + 1),
            "in_type": in_type,
            "in_all": in_type**4 * (1 - 1 / count),
            "repeated": np.array([starts[line.wording[: WORD + 1]] > 1 for line in lines], float),
        }
        firm_sizes = traits["large"] * (traits["in_type"] > 0.5) * (1 - traits["short"])
        traits["largest"] = (firm_sizes / (firm_sizes.max(initial=0) + 0.05)) ** 2
        placed = boxes[source, rows]
        drift = np.abs(shifts[alike][:, rows]).max(axis=0) / placed[:, 3]
        known_kinds = _kinds_in(example) | self._common_kinds
        return TypeLayout(
            lines, placed, drift, traits, example, examples, examples / count, self._known_runs, known_kinds
        )

    def _laid_over(self, other: int, number: int) -> tuple[Vector, NDArray[np.bool_], Vector]:
        """Lay one example over another, and return three things for each row of the table.

        They are the line's box, whether it is in its place, and how far it has moved down.
        """
        page, example, table = self._pages[other], self._pages[number], self._table
        boxes, in_place, shifts = np.zeros((len(table), 4)), np.zeros(len(table), bool), np.zeros(len(table))
        own, both = self._has[:, other], self._has[:, other] & self._has[:, number]
        pairs = table[both][:, [other, number]]
        placed = place(page.boxes, example.boxes, pairs)
        boxes[own] = placed.boxes()[table[own, other]]
        if len(pairs):
            here, there = pairs.T
            in_place[both] = placed.overlaps(example.boxes)[here, there]
            moved = placed.width[0] / page.boxes[0, 2] * page.boxes[here, 1] - example.boxes[there, 1]
            shifts[both] = moved - moved[example.boxes[there, 1].argmin()]
        return boxes, in_place, shifts

    def _fixed_line_in(self, row: int) -> FixedLine:
        holders = zip(self._pages, self._table[row].tolist(), strict=True)
        return fixed_line([(page, index) for page, index in holders if index >= 0])

    def _share_with(self, line: FixedLine, row: int) -> float:
        """Return the share of the examples that have a line's wording, be it as a part of another line."""
        holders = zip(self._has[row].tolist(), self._runs, strict=True)
        return sum(has or share_within(line.wording, text) >= SAME_LINE for has, text in holders) / len(
            self._runs
        )

    @cached_property
    def _known_runs(self) -> frozenset[str]:
        return frozenset[str]().union(*self._runs)

    @cached_property
    def _common_kinds(self) -> frozenset[str]:
        """The kinds that two or more examples name. One example may be a mistake."""
        counts = Counter(kind for page in self._pages for kind in _kinds_in(page))
        return frozenset(kind for kind, count in counts.items() if count > 1)


def _aligned(pages: Sequence[PageLines]) -> Indices:
    wordings, boxes, table = list[str](), np.empty((0, 4)), list[list[int]]()
    for number, page in enumerate(pages):
        own = page.worded()
        alike = similarity(wordings, [page.read[index].wording for index in own])
        rows = {own[column]: row for row, column in pair_up(alike, boxes, page.boxes[own]).tolist()}
        new = [index for index in own if index not in rows]
        rows |= {index: len(table) + place for place, index in enumerate(new)}
        table += [[-1] * len(pages) for _ in new]
        wordings += [page.read[index].wording for index in new]
        boxes = np.concatenate([boxes, page.boxes[new]])
        for index, row in rows.items():
            table[row][number] = index
    return np.array(table, np.intp).reshape(-1, len(pages))


def _kinds_in(page: PageLines) -> frozenset[str]:
    """Return the kinds of document that a page names outside its prose."""
    short = (line for line in page.read.values() if len(line.wording) <= 2 * TITLE_LETTERS)
    return frozenset[str]().union(*(kinds_named(line.text) for line in short))
