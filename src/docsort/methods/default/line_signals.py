"""Turns a verification into the signals that the fitted decision weighs. Each is from 0 to about 1."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from docsort.evidence.beliefs import Vector
from docsort.features.look import proportion
from docsort.features.pages import TITLED_SHAPE
from docsort.methods.default.doubts import Doubt, Signals, as_signals
from docsort.methods.default.fixed_lines import TITLE_LETTERS
from docsort.methods.default.kind_words import kinds_named, title_share
from docsort.methods.default.page_lines import PageLines, ReadLine
from docsort.methods.default.spelling import WORD, longest_word, share_within
from docsort.methods.default.verification import NO_LINE, Change, Verification
from docsort.reading.layout import PROSE_LENGTH, WORD_LENGTH

_NOTHING = ReadLine("", "", 0.0)
_PRIOR_LETTERS = 10  # Added below each share of letters, so that a share of very few says little.


def line_signals(checked: Verification, telling: Vector) -> dict[Doubt, Signals]:
    """Return the signals of each doubt that a verification raises, with a row for each line concerned."""
    text = checked.page.runs()
    whole = _layout_signals(checked, text)
    context = {
        name: whole[name]
        for name in ("title_found", "largest_found", "intact", "layout_seen", "till_roll", "name_found")
    }
    traits, page = checked.layout.traits | {"telling": telling}, checked.page

    def rows(count: int, *parts: Signals) -> Signals:
        return {name: np.full(count, value) for name, value in context.items()} | {
            name: values for part in parts for name, values in part.items()
        }

    def traits_of(lines: Sequence[int]) -> Signals:
        return {name: values[lines] for name, values in traits.items()}

    changes = as_signals([_change_signals(checked, change, text) for change in checked.changed])
    changed, unread = [each.fixed for each in checked.changed], [each.fixed for each in checked.unread]
    surprises = {"surprise": np.array([each.surprise for each in checked.unread])}
    added = as_signals([_addition_signals(page.read[index]) for index in checked.added])
    return {
        Doubt.LAYOUT: as_signals([whole]),
        Doubt.CHANGED_LINE: rows(len(changed), traits_of(changed), changes),
        Doubt.UNREAD_LINE: rows(len(unread), traits_of(unread), surprises),
        Doubt.ADDED_LINE: rows(len(checked.added), _prominence(page, checked.added), added),
        Doubt.UNEXPECTED_LINE: rows(len(checked.unexpected), _prominence(page, checked.unexpected.tolist()))
        | {"few_unexpected": np.full(len(checked.unexpected), 1 / max(1, len(checked.unexpected)))},
    }


def _layout_signals(checked: Verification, page_text: frozenset[str]) -> dict[str, float]:
    """Return how much of the layout as a whole is there."""
    layout, page = checked.layout, checked.page
    found, changed = list(checked.found), [each.fixed for each in checked.changed]
    letters = layout.traits["in_layout"] * [min(len(line.wording), TITLE_LETTERS) for line in layout.lines]
    lost = np.array([each.difference.lost_share for each in checked.changed])
    there, gone = letters[found].sum(), letters[changed] @ lost
    worded = page.worded()
    lengths = np.array([len(page.read[index].wording) for index in worded])
    familiar = np.array([share_within(page.read[index].wording, layout.known_runs) for index in worded])
    # A sender's name stands high, and is somewhere on each of its documents whatever their layout.
    own_top = page.topness[worded] ** 4
    top = layout.traits["high"] ** 4 * layout.traits["in_type"] * layout.traits["legible"]
    shown = np.array([share_within(line.wording, page_text) for line in layout.lines])
    return {
        "intact": there / (there + gone + _PRIOR_LETTERS),
        "familiar": familiar @ lengths / (lengths.sum() + _PRIOR_LETTERS),
        "top_familiar": familiar @ own_top / (own_top.sum() + 0.1),
        "top_found": shown @ top / (top.sum() + 0.1),
        "name_found": (shown * top).max(initial=0) / (top.max(initial=0) + 0.1),
        "few_examples": layout.share / layout.examples,
        "title_found": layout.traits["names_kind"][found].max(initial=0),
        "largest_found": layout.traits["largest"][found].max(initial=0),
        "till_roll": proportion(page.page.look) < TITLED_SHAPE,
        "type_lines_found": np.log1p(layout.traits["in_all"][found].sum()) / 2,
        "type_lines_lost": np.log1p(layout.traits["in_all"][changed] @ lost) / 2,
        "lines_lost": np.log1p(gone / TITLE_LETTERS) / 2,
        "layout_seen": 1 - 1 / layout.examples,
        "layout_share": layout.share,
        "page_read": len(page.read) / (len(page.read) + page.unread.sum() + 1),
    }


def _change_signals(checked: Verification, change: Change, page_text: frozenset[str]) -> dict[str, float]:
    """Return how surely a fixed line was replaced by other words, rather than misread or moved."""
    layout, (lost, lost_share, foreign, _, other_code) = checked.layout, change.difference
    line, shown = layout.lines[change.fixed], checked.page.read.get(change.shown, _NOTHING)
    kinds, naming = kinds_named(shown.text), title_share(shown.text, shown.wording)
    lost_word = max(lost.split(), key=len, default="")
    renumbered = other_code * shown.clearness * (1 - lost_share)
    return {
        "lost": lost_share,
        "absent": change.shown == NO_LINE,
        "clear": shown.clearness,
        "foreign": shown.clearness * min(foreign / (2 * WORD), 1),
        # Other words inside a line that is otherwise the same, as in "Pro forma invoice".
        "reworded": shown.clearness
        * (1 - lost_share) ** 0.5
        * min(max(foreign, len(lost_word)) / (2 * WORD), 1),
        "misread": max(0, 1 - Levenshtein.distance(line.wording, shown.wording) / (WORD + 1))
        * (not other_code),
        "renumbered": renumbered,
        "title_renumbered": renumbered * line.traits["names_kind"],
        "moved": change.moved,
        # A title's place holds other words, and the title is only cited elsewhere.
        "displaced": change.moved * line.traits["isolated"] * shown.clearness * (foreign >= WORD),
        "lost_elsewhere": share_within(lost_word, page_text) * (longest_word(lost) >= WORD),
        "shown_familiar": share_within(shown.wording, layout.known_runs)
        * bool(shown.wording and not other_code),
        "shortened": foreign < WORD and lost_share < 1,
        "other_kind": min(1, 2 * naming) * bool(kinds - line.kinds - layout.known_kinds),
        "kind_swapped": line.traits["names_kind"] * naming * (kinds != line.kinds),
        "kind_lost": line.traits["names_kind"] * shown.clearness * bool(line.kinds - kinds),
        "same_kind": line.traits["names_kind"] * naming * (kinds == line.kinds and not other_code),
    }


def _addition_signals(line: ReadLine) -> dict[str, float]:
    return {
        "names_kind": title_share(line.text, line.wording),
        "clear": line.clearness,
        "label": ":" in line.text,
    }


def _prominence(page: PageLines, lines: Sequence[int]) -> Signals:
    """Return how much each line looks like a title, from its box alone."""
    lengths = page.lengths[lines]
    return {
        "large": page.size[lines],
        "isolated": page.surroundings.isolation[lines],
        "high": page.topness[lines],
        "follows": page.surroundings.follows[lines],
        "prose": (lengths / PROSE_LENGTH).clip(0, 1) ** 2,
        "short": (lengths < WORD_LENGTH).astype(float),
    }
