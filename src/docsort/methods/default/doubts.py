"""The fitted decision. Each way in which an answer can be wrong is a doubt, with a small network of its own.

An answer is right if none of its doubts holds. `benchmarks/fit_decision.py` fits the networks together, so
that no signal can count against its meaning, and writes `doubts.json`.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np

from docsort.evidence.beliefs import Vector

Signals = dict[str, Vector]  # Each signal's value in each of several rows, such as one for each line.


class Doubt(StrEnum):
    """A way in which a type can be the wrong answer."""

    LIKENESS = "likeness"  # The page is not like the type's examples.
    LAYOUT = "layout"  # Too little of their layout is there.
    CHANGED_LINE = "changed line"  # A fixed line is missing or replaced.
    ADDED_LINE = "added line"  # A new line names another kind of document.
    UNREAD_LINE = "unread line"  # A fixed line would prove to be changed, if it were read.
    UNEXPECTED_LINE = "unexpected line"  # An unread line stands where the examples have none.
    REST_OF_SHEET = "rest of sheet"  # Another document lies on the same sheet.
    OTHER_PAGE = "other page"  # Another page of the file is a document of its own.


@dataclass(frozen=True)
class Network:
    """Turns signals into the log odds of a doubt, through one hidden layer.

    It holds several fits, each from its own start and sample. One fit alone has blind spots.
    """

    names: Sequence[str]
    weights: Vector  # For each signal, fit and hidden unit.
    biases: Vector
    outputs: Vector  # Each unit's weight. None is negative, so a signal's effect has the sign of its weights.
    bases: Vector

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Return the network that a part of `doubts.json` describes."""
        arrays = [*record["signals"].values()], record["biases"], record["outputs"], record["bases"]
        return cls([*record["signals"]], *map(np.array, arrays))

    def __call__(self, signals: Signals) -> Vector:
        """Return the log odds for each row of signals and each fit."""
        if not any(map(len, signals.values())):
            return np.empty((0, len(self.bases)))
        rows = np.array([signals[name] for name in self.names]).T
        inputs = (rows @ self.weights.reshape(len(self.names), -1)).reshape(-1, *self.biases.shape)
        return np.asarray((np.tanh(inputs + self.biases) * self.outputs).sum(axis=2) + self.bases)


@dataclass(frozen=True)
class Decision:
    """All the fitted values."""

    doubts: Mapping[Doubt, Network]
    # The doubts are fitted on a far harder mix than users have. These weights turn their log odds into those
    # of ordinary use, which also depend on the model: a young one meets more strangers.
    calibration: Mapping[str, float]

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """Return the decision that the content of `doubts.json` describes."""
        return cls({doubt: Network.from_json(record[doubt]) for doubt in Doubt}, record["calibration"])

    def penalties(self, doubt: Doubt, signals: Signals) -> Vector:
        """Return each row's penalty: minus the logarithm of the chance that its doubt does not hold."""
        return np.asarray(np.logaddexp(0, self.doubts[doubt](signals)).mean(axis=1))

    def log_odds(self, penalty: float, likeness: Mapping[str, float]) -> float:
        """Return the log odds that a type is right, given its whole penalty and its signals of likeness."""
        signals = {**likeness, "base": 1, "log_odds": uncalibrated_log_odds(penalty)}
        return float(sum(weight * signals[name] for name, weight in self.calibration.items()))

    def chance(self, penalty: float, likeness: Mapping[str, float]) -> float:
        """Return the chance that a type is right, given its whole penalty and its signals of likeness."""
        return 1 / (1 + math.exp(-self.log_odds(penalty, likeness)))


def uncalibrated_log_odds(penalty: float) -> float:
    """Return the log odds that a penalty stands for, on the mix that the doubts were fitted on."""
    return -math.log(math.expm1(min(max(penalty, 1e-9), 50)))


@cache
def shipped_decision() -> Decision:
    """Return the decision that comes with docsort."""
    return Decision.from_json(json.loads(files(__package__).joinpath("doubts.json").read_bytes()))


def as_signals(rows: Sequence[Mapping[str, float]]) -> Signals:
    """Return the signals of some rows, each of which has the same names."""
    columns = np.array([list(row.values()) for row in rows], float).T
    return dict(zip(rows[0], columns, strict=True)) if rows else {}
