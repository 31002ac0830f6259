"""Turns scores or beliefs into a choice of type, or into a refusal with its reason."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from docsort.evidence.beliefs import Beliefs, Vector
from docsort.evidence.choices import Decision, Thresholds
from docsort.evidence.ruling import Ranked, Ruling
from docsort.names import listed

TOLERANCE = 1e-9  # Far above the rounding of thousands of products, far below any measured difference.


def by_score(types: Sequence[str], scores: Vector, thresholds: Thresholds) -> Ruling:
    """Return a ruling for the type with the best score, or a refusal if it ties or fails a threshold."""
    candidates = [Ranked(name, score) for name, score in zip(types, scores.tolist(), strict=True)]
    candidates.sort(key=lambda candidate: -candidate.score)
    leaders = {types[index] for index in np.flatnonzero(scores >= scores.max() - TOLERANCE).tolist()}
    return _rule(candidates, leaders, thresholds)


def by_belief(
    types: Sequence[str],
    beliefs: Beliefs,
    decision: Decision,
    thresholds: Thresholds,
    bounds: tuple[Vector, Vector] | None = None,
) -> Ruling:
    """Return the ruling that a decision rule gives on these beliefs.

    Estimated beliefs come with `bounds`, and a lead must then hold wherever in them the truth lies.
    """
    least, most = (replace(beliefs, belief=bound) for bound in bounds) if bounds else (beliefs, beliefs)
    scores = beliefs.scores(decision)
    order = np.lexsort((-beliefs.plausibility, -scores))
    figures = np.column_stack([scores, beliefs.belief, beliefs.plausibility]).tolist()
    candidates = [Ranked(types[index], *figures[index]) for index in order.tolist()]
    leading = most.scores(decision) >= least.scores(decision)[order[0]] - TOLERANCE
    overlapping = ~leading & (beliefs.plausibility >= least.belief[order[0]] - TOLERANCE)
    leaders = {types[index] for index in np.flatnonzero(leading).tolist()}
    rivals = [types[index] for index in order[overlapping[order]] if decision is Decision.ABSOLUTE]
    return _rule(candidates, leaders, thresholds, rivals)


def _rule(
    candidates: list[Ranked], leaders: set[str], thresholds: Thresholds, overlapping: Sequence[str] = ()
) -> Ruling:
    best = candidates[0]
    runner_up = next((candidate for candidate in candidates if candidate.type not in leaders), None)
    chosen, tied = None, list[str]()
    if shortfall := _shortfall(best, runner_up, thresholds):
        reason = shortfall
    elif overlapping:
        reason = f"The belief in {best.type} does not clear the plausibility of {listed(overlapping)}."
    elif len(leaders) > 1:
        tied = sorted(leaders)
        reason = f"The characteristics cannot tell {listed(tied)} apart."
    else:
        chosen = best.type
        against = f", against {runner_up.score:.3g} for {runner_up.type}" if runner_up else ""
        reason = f"The best fit is {chosen}, with a score of {best.score:.3g}{against}."
    return Ruling(chosen, tuple(tied), reason, candidates=tuple(candidates))


def _shortfall(best: Ranked, runner_up: Ranked | None, thresholds: Thresholds) -> str | None:
    if best.score <= TOLERANCE:
        return "No type scores above 0."
    score, opening = best.score + TOLERANCE, f"The best score, {best.score:.3g} for {best.type},"
    if score < thresholds.min_score:
        return f"{opening} is below {thresholds.min_score:g}."
    if runner_up is None:
        return None
    rival = f"the {runner_up.score:.3g} of {runner_up.type}"
    if score - runner_up.score < thresholds.min_margin:
        return f"{opening} is less than {thresholds.min_margin:g} above {rival}."
    if score < thresholds.min_ratio * runner_up.score:
        return f"{opening} is less than {thresholds.min_ratio:g} times {rival}."
    return None
