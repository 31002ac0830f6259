"""Putting a judgement into words."""

from collections.abc import Iterable, Sequence

import numpy as np

from docsort.features import text
from docsort.methods import reasons
from docsort.methods.default.judging import Judgement
from docsort.methods.default.letterheads import MOST_LACKING
from docsort.methods.default.policy import is_contested
from docsort.methods.default.views import view
from docsort.methods.protocol import NEAREST
from docsort.names import counted
from docsort.results import Candidate, Evidence, Explanation, Line, Neighbour, Result, Status

CLOSE_RIVAL = 0.05  # Of the best type's plausibility.


def reason(status: Status, judgement: Judgement, candidates: Sequence[Candidate], mixed: bool) -> str:
    best, fit = candidates[0], judgement.match.fit
    page = judgement.match.view.lines[0][0]
    if status is Status.ACCEPTED:
        lines = counted(len(judgement.match.view.texts), "line")
        where = f" of page {page}" if page > 1 else ""
        return f"Its look and {lines}{where} match {best.type}."
    if status is Status.UNKNOWN:
        return reasons.new(best.type)
    if mixed:
        return f"Page {page} matches {best.type}, but what comes before it is like no known type."
    if judgement.match.untitled:
        return f"It resembles {best.type}, but lacks the title that those examples bear."
    if odd := judgement.match.objection:
        name, type = odd.lesson.name, odd.lesson.type
        return f"It resembles {best.type}, but most of all {name}, which was taught as {type}."
    if is_contested(match := judgement.match):
        nearest = (match.matcher.specimens[k].lesson.type for k in np.argsort(-match.likeness))
        return reasons.torn(best.type, next(type for type in nearest if type != best.type))
    if len(candidates) > 1 and candidates[1].plausibility > CLOSE_RIVAL * best.plausibility:
        return reasons.torn(best.type, candidates[1].type)
    if fit.missing > fit.found or fit.lacking > MOST_LACKING:
        return f"It resembles {best.type}, but lacks text that those examples share."
    return reasons.unsure(best.type)


def explain(result: Result, judgement: Judgement) -> Explanation:
    match, seen = judgement.match, judgement.match.view
    types, specimens = match.matcher.types, match.matcher.specimens
    telling = set(match.fit.telling.tolist())
    lines = [Line(page, line, _words_in(line, telling)) for page, read in seen.lines for line in read]
    example = view(specimens[match.fit.neighbours[0]].pages, match.stage)
    absent = telling.difference(seen.grams.tolist())
    hypotheses = [*((each.type, types.index(each.type)) for each in result.candidates), (None, len(types))]
    return Explanation(
        result,
        evidence=tuple(
            Evidence(source, name, round(float(weights[index]), 2))
            for name, index in hypotheses
            for source, weights in judgement.sources.items()
        ),
        found=_unique(line.telling for line in lines),
        missing=_unique(_words_in(line, absent) for line in example.texts),
        nearest=tuple(
            Neighbour(specimens[k].lesson.name, specimens[k].lesson.type, round(float(match.likeness[k]), 2))
            for k in np.argsort(-match.likeness)[:NEAREST]
        ),
        lines=tuple(lines),
    )


def _words_in(line: str, grams: set[int]) -> tuple[str, ...]:
    """The words that are mostly made of these grams. One too short to have any goes with its line."""

    def mostly(own: frozenset[int]) -> bool:
        return len(own & grams) > len(own) / 2

    words = [word for word in line.split() if any(map(str.isalnum, word))]
    return tuple(word for word in words if mostly(text.grams(word, whole=False) or text.grams(line)))


def _unique(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for group in groups for word in group))
