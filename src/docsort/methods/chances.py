"""Builds an opinion from plain probabilities, for the methods whose belief equals their plausibility."""

from collections.abc import Mapping

from docsort.methods.protocol import CANDIDATES, Opinion
from docsort.results import Candidate, Result, Status


def opinion(status: Status, chances: Mapping[str | None, float], reason: str) -> Opinion:
    """Return an opinion that ranks the types by chance. Of equal ones, the one listed first is the best."""
    ranked = sorted((name for name in chances if name is not None), key=lambda name: -chances[name])
    shares = {name: round(float(chances[name]), 4) for name in ranked[:CANDIDATES]}
    result = Result(
        status=status,
        type=ranked[0] if status is Status.ACCEPTED else None,
        best=ranked[0],
        confidence=shares[ranked[0]],
        candidates=tuple(Candidate(name, share, share) for name, share in shares.items()),
        reason=reason,
    )
    return Opinion(result, chances)
