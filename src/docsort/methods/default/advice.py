"""What the examples show about one another: which look mislabelled, which types look like one, which vary."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from docsort.methods.default.matching import Matcher
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import FIRST_PAGE
from docsort.methods.protocol import Lesson
from docsort.results import Advice, Concern

# The values were chosen on draws of real types, some split in two and some with wrong examples put in.
RESEMBLES = 0.3  # The least likeness to another type that is worth naming.
# An example stands apart if three or more others share so many telling grams, and it has under this share.
COMMON_GRAMS, APART = 8, 0.1
# Two types are one if an example's nearest in the other is usually this near, and this share as near as
# the nearest in its own. A lone example's own is taken to be as near as a shop's receipts are.
TWIN_LIKENESS, TWIN_SHARE, LONE_LIKENESS = 0.4, 0.8, 0.85
# A type varies if so many of its examples have no other of it this near.
VARIED_SHARE, UNRECOGNISED = 0.4, 0.35


def advise(shortlists: Shortlists) -> Iterator[Advice]:
    doubts: list[tuple[Lesson, str | None]] = []
    twins, unrecognised = set[tuple[str, ...]](), Counter[str]()
    for specimen in shortlists.strays():
        lesson = specimen.lesson
        matcher = next(shortlists.matches(specimen.pages, [FIRST_PAGE])).matcher
        for index in (k for k, each in enumerate(matcher.specimens) if each.lesson is lesson):
            regression, labels = matcher.regression, matcher.kernel.labels
            others = np.where(labels != labels[index], regression.likeness[index], -1)
            if others.max() > 0 and _are_twins(matcher, labels[index], rival := labels[others.argmax()]):
                twins.add(tuple(sorted([lesson.type, matcher.types[rival]])))
            if regression.suspect[index] and regression.rival[index].max() > RESEMBLES:
                doubts.append((lesson, matcher.types[regression.rival[index].argmax()]))
            elif _stands_apart(matcher, index):
                doubts.append((lesson, None))
            else:
                unrecognised[lesson.type] += bool(regression.likeness[index, others < 0].max() < UNRECOGNISED)

    for lesson, other in doubts:
        if tuple(sorted([lesson.type, other or ""])) not in twins:
            looks = f"looks like {other}" if other else "lacks the text that the others share"
            reason = f"{lesson.name}, an example of {lesson.type}, {looks}."
            yield Advice(Concern.MISLABELLED, lesson.type, reason, other, lesson.id)
    for first, second in twins:
        yield Advice(Concern.SAME, first, f"{first} and {second} look like one type.", second)
    paired = {name for pair in twins for name in pair}
    for name, size in Counter(lesson.type for lesson in shortlists.lessons).items():
        if name not in paired and unrecognised[name] >= VARIED_SHARE * size:
            yield Advice(Concern.MORE, name, f"{name} needs more examples, since those it has differ widely.")


def _are_twins(matcher: Matcher, first: int, second: int) -> bool:
    likeness, across, within = matcher.regression.likeness, [], []
    for these, those in ((first, second), (second, first)):
        own = matcher.members(these)
        across.append(likeness[own][:, matcher.members(those)].max(axis=1))
        within.append(likeness[own][:, own].max(axis=1) if len(own) > 1 else np.array([LONE_LIKENESS]))
    near, home = np.concatenate(across), np.concatenate(within)
    return bool(np.median(near) >= TWIN_LIKENESS and np.median(near - TWIN_SHARE * home) >= 0)


def _stands_apart(matcher: Matcher, index: int) -> bool:
    label, grams = matcher.kernel.labels[index], matcher.kernel.grams
    others = np.setdiff1d(matcher.members(label), [index])
    if len(others) < 3:
        return False
    columns, share = grams.shared(others, FIRST_PAGE)
    common = columns[(share == 1) & (matcher.elsewhere(label)[columns] == 0)]
    return len(common) >= COMMON_GRAMS and grams.holders(np.array([index]))[common].mean() < APART
