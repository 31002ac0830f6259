"""What the examples show about one another: which look mislabelled, which types look like one, which vary."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from docsort.methods.default.matching import Matcher
from docsort.methods.default.regression import SUSPECT_MARGIN
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import FIRST_PAGE
from docsort.methods.protocol import TrainingExample
from docsort.results import Advice, Concern

# The values were chosen on draws of real types, some split in two and some with wrong examples put in.
RESEMBLES = 0.3  # The least likeness to another type that is worth naming.
# Two examples that vouch for each other are named if another type is this near, and nearer than a third.
RESEMBLES_CLOSELY = 0.5
# Two types are one if, both ways, an example's nearest in the other is usually this near, and this share
# as near as the nearest in its own. A lone example's own is taken to be as near as a shop's receipts are.
SAME_TYPE_LIKENESS, SAME_TYPE_SHARE, LONE_LIKENESS = 0.4, 0.8, 0.85
# A type varies if so many of its examples have no other of it this near.
VARIED_SHARE, UNRECOGNISED = 0.4, 0.35


def advise(shortlists: Shortlists) -> Iterator[Advice]:
    """Yield advice on mislabelled examples, types that look like one, and types that need more examples."""
    doubts: list[tuple[TrainingExample, str | None]] = []
    same_pairs, unrecognised = set[tuple[str, ...]](), Counter[str]()
    for features in shortlists.doubtful():
        example = features.example
        matcher = next(shortlists.matches(features.pages, [FIRST_PAGE])).matcher
        for index in (k for k, each in enumerate(matcher.examples) if each.example is example):
            regression, labels = matcher.regression, matcher.kernel.labels
            others = np.where(labels != labels[index], regression.likeness[index], -1)
            own, rival = labels[index], labels[others.argmax()]
            if others.max() > 0 and _is_within(matcher, own, rival) and _is_within(matcher, rival, own):
                same_pairs.add(tuple(sorted([example.type, matcher.types[rival]])))
            if _looks_foreign(matcher, index):
                doubts.append((example, matcher.types[regression.rival[index].argmax()]))
            elif matcher.stands_apart(index, matcher.members(labels[index])):
                doubts.append((example, None))
            else:
                unrecognised[example.type] += bool(
                    regression.likeness[index, others < 0].max() < UNRECOGNISED
                )

    for example, other in doubts:
        if tuple(sorted([example.type, other or ""])) not in same_pairs:
            looks = f"looks like {other}" if other else "lacks the text that the others share"
            reason = f"{example.name}, an example of {example.type}, {looks}."
            yield Advice(Concern.MISLABELLED, example.type, reason, other, example.id)
    for first, second in same_pairs:
        yield Advice(Concern.SAME, first, f"{first} and {second} look like one type.", second)
    paired = {name for pair in same_pairs for name in pair}
    for name, size in Counter(example.type for example in shortlists.examples).items():
        if name not in paired and unrecognised[name] >= VARIED_SHARE * size:
            yield Advice(Concern.MORE, name, f"{name} needs more examples, since those it has differ widely.")


def _looks_foreign(matcher: Matcher, index: int) -> bool:
    regression, labels = matcher.regression, matcher.kernel.labels
    rival, own = regression.rival[index].max(), np.sort(regression.likeness[index, labels == labels[index]])
    in_a_pair = len(own) > 4 and rival > max(RESEMBLES_CLOSELY, own[-2] + SUSPECT_MARGIN)
    return bool(in_a_pair or (regression.suspect[index] and rival > RESEMBLES))


def _is_within(matcher: Matcher, label: int, other: int) -> bool:
    own, likeness = matcher.members(label), matcher.regression.likeness
    near = likeness[own][:, matcher.members(other)].max(axis=1)
    home = likeness[own][:, own].max(axis=1) if len(own) > 1 else LONE_LIKENESS
    return bool(np.median(near) >= SAME_TYPE_LIKENESS and np.median(near - SAME_TYPE_SHARE * home) >= 0)
