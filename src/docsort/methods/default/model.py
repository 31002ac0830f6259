"""The default method and its model, behind the protocol that every method follows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures
from docsort.methods.default import advice, example_features
from docsort.methods.default.deciding import Decider, Verdict
from docsort.methods.default.doubts import Decision, Doubt, shipped_decision
from docsort.methods.default.explaining import explain
from docsort.methods.default.reasons import reason
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import BUDGETS, LATER_BUDGET, VERIFYING_BUDGET
from docsort.methods.protocol import CANDIDATES, Learner, Model, Opinion, TrainingExample
from docsort.methods.untaught import Untaught
from docsort.results import Advice, Candidate, Explanation, Result, Status


class DefaultMethod:
    """The method that compares look and text with the examples, and verifies their fixed lines."""

    version = (
        f"default {page_features.VERSION} {BUDGETS}+{VERIFYING_BUDGET} {LATER_BUDGET} "
        f"{example_features.VERSION}"
    )

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """Return the features that an example keeps of a document."""
        return example_features.extract(pages)

    def fit(self, examples: Sequence[TrainingExample]) -> Model:
        """Return a model of these examples. Their order does not matter."""
        return DefaultModel(examples) if examples else Untaught()

    def learner(self) -> Learner:
        """Return a learner that knows no type yet, and fits a new model after each example."""
        return _Refitting()


class _Refitting:
    """A learner that is always the model that people's answers so far would give. It learns from no other."""

    def __init__(self) -> None:
        self._examples: list[TrainingExample] = []
        self._model: Model = Untaught()

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        return self._model.decide(pages)

    def learn(self, example: TrainingExample) -> None:
        self._examples.append(example)
        self._model = DefaultModel(self._examples)

    def let_stand(self, pages: Iterable[PageFeatures]) -> None:
        pass


class DefaultModel:
    """Decides on documents by the default method.

    It holds only its examples, and works out all else from them when first needed.
    """

    def __init__(self, examples: Sequence[TrainingExample], decision: Decision | None = None) -> None:
        self._examples, self._decision = tuple(examples), decision

    def __reduce__(self) -> tuple[object, ...]:
        return DefaultModel, (self._examples, self._decision)

    @cached_property
    def _decider(self) -> Decider:
        return Decider(Shortlists(self._examples), self._decision or shipped_decision())

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer for a document, with each type's chance."""
        verdict = self._decider.verdict(pages)
        return Opinion(_result(verdict), _chances(verdict), verdict.is_refuted)

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        """Return the answer for a document, with its grounds."""
        verdict = self._decider.verdict(pages)
        return explain(_result(verdict), verdict, self._decider)

    def advise(self) -> Iterable[Advice]:
        """Return what the examples show about one another."""
        return advice.advise(self._decider.examples)


def _chances(verdict: Verdict) -> dict[str | None, float]:
    judgement = verdict.judgement
    chances: dict[str | None, float] = dict.fromkeys(judgement.match.matcher.types, 0.0)
    chances |= zip(map(judgement.type_of, judgement.cases), judgement.chances.tolist(), strict=True)
    return chances | {None: max(0.0, 1 - sum(chances.values()))}


def _result(verdict: Verdict) -> Result:
    judgement, chances, status = verdict.judgement, _chances(verdict), verdict.status
    types = judgement.match.matcher.types
    by_score = [types[k] for k in np.argsort(-judgement.match.scores, kind="stable")]
    ranked = sorted(by_score, key=lambda type: (type != judgement.type, -chances[type]))
    by_likeness = {
        judgement.type_of(case): judgement.decision.chance(
            case.penalty(Doubt.LIKENESS), case.contender.signals
        )
        for case in judgement.cases
    }
    candidates = tuple(
        Candidate(type, round(chances[type], 4), round(max(chances[type], by_likeness.get(type, 0)), 4))
        for type in ranked[:CANDIDATES]
    )
    return Result(
        status=status,
        type=judgement.type if status is Status.ACCEPTED else None,
        best=judgement.type,
        confidence=round(judgement.confidence, 4),
        candidates=candidates,
        reason=reason(verdict),
    )
