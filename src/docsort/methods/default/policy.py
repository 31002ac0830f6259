"""When to accept and when to give up, set by trying the model on its own examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.methods.default.judging import Judgement, judge
from docsort.methods.default.matching import NEIGHBOURS, Matcher, Specimen
from docsort.methods.default.views import JOINED, STAGES
from docsort.results import Status

# The least safety that is ever accepted, by stage. It is higher early on, when doubt costs only time.
FLOORS = (4.2, 3.4, 2.5, 1.7, 1.0, 1.0)
FEW_TYPES = 3.5  # Added over the count of types: with few, text can seem telling only for lack of rivals.
CONFUSED = 5.0  # Added in proportion to the held-out examples that got the wrong type.
CLEARANCE = 0.5  # How far a type's bar stays above the best that a stranger scored as that type.
# The most that a left-out type raises a bar. Without its close sibling, a type scores far higher than it
# ever can in the whole model, and so would be barred for good.
STRANGER_RAISE = 3.5
UNKNOWN_ABOVE = 1.5  # The least novelty that is called unknown.
# Reading stops once the novelty is past this, by stage, and well past that of every held-out example.
# So a model whose types vary reads on, since a brand may stand halfway down a receipt.
HOPELESS = (np.inf, 2.5, 1.5, 1.0, 1.0, 1.0)
HOPELESS_CLEARANCE = 4.0
HOPELESS_UNREAD = 1.0  # Added for each unit of `View.unread`.
FOLDS = 4


@dataclass(frozen=True)
class Policy:
    bars: dict[str, Vector]  # The safety that each type needs at each stage.
    unknown_above: float
    hopeless_above: Vector

    def status(self, name: str, judgement: Judgement) -> Status:
        if judgement.safety >= self.bars[name][judgement.stage] and not judgement.match.untitled:
            return Status.ACCEPTED
        return Status.UNKNOWN if judgement.novelty >= self.unknown_above else Status.REVIEW

    def hopeless(self, judgement: Judgement) -> bool:
        line = self.hopeless_above[judgement.stage] + HOPELESS_UNREAD * judgement.view.unread
        return bool(judgement.novelty >= max(line, self.unknown_above))


def calibrate(specimens: Sequence[Specimen]) -> Policy:
    """No held-out example may be accepted as another type, and few may be called unknown."""
    bars = {specimen.type: np.full(len(STAGES), -np.inf) for specimen in specimens}
    novelties, wrong, hopeless = [], [], np.array(HOPELESS)
    for taught, held in _folds(specimens):
        matcher = Matcher(taught)
        for specimen in held:
            looks = matcher.compare_look(specimen.look)
            for stage, view in zip(STAGES, specimen.views, strict=True):
                judgement = judge(matcher.match(looks, view, stage), view, stage)
                name = matcher.types[judgement.match.best]
                if name != specimen.type and not judgement.match.untitled:
                    bar = judgement.safety + CLEARANCE
                    if specimen.type not in matcher.types:
                        bar = min(bar, FLOORS[stage] + STRANGER_RAISE)
                    bars[name][stage] = max(bars[name][stage], bar)
                if specimen.type in matcher.types:
                    hopeless[stage] = max(hopeless[stage], judgement.novelty + HOPELESS_CLEARANCE)
                if stage == JOINED - 1 and specimen.type in matcher.types:
                    novelties.append(judgement.novelty)
                    wrong.append(name != specimen.type)
    # A lone type has no score to be flattered by.
    floors = np.add(FLOORS, FEW_TYPES / len(bars) * (len(bars) > 1) + CONFUSED * np.mean(wrong or [False]))
    bars = {name: np.maximum(bar, floors) for name, bar in bars.items()}
    return Policy(bars, max(UNKNOWN_ABOVE, float(np.quantile(novelties or [0], 0.9))), hopeless)


def _folds(specimens: Sequence[Specimen]) -> Iterator[tuple[list[Specimen], list[Specimen]]]:
    """Each fold leaves out some whole types, as strangers, and one example of each other type."""
    by_type = groupby(specimens, attrgetter("type"))
    # A few of each type show how the types stand to one another, and keep a large model quick to open.
    groups = [list(group)[: 4 * NEIGHBOURS] for _, group in by_type]
    for fold in range(FOLDS):
        taught, held = [], []
        for number, group in enumerate(groups):
            if number % FOLDS == fold and len(groups) > 1:
                held += group[:NEIGHBOURS]
            elif len(group) > 1:
                out = fold % len(group)
                held.append(group[out])
                taught += group[:out] + group[out + 1 :]
            else:
                taught += group
        if held:
            yield taught, held
