"""Puts a verdict into one sentence, which names the weightiest doubt."""

import math

from docsort.features import script
from docsort.methods import reasons
from docsort.methods.default.deciding import Verdict
from docsort.methods.default.doubts import Doubt
from docsort.methods.default.judging import LIKELY, Judgement
from docsort.methods.default.line_checks import checked_lines
from docsort.names import counted
from docsort.results import LineCheck, LineState, Status

CLOSE_RIVAL = 0.05  # A rival with this share of the best type's chance is named.


def reason(verdict: Verdict) -> str:
    """Return why a document was filed, or what stood in the way."""
    judgement, status = verdict.judgement, verdict.status
    best, number = judgement.type, judgement.page.page.number
    if status is Status.ACCEPTED:
        where = f" of page {number}" if number > 1 else ""
        return f"Its look and {counted(len(judgement.page.read), 'line')}{where} match {best}."
    if verdict.holds_two:
        return _second_document(verdict)
    if _is_unread_script(judgement):
        return script.UNREAD_SCRIPT
    case, whole = judgement.best, judgement.penalties[0]
    weightiest = next(iter(checked_lines(case)), None)
    if weightiest and case.chance(Doubt.LIKENESS) >= LIKELY and 3 * weightiest.penalty >= whole:
        return f"It resembles {best}, but {_objection(weightiest.check)}."
    if status is Status.UNKNOWN:
        return reasons.new(best)
    suspect, lead = judgement.match.nearest_suspect(case.contender.label)
    if lead > 0:
        name, type = suspect.name, suspect.type
        return f"It resembles {best}, but most of all {name}, which was taught as {type}."
    rivals = zip(judgement.penalties[1:].tolist(), map(judgement.type_of, judgement.cases[1:]), strict=True)
    penalty, rival = min(rivals, key=lambda each: each[0], default=(math.inf, ""))
    if math.exp(judgement.penalties[0] - penalty) > CLOSE_RIVAL:
        return reasons.ambiguous(best, rival)
    if 2 * case.penalty(Doubt.LAYOUT, Doubt.CHANGED_LINE) >= whole:
        return f"It resembles {best}, but lacks text that those examples share."
    return reasons.unsure(best)


def _objection(check: LineCheck) -> str:
    if check.state is LineState.REPLACED:
        return f'has "{check.seen}" where those examples have "{check.expected}"'
    if check.state is LineState.ADDED:
        return f'has "{check.seen}", which those examples do not'
    if check.state is LineState.UNREADABLE:
        return f'cannot be read where those examples have "{check.expected}"'
    return f'lacks "{check.expected}", which those examples have'


def _second_document(verdict: Verdict) -> str:
    judgement = verdict.judgement
    case, best, main = judgement.best, judgement.type, judgement.page.page.number
    if case.penalty(Doubt.REST_OF_SHEET) > case.penalty(Doubt.OTHER_PAGE):
        return f"The sheet seems to hold two documents, one of them {best}. Scan each on its own."
    number, start = list(verdict.others.items())[case.penalties[Doubt.OTHER_PAGE].argmax()]
    if number < main:
        return (
            f"Page {main} resembles {best}, but its examples have no page like page {number} in front of it."
        )
    other = f", like {start.best}" if start.is_likely else ""
    return (
        f"Page {main} resembles {best}, but page {number} seems to be a second document{other}. "
        "`docsort split` cuts such a file."
    )


def _is_unread_script(judgement: Judgement) -> bool:
    page = judgement.page
    lines = sorted(page.read)[: script.LINES]
    return script.is_unread_script(page.page.readings(lines), page.lengths[lines].tolist())
