"""The recogniser's output layer, of which most lines need a tenth."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from docsort.ocr.runtime import Floats

Guesses = tuple[NDArray[np.intp], Floats]  # For each step along a line: the likeliest class, and its chance.

# In standard deviations of the wide characters' scores. No drawn line with a Chinese or Japanese character
# led by over 5.4 at every step, and 95% of scanned Latin lines led by over 7.
CLEAR_LEAD = 6.5


class OutputLayer:
    """Nine in ten of the classes are wide: Chinese, Japanese or pictures. They are scored only in doubt."""

    def __init__(self, weights: Floats, alphabet: Sequence[str]) -> None:
        """A row for each class, with the bias last."""
        wide = np.array([unicodedata.east_asian_width(each[:1] or " ") == "W" for each in alphabet])
        self._weights, self._narrow, others = weights, np.flatnonzero(~wide), weights[wide]
        self._narrow_weights, self._mean = weights[self._narrow], others.mean(axis=0)
        self._covariance = others.T @ others / len(others) - np.outer(self._mean, self._mean)

    def __call__(self, features: Floats) -> Guesses:
        steps = np.column_stack([features, np.ones(len(features), np.float32)])
        logits = steps @ self._narrow_weights.T
        spread = np.sqrt(np.einsum("ij,ij->i", steps @ self._covariance, steps))
        if np.all(logits.max(axis=1) - steps @ self._mean > CLEAR_LEAD * spread):
            classes, chances = _likeliest(logits)
            return self._narrow[classes], chances
        return _likeliest(steps @ self._weights.T)


def _likeliest(logits: Floats) -> Guesses:
    logits -= logits.max(axis=1, keepdims=True)
    return logits.argmax(axis=1), 1 / np.exp(logits).sum(axis=1)
