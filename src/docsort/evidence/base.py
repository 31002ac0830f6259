"""A knowledge base of types and their characteristics, after Géraud et al."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import islice
from numbers import Real

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.evidence.choices import Decision, Fusion, Thresholds
from docsort.evidence.deciding import by_belief, by_score
from docsort.evidence.ruling import Focal, Ruling
from docsort.evidence.sampling import by_sampling
from docsort.evidence.sources import Combined, Flags, Sources, exactly
from docsort.names import listed

Characteristics = Mapping[str, Collection[str]]


class Base:
    """A knowledge base that decides a type from the values of characteristics.

    Each type has some characteristics, may have others, and lacks the rest.
    """

    def __init__(self, has: Characteristics, may: Characteristics | None = None) -> None:
        may = may or {}
        if not has:
            raise ValueError("A base needs at least one type.")
        if strangers := may.keys() - has.keys():
            raise ValueError(f"{min(strangers)} is in `may` but not in `has`. List every type in `has`.")
        for name, own in [*has.items(), *may.items()]:
            if isinstance(own, str):
                raise ValueError(f"The characteristics of {name} are one string. Give a list of names.")
        for name, own in may.items():
            if both := set(own) & set(has[name]):
                raise ValueError(f"{name} both has and may have {min(both)}. Keep one of the two.")
        # Sorted, so that the order in which they were written changes nothing, not even a rounding.
        self.types = tuple(sorted(has))
        self.characteristics = tuple(sorted(set[str]().union(*has.values(), *may.values())))
        self._has, self._may = self._table(has), self._table(may)

    def decide(
        self,
        values: Mapping[str, float],
        fusion: Fusion | str = Fusion.EVIDENCE,
        decision: Decision | str = Decision.COMPROMISE,
        thresholds: Thresholds | None = None,
    ) -> Ruling:
        """Return the ruling on these values of the characteristics.

        Each characteristic needs a value from 0 to 1, or `ValueError` is raised. A value for one that no type
        mentions is left aside.
        """
        fusion, decision, thresholds = Fusion(fusion), Decision(decision), thresholds or Thresholds()
        vector = self._vector(values)
        if fusion in (Fusion.EVIDENCE, Fusion.EVIDENCE_STRICT):
            if_absent = ~self._has if fusion is Fusion.EVIDENCE_STRICT else np.ones_like(self._has)
            return self._weigh(Sources(vector, self._has | self._may, if_absent), decision, thresholds)
        scores = self._memberships(vector, fusion)
        ruling = by_score(self.types, scores, thresholds)
        if fusion is Fusion.BOOLEAN and not scores.any():
            return replace(ruling, reason="No type has exactly the characteristics that are present.")
        return ruling

    def _memberships(self, values: Vector, fusion: Fusion) -> Vector:
        if fusion is Fusion.BOOLEAN:
            values = (values >= 0.5).astype(np.float64)
        fits, counted = np.where(self._has, values, 1 - values), ~self._may
        if fusion is not Fusion.FUZZY_MEAN:
            return np.asarray(fits.min(axis=1, where=counted, initial=1))
        counts = counted.sum(axis=1)
        means = np.where(counts, fits.sum(axis=1, where=counted) / counts.clip(1), 1)
        return means / (float(means.sum()) or 1)

    def _weigh(self, sources: Sources, decision: Decision, thresholds: Thresholds) -> Ruling:
        if np.isneginf(sources.log_plausibility).all():
            facts = [
                f"{self.characteristics[index]} {'present' if sources.values[index] else 'absent'}"
                for index in sources.clash()
            ]
            reason = f"The evidence is in total conflict: no type goes with {listed(facts)}."
            return Ruling(None, (), reason, conflict=1.0, masses=())
        combined = exactly(sources) or by_sampling(sources)
        ruling = by_belief(self.types, combined.beliefs, decision, thresholds, combined.bounds)
        # Plausibilities too small for a float are all 0, but their logarithms still have an order.
        logs = dict(zip(self.types, sources.log_plausibility.tolist(), strict=True))
        return replace(
            ruling,
            conflict=combined.conflict,
            candidates=tuple(sorted(ruling.candidates, key=lambda one: (-one.score, -logs[one.type]))),
            masses=self._named(combined),
            approximate=combined.bounds is not None,
        )

    def _named(self, combined: Combined) -> tuple[Focal, ...]:
        order = np.argsort(-combined.masses, kind="stable")
        sets = combined.sets[order]
        names = iter(np.array(self.types, object)[np.flatnonzero(sets) % len(self.types)].tolist())
        sized = zip(sets.sum(axis=1).tolist(), combined.masses[order].tolist(), strict=True)
        return tuple(Focal(tuple(islice(names, size)), mass) for size, mass in sized)

    def _table(self, characteristics: Characteristics) -> Flags:
        rows = (set(characteristics.get(name, ())) for name in self.types)
        return np.array([[name in row for name in self.characteristics] for row in rows], bool)

    def _vector(self, values: Mapping[str, float]) -> Vector:
        if missing := [name for name in self.characteristics if name not in values]:
            raise ValueError(f"No value for {listed(missing)}. Give every characteristic one from 0 to 1.")
        for name, value in values.items():
            if not (isinstance(value, float | Real | np.bool_) and 0 <= value <= 1):
                raise ValueError(f"The value of {name} is {value!r}. Give a number from 0 to 1.")
        return np.array([values[name] for name in self.characteristics], np.float64)
