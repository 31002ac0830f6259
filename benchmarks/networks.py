"""Fits the networks of several doubts together, so that an answer is right where none of them holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
from scipy.optimize import minimize

from docsort.methods.default.doubts import Doubt, Signals

UNITS = {
    Doubt.LIKENESS: 6,
    Doubt.LAYOUT: 4,
    Doubt.CHANGED_LINE: 6,
    Doubt.ADDED_LINE: 1,
    Doubt.UNREAD_LINE: 2,
    Doubt.UNEXPECTED_LINE: 1,
    Doubt.REST_OF_SHEET: 2,
    Doubt.OTHER_PAGE: 4,
}
# The signals that can only raise a doubt, and those that can only lower it. The rest may do either.
RAISES = (
    "heading_missing confusion type_lines_lost lines_lost names_kind large largest near_large telling "
    "kind_swapped isolated high legible in_layout in_place whole_line in_type in_all repeated lost clear "
    "foreign reworded other_kind kind_lost surprise few_unexpected starts_type starts_other in_front "
    "long_in_front text_of_other text_of_first look_of_first examples_agree dated addressed share "
    "lines_found displaced renumbered title_renumbered behind_cover main_page_short"
)
LOWERS = (
    "score lead nearness nearer look heading_found body_found body_share common_found word_found "
    "name_found top_found top_familiar familiar title_found type_lines_found prose short label "
    "fixed_number misread moved lost_elsewhere shown_familiar follows precedes largest_found same_kind "
    "text_known look_known continues crossing found_there"
)
SIGNS = dict.fromkeys(RAISES.split(), 1) | dict.fromkeys(LOWERS.split(), -1)
FITS, STEPS = 4, 500
DECAY, OUTPUT_DECAY = 2.0, 0.15  # The cost of large weights.
WORST = 8  # A right answer's loss grows slowly past this penalty, since some labels are wrong.
RARE = -7.0  # The log odds that each line's doubt starts from.

_SHARED: list = []  # The answers in hand. Workers inherit them, which spares a copy.


@dataclass
class Rows:
    """One doubt's rows of signals, each with the number of the answer that it is about."""

    names: list[str]
    values: np.ndarray
    answers: np.ndarray


@dataclass
class Answers:
    """Answers to fit on: whether each was right, its weight, and the rows of its doubts."""

    right: np.ndarray
    weights: np.ndarray
    rows: dict[Doubt, Rows]

    @classmethod
    def of(cls, answers: Sequence[tuple[bool, float, dict[Doubt, Signals]]]) -> Answers:
        def one(right: bool, weight: float, doubts: dict[Doubt, Signals]) -> Answers:
            tables = {d: np.array([*s.values()], np.float32).T for d, s in doubts.items() if s}
            rows = {d: Rows([*doubts[d]], t, np.zeros(len(t), int)) for d, t in tables.items() if len(t)}
            return cls(np.array([right]), np.array([weight]), rows)

        return cls.joined([one(*answer) for answer in answers])

    @classmethod
    def joined(cls, parts: Sequence[Answers]) -> Answers:
        starts, rows = np.cumsum([0, *(len(part.right) for part in parts)]), {}
        for doubt in Doubt:
            own = [(p.rows[doubt], start) for p, start in zip(parts, starts, strict=False) if doubt in p.rows]
            if own:
                answers = np.concatenate([each.answers + start for each, start in own])
                rows[doubt] = Rows(own[0][0].names, np.concatenate([each.values for each, _ in own]), answers)
        right = np.concatenate([np.empty(0, bool), *(part.right for part in parts)])
        return cls(right, np.concatenate([np.empty(0), *(part.weights for part in parts)]), rows)


