"""Gives the grounds of a verdict: each source's weight, the fixed lines, and the telling words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from docsort.features import text
from docsort.methods.default.deciding import Decider, Verdict
from docsort.methods.default.doubts import Decision, Doubt
from docsort.methods.default.judging import Case, Judgement, case_of, verified
from docsort.methods.default.line_checks import checked_lines
from docsort.methods.default.spelling import is_worded, share_within
from docsort.methods.default.views import FIRST_PAGE
from docsort.methods.protocol import NEAREST
from docsort.results import Evidence, Explanation, Line, LineCheck, LineState, Neighbour, Result

NEUTRAL_LOOK = 0.6  # The likeness that says nothing. It only moves weight between look and text.
TELLING = 0.1  # A gram tells of a type if it is worth this: most examples have it, and one other at most.


def explain(result: Result, verdict: Verdict, decider: Decider) -> Explanation:
    """Return a result with its grounds. It reads no more of the document."""
    judgement = verdict.judgement
    match, page, case = judgement.match, judgement.page, judgement.best
    matcher, contender = match.matcher, case.contender
    if not case.verification:
        case = verified(case, decider.decision, decider.examples, match, page)
    checks = checked_lines(case)
    states = {each.line: each.check.state for each in reversed(checks)}
    worth = matcher.telling(contender.label, contender.neighbours, FIRST_PAGE, strictness=2)
    telling = set(matcher.kernel.grams.terms[worth >= TELLING].tolist())
    read = {page.page.number: {index: line.text for index, line in sorted(page.read.items())}}
    read = {number: dict(enumerate(texts)) for number, texts in match.view.lines} | read
    lines = tuple(
        Line(
            number,
            line,
            _words_in(line, telling),
            index=index,
            state=states.get(index) if number == page.page.number else None,
        )
        for number, own in read.items()
        for index, line in own.items()
    )
    return Explanation(
        result,
        evidence=tuple(_evidence(judgement, [each.type for each in result.candidates])),
        found=_unique(line.telling for line in lines),
        missing=_unique(_missing_words(each.check, page.runs()) for each in checks),
        nearest=tuple(
            Neighbour(matcher.examples[k].name, matcher.examples[k].type, round(float(match.likeness[k]), 2))
            for k in np.argsort(-match.likeness)[:NEAREST]
        ),
        lines=lines,
        fixed_lines=tuple(each.check for each in checks),
    )


def _evidence(judgement: Judgement, types: Iterable[str]) -> Iterator[Evidence]:
    """Yield each source's weight for each type. What speaks for the best type speaks against a new one."""
    match, decision = judgement.match, judgement.decision
    cases = {judgement.type_of(case): case for case in judgement.cases}
    for type in types:
        case = cases.get(type) or case_of(match.contender(match.matcher.types.index(type)), decision)
        yield from (Evidence(source, type, weight) for source, weight in _weights(case, decision).items())
    yield from (
        Evidence(source, None, 0.0 - weight) for source, weight in _weights(judgement.best, decision).items()
    )


def _weights(case: Case, decision: Decision) -> dict[str, float]:
    """Return the log odds that each source adds. They total those of the type, were it the only one."""
    signals = case.contender.signals
    unseen = replace(case.contender, signals=signals | {"look": NEUTRAL_LOOK})
    by_text = decision.log_odds(case_of(unseen, decision).penalty(), signals)
    by_likeness = decision.log_odds(case.penalty(Doubt.LIKENESS), signals)
    weights = {"look": by_likeness - by_text, "text": by_text}
    if case.verification:
        weights["layout"] = decision.log_odds(case.penalty(), signals) - by_likeness
    return {source: round(weight, 2) + 0.0 for source, weight in weights.items()}


def _missing_words(check: LineCheck, page_text: frozenset[str]) -> list[str]:
    """Return the words of a lost line that are nowhere on the page. Figures and scraps are no words."""
    if check.state not in (LineState.MISSING, LineState.REPLACED):
        return []
    words = (word.strip(".,:;()*-") for word in check.expected.split())
    whole = (word for word in words if word.isalpha() and is_worded(word))
    return [word for word in whole if share_within(text.wording(word), page_text) < 0.5]


def _words_in(line: str, grams: set[int]) -> tuple[str, ...]:
    """Return the words that are mostly made of these grams. One too short to have any goes with its line."""

    def mostly(own: frozenset[int]) -> bool:
        return len(own & grams) > len(own) / 2

    words = [word for word in line.split() if any(map(str.isalnum, word))]
    return tuple(word for word in words if mostly(text.grams(word, whole=False) or text.grams(line)))


def _unique(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for group in groups for word in group))
