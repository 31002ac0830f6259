"""Says what became of each fixed line, in the terms that a person is shown."""

from collections.abc import Iterator
from typing import NamedTuple

from docsort.features.text import wording
from docsort.methods.default.doubts import Doubt
from docsort.methods.default.judging import TITLE, Case
from docsort.methods.default.spelling import WORD, longest_word
from docsort.methods.default.verification import NO_LINE, Change, Verification
from docsort.results import LineCheck, LineState

CLEAR = 0.6  # A line that is at least this clear was read, and not guessed at.
NOTABLE = 0.1  # A changed line with such a penalty is shown, even if few examples have it.


class CheckedLine(NamedTuple):
    """A check, with the line of the page that it is about and the penalty that it brings."""

    check: LineCheck
    line: int
    penalty: float


def checked_lines(case: Case) -> list[CheckedLine]:
    """Return the lines that speak against a type, the weightiest first, and then those that were found.

    A line that only some examples have in that place, or that they read in different ways, is left out:
    it may be an item, an amount or a misreading.
    """
    return sorted(_checked_lines(case, case.verification), key=_order) if case.verification else []


def _order(line: CheckedLine) -> tuple[bool, float]:
    return line.check.state is LineState.FOUND, -line.penalty


def _checked_lines(case: Case, checked: Verification) -> Iterator[CheckedLine]:
    layout, read = checked.layout, checked.page.read
    traits = layout.traits
    is_firm = (traits["in_layout"] == 1) & (traits["legible"] >= CLEAR)
    is_shared = is_firm & (traits["in_place"] > 0.5)
    for fixed, index in sorted(checked.found.items(), key=lambda pair: layout.boxes[pair[0], 1]):
        if is_firm[fixed] or traits["in_type"][fixed] > 0.5:
            yield CheckedLine(
                LineCheck(LineState.FOUND, layout.lines[fixed].text, read[index].text), index, 0
            )
    added = dict(zip(checked.added, case.penalties[Doubt.ADDED_LINE].tolist(), strict=True))
    for change, own in zip(checked.changed, case.penalties[Doubt.CHANGED_LINE].tolist(), strict=True):
        line, shown, state = layout.lines[change.fixed], change.shown, _state(change, checked)
        if shown == NO_LINE and added and traits["names_kind"][change.fixed] > TITLE:
            shown, state = max(added, key=added.__getitem__), LineState.REPLACED  # By a title elsewhere.
        penalty = own + added.pop(shown, 0)
        if is_shared[change.fixed] or penalty >= NOTABLE:
            seen = read[shown].text if shown != NO_LINE else ""
            yield CheckedLine(LineCheck(state, line.text, seen), shown, penalty)
    for index, penalty in added.items():
        if penalty >= NOTABLE:
            yield CheckedLine(LineCheck(LineState.ADDED, "", read[index].text), index, penalty)


def _state(change: Change, checked: Verification) -> LineState:
    if change.shown == NO_LINE:
        return LineState.MISSING
    shown = checked.page.read[change.shown]
    lost, lost_share, foreign, other_kind, other_code = change.difference
    is_other = other_kind or other_code or lost_share == 1 or max(foreign, longest_word(lost)) >= WORD
    if shown.clearness >= CLEAR and is_other:
        return LineState.REPLACED
    # Figures that read well are no misreading of the line: it is just not there.
    return (
        LineState.MISSING
        if shown.confidence**4 >= CLEAR and not wording(shown.text)
        else LineState.UNREADABLE
    )
