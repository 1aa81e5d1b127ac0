"""Arithmetic on rows of scores and vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]


def sigmoid(log_odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


def sums_by_group(groups: Ints, values: Floats) -> Floats:
    """Give each row the sum of the rows in its group."""
    return np.stack([np.bincount(groups, column)[groups] for column in values.T], axis=1)


class LeaveOneOut:
    """Ridge regression in which each row is predicted from all the others."""

    def __init__(self, features: Floats, penalty: float = 1.0) -> None:
        rows, columns = features.shape
        # Either product gives the same projection, and the smaller is quicker to invert.
        gram = features @ features.T if rows < columns else features.T @ features
        inverse = np.linalg.inv(gram + penalty * np.eye(len(gram), dtype=features.dtype))
        self._features = features
        self._projected = inverse @ features if rows < columns else features @ inverse
        self._leverage = (self._projected * features).sum(axis=1, keepdims=True)

    def predict(self, targets: Floats) -> Floats:
        fitted = self._projected @ (self._features.T @ targets.astype(self._features.dtype))
        others: Floats = (fitted - self._leverage * targets) / (1 - self._leverage)
        return others