class _Fitting:
    """One doubt's network while it is fitted. Its values are the weights, biases, outputs and base."""

    def __init__(self, doubt: Doubt, rows: Rows, chance: np.random.Generator) -> None:
        self.rows, self.units, self.means = rows, UNITS[doubt], rows.values.mean(axis=0)
        self.inputs = rows.values - self.means
        signs = np.repeat([SIGNS.get(name, 0) for name in rows.names], self.units)
        weights = np.where(
            signs, signs * chance.uniform(0, 0.4, len(signs)), chance.normal(0, 0.2, len(signs))
        )
        base = (
            0
            if doubt is Doubt.LIKENESS
            else RARE / 2
            if len(rows.values) < 2 * len(set(rows.answers))
            else RARE
        )
        outputs = np.full(self.units, 8 / self.units)
        self.start = np.concatenate([weights, chance.normal(0, 0.3, self.units), outputs, [base]])
        limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
        self.bounds = [limits[sign] for sign in (*signs, *[0] * self.units, *[1] * self.units, 0)]
        self.decay = np.repeat([DECAY, 0.1, OUTPUT_DECAY, 0], [len(signs), self.units, self.units, 1])

    def parts(self, values: np.ndarray) -> tuple[np.ndarray, ...]:
        weights, biases, outputs, base = np.split(values, [-2 * self.units - 1, -self.units - 1, -1])
        return weights.reshape(-1, self.units), biases, outputs, base

    def penalties(self, values: np.ndarray, count: int) -> np.ndarray:
        weights, biases, self._outputs, base = self.parts(values.astype(np.float32))
        self._hidden = np.tanh(self.inputs @ weights + biases)
        self._odds = np.exp((self._hidden @ self._outputs + base).clip(-30, 30))
        return np.bincount(self.rows.answers, np.log1p(self._odds), count)

    def gradient(self, by_answer: np.ndarray) -> np.ndarray:
        by_row = by_answer.astype(np.float32)[self.rows.answers] * self._odds / (1 + self._odds)
        by_unit = by_row[:, None] * self._outputs * (1 - self._hidden**2)
        by_weight = (self.inputs.T @ by_unit).ravel()
        return np.concatenate([by_weight, by_unit.sum(axis=0), by_row @ self._hidden, [by_row.sum()]])

    def uncentred(self, values: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the network's parts for signals as they are measured."""
        weights, biases, outputs, [base] = self.parts(values)
        return weights, biases - self.means @ weights, outputs, base


def fit(answers: Answers) -> dict[Doubt, dict]:
    """Return each doubt's network, in the form that `doubts.json` has."""
    _SHARED[:] = [answers]
    with get_context("fork").Pool() as pool:
        fits = pool.map(_fit_once, range(FITS), 1)
    records = {}
    for doubt, rows in answers.rows.items():
        parts = zip(*(each[doubt] for each in fits), strict=True)
        weights, biases, outputs, bases = (np.round(part, 3) + 0 for part in parts)
        records[doubt] = {
            "signals": dict(zip(rows.names, weights.swapaxes(0, 1).tolist(), strict=True)),
            "biases": biases.tolist(),
            "outputs": outputs.tolist(),
            "bases": bases.tolist(),
        }
    return records


def _fit_once(seed: int) -> dict[Doubt, tuple[np.ndarray, ...]]:
    [answers], chance = _SHARED, np.random.default_rng(seed)
    sample = answers.weights * chance.gamma(2, 0.5, len(answers.weights))  # A mild bootstrap.
    networks = {doubt: _Fitting(doubt, rows, chance) for doubt, rows in answers.rows.items()}
    ends = np.cumsum([len(each.start) for each in networks.values()])[:-1]
    decay = np.concatenate([each.decay for each in networks.values()])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        parts = zip(networks.values(), np.split(values, ends), strict=True)
        penalty = 1e-6 + sum(each.penalties(own, len(sample)) for each, own in parts)
        losses = np.where(answers.right, WORST * np.log1p(penalty / WORST), -np.log(-np.expm1(-penalty)))
        slopes = np.where(answers.right, 1 / (1 + penalty / WORST), -1 / np.expm1(penalty.clip(max=50)))
        gradient = np.concatenate([each.gradient(slopes * sample) for each in networks.values()])
        return losses @ sample + decay @ values**2 / 2, gradient + decay * values

    start = np.concatenate([each.start for each in networks.values()])
    bounds = [bound for each in networks.values() for bound in each.bounds]
    options = {"maxiter": STEPS, "maxcor": 30, "ftol": 1e-8}
    values = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    parts = zip(networks.items(), np.split(values, ends), strict=True)
    return {doubt: each.uncentred(own) for (doubt, each), own in parts}
