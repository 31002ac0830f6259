"""The chance of a cut before each page, over all the ways in which the whole batch could be cut."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

State = tuple[str | None, int]  # The type and the length of the document so far.

_NEGLIGIBLE = 1e-12

Odds = Callable[[int, State], float]  # Of a cut before a page, given the document so far, as a logarithm.
Joins = dict[State, tuple[State, float]]  # The state after joining a page to each, and the weight of that.


def log_likelihood(types: Sequence[str | None], odds: Odds, longest: int) -> float:
    """Return how well the pages go together in this order, as the logarithm of all the ways' weight."""
    return _forward(types, odds, longest)[2]


def _forward(
    types: Sequence[str | None], odds: Odds, longest: int
) -> tuple[list[dict[State, float]], list[Joins], float]:
    """Return each page's states with their chances so far, its joins, and the whole `log_likelihood`."""
    forward: list[dict[State, float]] = [{(types[0], 1): 1.0}]
    joins: list[Joins] = [{}]
    whole = 0.0
    for index in range(1, len(types)):
        joins.append(
            {(t, n): ((t, min(n + 1, longest)), math.exp(-odds(index, (t, n)))) for t, n in forward[-1]}
        )
        reached = defaultdict(float, {(types[index], 1): 1.0})
        for state, (after, weight) in joins[-1].items():
            reached[after] += forward[-1][state] * weight
        total = sum(reached.values())
        whole += math.log(total)
        forward.append({state: mass / total for state, mass in reached.items() if mass / total > _NEGLIGIBLE})
    return forward, joins, whole


def chances(types: Sequence[str | None], odds: Odds, longest: int) -> list[float]:
    """Return the chance of a cut before each page. `types` are of documents that would start at each."""
    forward, joins, _ = _forward(types, odds, longest)
    found, backward = [], dict.fromkeys(forward[-1], 1.0)
    for index in reversed(range(len(types))):
        start = types[index], 1
        total = sum(mass * backward[state] for state, mass in forward[index].items())
        backward = {state: mass / total for state, mass in backward.items()}
        cut = backward.get(start, 0)
        found.append(forward[index].get(start, 0) * cut)
        backward = {
            state: cut + weight * backward.get(after, 0) for state, (after, weight) in joins[index].items()
        }
    return found[::-1]
