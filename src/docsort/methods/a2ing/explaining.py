"""Turns the classifiers' votes into a reason and an explanation."""

import math
from collections.abc import Mapping

from docsort.features.pages import PageFeatures
from docsort.methods import reasons
from docsort.methods.a2ing.classifiers import TextClassifier
from docsort.methods.a2ing.vocabulary import terms_in
from docsort.methods.a2ing.vote import Vote
from docsort.methods.telling_words import with_words
from docsort.results import Evidence, Explanation, Result, Status

CLOSE_RIVAL = 0.1  # The chance from which a second type is worth naming.
SUREST = 0.999  # So that the weight of a type with no vote, or with all of them, can be printed.


def reason(status: Status, chances: Mapping[str | None, float], votes: Mapping[str, Vote]) -> str:
    """Return one sentence on why a document got its status."""
    best, *rivals = sorted((name for name in chances if name is not None), key=lambda name: -chances[name])
    if status is Status.ACCEPTED:
        sources = [source for source, vote in votes.items() if vote.accepted == best]
        return f"Its {' and '.join(sources)} {'match' if len(sources) > 1 else 'matches'} {best}."
    if not chances[best]:
        return "It has too little in common with any known type to be compared."
    if status is Status.UNKNOWN:
        return reasons.new(best)
    if rivals and chances[rivals[0]] >= CLOSE_RIVAL:
        return reasons.ambiguous(best, rivals[0])
    return reasons.unsure(best)


def explain(
    result: Result, votes: Mapping[str, Vote], page: PageFeatures, text: TextClassifier | None
) -> Explanation:
    """Return a result with each classifier's log odds, and any text classifier's telling words."""
    if result.best is None:
        return Explanation(result)
    evidence = tuple(
        Evidence(source, name, _log_odds(vote.chances[name]))
        for name in [*(each.type for each in result.candidates), None]
        for source, vote in votes.items()
    )
    if text is None:
        return Explanation(result, evidence)
    return with_words(Explanation(result, evidence), page, text.vocabulary.usual(result.best), terms_in)


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - SUREST), SUREST)
    return round(math.log(chance / (1 - chance)), 2)
