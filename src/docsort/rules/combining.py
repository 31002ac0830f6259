"""Combines what a method has learned with what the rules find, by Dempster's rule."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from docsort.evidence import Weights
from docsort.methods import Opinion
from docsort.results import Candidate, Status
from docsort.rules.findings import Findings

RIVALS_MEASURED = (
    2  # The likeliest rivals, whose examples are measured. Each example costs a page of reading.
)
# The most that a learned type's rule weighs against a new type, too little to settle a doubt by itself:
# the new documents that a method doubts are look-alikes, which bear the same logo and the same heading.
MAX_WEIGHT_AGAINST_NEW = math.log(3)
MIN_CHANCE = 1e-12


@dataclass(frozen=True)
class CombinedEvidence:
    """The evidence of the examples and the rules on one document.

    The hypotheses are the learned types, the types that only rules describe, and None for a new type.
    """

    findings: Findings
    opinion: Opinion
    learned: Collection[str]
    shows: Callable[[str, frozenset[str]], bool]  # Whether some example of a type has all these too.

    def shares(self, type: str, rival: str) -> bool:
        """Return whether a learned type meets a rival's rule too, so that the rule cannot tell them apart."""
        marks = self.findings.shown(rival)
        if not self.shows(type, marks):
            return False
        # Marks that the rival's own examples lack are not shared. They are given to the wrong type.
        return rival not in self.learned or not self.findings.identifying(marks) or self.shows(rival, marks)

    @cached_property
    def against(self) -> dict[str | None, float]:
        """The weight of the rules against each hypothesis."""
        findings, matched = self.findings, self.findings.matched
        marks = frozenset[str]().union(*map(findings.shown, matched))
        others = sorted(
            set(self.learned).difference(findings.types), key=lambda type: (-self._prior(type), type)
        )
        rivals = (
            others[:RIVALS_MEASURED] if matched and self.opinion.result.status is not Status.UNKNOWN else []
        )
        rest = findings.weight(marks)
        if all(type in self.learned for type in matched):
            rest = min(rest, MAX_WEIGHT_AGAINST_NEW) * findings.identifying(marks)
        weights: dict[str | None, float] = dict.fromkeys([*self.learned, None], rest)
        for rival in rivals:
            weights[rival] = (
                0.0 if any(self.shares(rival, type) for type in matched) else findings.weight(marks)
            )
        return weights | {type: findings.against(type) for type in findings.types}

    @cached_property
    def ranking(self) -> dict[str, tuple[float, Candidate]]:
        """Each type's chance on both sources, the likeliest first."""
        learned = np.log([self._prior(type) for type in self.against])
        rules = np.array(list(self.against.values()))
        # Only differences count. Without what they all share, no weight is too large for a float.
        total = learned - rules
        beliefs = Weights.signed(total - total.max()).beliefs()
        rows = zip(self.against, beliefs.probability, beliefs.belief, beliefs.plausibility, strict=True)
        found = {
            type: (float(chance), Candidate(type, round(float(belief), 4), round(float(plausibility), 4)))
            for type, chance, belief, plausibility in rows
            if type is not None
        }
        return dict(sorted(found.items(), key=lambda item: (-item[1][0], item[0])))

    def _prior(self, type: str | None) -> float:
        """Return the method's chance of a type. One without examples is as likely as any new type."""
        return max(self.opinion.chances.get(type if type in self.learned else None, 0.0), MIN_CHANCE)
