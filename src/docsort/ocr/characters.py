"""Computes the recogniser's output layer, of which most lines need a thirtieth."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from docsort.ocr.runtime import Floats

Guesses = tuple[NDArray[np.intp], Floats]  # For each step along a line: the likeliest class, and its chance.

# In standard deviations of the rare characters' scores. In 300 drawn lines with Chinese or Japanese in them,
# some step always led by less. In 93% of scanned Latin lines, none did.
CLEAR_LEAD = 7.0
_COMMON = re.compile(r"[\x00-\u052f\u2010-\u2027\u20a0-\u20bf]?")  # Alphabets, punctuation and money.


class OutputLayer:
    """Finds the likeliest character at each step. The 18,000 rare ones are scored only in doubt."""

    def __init__(self, weights: Floats, alphabet: Sequence[str]) -> None:
        """Take weights with a row for each class, and the bias last."""
        common = np.array([bool(_COMMON.fullmatch(each)) for each in alphabet])
        self._weights, self._common, rare = weights, np.flatnonzero(common), weights[~common]
        self._common_weights, self._mean = weights[common].T.copy(), rare.mean(axis=0)
        self._covariance = rare.T @ rare / len(rare) - np.outer(self._mean, self._mean)

    def __call__(self, features: Floats) -> Guesses:
        """Return the likeliest class at each step of a line, and its chance."""
        steps = np.column_stack([features, np.ones(len(features), np.float32)])
        logits = steps @ self._common_weights
        spread = np.sqrt(np.einsum("ij,ij->i", steps @ self._covariance, steps))
        if np.any(logits.max(axis=1) - steps @ self._mean < CLEAR_LEAD * spread):
            return _likeliest(steps @ self._weights.T)
        classes, chances = _likeliest(logits)
        return self._common[classes], chances


def _likeliest(logits: Floats) -> Guesses:
    return logits.argmax(axis=1), 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
