"""The answer when a model has rules: they may settle a method's doubt, or object to its certainty."""

from docsort.methods import reasons
from docsort.methods.protocol import CANDIDATES
from docsort.names import listed
from docsort.results import Result, Status
from docsort.rules.weighing import Weighing

# Rules settle a doubt when the two sources give a type this chance, and the rules raise its odds by this
# factor. So a rule that every document meets settles nothing.
SURE, GAIN = 0.95, 4.0
CONTRADICTION = "The rules contradict the examples:"


def join(both: Weighing) -> Result:
    alone, findings = both.opinion.result, both.findings
    if alone.type:
        if not (objection := _objection(both, alone.type)):
            return alone
        return _result(
            both, Status.REVIEW, alone.type, f"{CONTRADICTION} it is like {alone.type}, but {objection}."
        )
    new = alone.status is not Status.REVIEW
    if alone.status is Status.BLANK and not findings.printed:
        return alone
    best = (findings.choice if new else None) or next(iter(both.ranking))
    if (new and best == findings.choice and best not in both.learned) or _settles(both, best):
        return _result(both, Status.ACCEPTED, best, _grounds(both, best))
    described = any(type not in both.learned for type in findings.matched)
    if not new or described or findings.identifying(findings.present):
        # A type that is merely left over is no better a guess than the method's.
        if alone.best and not findings.shown(best) and both.ranking[best][0] < 0.5:
            best = alone.best
        return _result(both, Status.REVIEW, best, _doubt(both, best))
    return alone if both.learned else _result(both, Status.UNKNOWN, best, "It meets no type's rules.")


def _objection(both: Weighing, type: str) -> str | None:
    findings = both.findings
    if missing := findings.missing(type):
        return f"lacks {listed(missing)}, which the rules ask of {type}"
    for rival in findings.matched:
        if (marks := findings.shown(rival) - findings.shown(type)) and not both.shares(type, rival):
            return f"has {listed(marks)}, which the rules give to {rival}"
    return None


def _settles(both: Weighing, type: str) -> bool:
    opinion, (after, _) = both.opinion, both.ranking[type]
    if after < SURE or not both.learned or both.findings.refused or _objection(both, type):
        return False
    if type not in both.learned:
        return type in both.findings.matched
    before = opinion.chances.get(type, 0.0)
    gained = after * (1 - before) > GAIN * before * (1 - after)
    return gained and opinion.result.status is Status.REVIEW and not opinion.held


def _grounds(both: Weighing, type: str) -> str:
    shown = both.findings.shown(type)
    if type not in both.learned:
        return f"It has {listed(shown)}, as the rules ask of {type}."
    why = f"it has {listed(shown)}" if shown else "they speak against its rivals"
    return f"It resembles {type}, and the rules settle it: {why}."


def _doubt(both: Weighing, best: str) -> str:
    alone, findings = both.opinion.result, both.findings
    taught = [type for type in findings.matched if type in both.learned]
    if taught and alone.status is not Status.REVIEW:
        return f"{CONTRADICTION} it meets those for {listed(taught)}, but is like no example."
    if findings.refused and findings.present:
        return findings.ruling.reason
    if len(findings.matched) > 1 and best in findings.matched:
        return f"By the rules it could be {listed(findings.matched, 'or')}."
    if best in both.learned and alone.best and alone.status is Status.REVIEW:
        for type in (best, alone.best):
            if objection := _objection(both, type):
                return f"It resembles {type}, but {objection}."
        if rivals := [type for type in findings.matched if type != best]:
            return f"It meets the rules for {listed(rivals)}, but so do the examples of {best}."
        return alone.reason if best == alone.best else reasons.torn(best, alone.best)
    if not (shown := findings.shown(best)):
        return f"It has {listed(findings.present)}, but not all that the rules ask of any type."
    if objection := _objection(both, best):
        return f"It has {listed(shown)}, but {objection}."
    if best not in findings.matched:
        return f"It only seems to have {listed(shown)}, which the rules ask of {best}."
    if foreign := findings.present - shown:
        return f"It meets the rules for {best}, but has {listed(foreign)}, which they give to other types."
    return f"It meets the rules for {best}, but is also like the examples of {alone.best}."


def _result(both: Weighing, status: Status, best: str, reason: str) -> Result:
    listed_first = list(dict.fromkeys([best, *both.ranking]))[:CANDIDATES]
    return Result(
        status=status,
        type=best if status is Status.ACCEPTED else None,
        best=best,
        confidence=round(both.ranking[best][0], 4),
        candidates=tuple(both.ranking[type][1] for type in listed_first),
        reason=reason,
    )
