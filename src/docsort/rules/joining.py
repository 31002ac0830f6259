"""Gives the result of a model that has rules, which may settle the method's doubt or object to its answer."""

from docsort.methods import reasons
from docsort.methods.protocol import CANDIDATES
from docsort.names import listed
from docsort.results import Result, Status
from docsort.rules.combining import CombinedEvidence

# Rules settle a doubt when the two sources give a type this chance, and the rules raise its odds by this
# factor. So a rule that every document meets settles nothing.
SETTLE_CHANCE, SETTLE_ODDS_FACTOR = 0.95, 4.0
CONTRADICTION = "The rules contradict the examples:"


def join(evidence: CombinedEvidence) -> Result:
    """Return the result that follows from the examples and the rules together."""
    without_rules, findings = evidence.opinion.result, evidence.findings
    if without_rules.type:
        if not (objection := _objection(evidence, without_rules.type)):
            return without_rules
        return _result(
            evidence,
            Status.REVIEW,
            without_rules.type,
            f"{CONTRADICTION} it is like {without_rules.type}, but {objection}.",
        )
    new = without_rules.status is not Status.REVIEW
    if without_rules.status is Status.BLANK and not findings.printed:
        return without_rules
    best = (findings.choice if new else None) or next(iter(evidence.ranking))
    if (new and best == findings.choice and best not in evidence.learned) or _settles(evidence, best):
        return _result(evidence, Status.ACCEPTED, best, _accept_reason(evidence, best))
    described = any(type not in evidence.learned for type in findings.matched)
    if not new or described or findings.identifying(findings.present):
        # A type that is merely left over is no better a guess than the method's.
        if without_rules.best and not findings.shown(best) and evidence.ranking[best][0] < 0.5:
            best = without_rules.best
        return _result(evidence, Status.REVIEW, best, _review_reason(evidence, best))
    return (
        without_rules
        if evidence.learned
        else _result(evidence, Status.UNKNOWN, best, "It meets no type's rules.")
    )


def _objection(evidence: CombinedEvidence, type: str) -> str | None:
    """Return what the rules hold against a type, as a phrase, or None."""
    findings = evidence.findings
    if missing := findings.missing(type):
        return f"lacks {listed(missing)}, which the rules ask of {type}"
    for rival in findings.matched:
        if (marks := findings.shown(rival) - findings.shown(type)) and not evidence.shares(type, rival):
            return f"has {listed(marks)}, which the rules give to {rival}"
    return None


def _settles(evidence: CombinedEvidence, type: str) -> bool:
    """Return whether the rules make a type sure enough to accept."""
    opinion, (after, _) = evidence.opinion, evidence.ranking[type]
    if (
        after < SETTLE_CHANCE
        or not evidence.learned
        or evidence.findings.refused
        or _objection(evidence, type)
    ):
        return False
    if type not in evidence.learned:
        return type in evidence.findings.matched
    before = opinion.chances.get(type, 0.0)
    gained = after * (1 - before) > SETTLE_ODDS_FACTOR * before * (1 - after)
    return gained and opinion.result.status is Status.REVIEW and not opinion.held


def _accept_reason(evidence: CombinedEvidence, type: str) -> str:
    """Return the sentence that says why the rules accept a type."""
    shown = evidence.findings.shown(type)
    if type not in evidence.learned:
        return f"It has {listed(shown)}, as the rules ask of {type}."
    why = f"it has {listed(shown)}" if shown else "they speak against its rivals"
    return f"It resembles {type}, and the rules settle it: {why}."


def _review_reason(evidence: CombinedEvidence, best: str) -> str:
    """Return the sentence that says why a person must review the document."""
    without_rules, findings = evidence.opinion.result, evidence.findings
    taught = [type for type in findings.matched if type in evidence.learned]
    if taught and without_rules.status is not Status.REVIEW:
        return f"{CONTRADICTION} it meets those for {listed(taught)}, but is like no example."
    if findings.refused and findings.present:
        return findings.ruling.reason
    if len(findings.matched) > 1 and best in findings.matched:
        return f"By the rules it could be {listed(findings.matched, 'or')}."
    if best in evidence.learned and without_rules.best and without_rules.status is Status.REVIEW:
        for type in (best, without_rules.best):
            if objection := _objection(evidence, type):
                return f"It resembles {type}, but {objection}."
        if rivals := [type for type in findings.matched if type != best]:
            return f"It meets the rules for {listed(rivals)}, but so do the examples of {best}."
        return (
            without_rules.reason
            if best == without_rules.best
            else reasons.ambiguous(best, without_rules.best)
        )
    if not (shown := findings.shown(best)):
        return f"It has {listed(findings.present)}, but not all that the rules ask of any type."
    if objection := _objection(evidence, best):
        return f"It has {listed(shown)}, but {objection}."
    if best not in findings.matched:
        return f"It only seems to have {listed(shown)}, which the rules ask of {best}."
    if foreign := findings.present - shown:
        return f"It meets the rules for {best}, but has {listed(foreign)}, which they give to other types."
    return f"It meets the rules for {best}, but is also like the examples of {without_rules.best}."


def _result(evidence: CombinedEvidence, status: Status, best: str, reason: str) -> Result:
    listed_first = list(dict.fromkeys([best, *evidence.ranking]))[:CANDIDATES]
    return Result(
        status=status,
        type=best if status is Status.ACCEPTED else None,
        best=best,
        confidence=round(evidence.ranking[best][0], 4),
        candidates=tuple(evidence.ranking[type][1] for type in listed_first),
        reason=reason,
    )
