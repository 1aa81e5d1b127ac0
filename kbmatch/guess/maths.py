"""The guesser's arithmetic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbmatch.guess.models import Floats


def sigmoid(log_odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


def nearness(vectors: Floats, members: NDArray[np.bool_]) -> Floats:
    """Give each row's mean likeness to the three nearest other members, less the usual one."""
    if not members.any():
        return np.zeros(len(vectors), np.float32)
    likeness = vectors @ vectors[members].T
    likeness[members, range(members.sum())] = 0
    most = min(3, likeness.shape[1])
    near: Floats = np.partition(likeness, -most, axis=1)[:, -most:].mean(axis=1)
    near -= near.mean()
    return near


class LeaveOneOut:
    """Ridge regression in which each row is predicted from all the others."""

    def __init__(self, features: Floats, weights: Floats, penalty: float = 1.0) -> None:
        self._features, self._weighted = features, features * weights[:, None]
        gram = features.T @ self._weighted + penalty * np.eye(features.shape[1], dtype=np.float32)
        self._projected = features @ np.linalg.inv(gram)
        self._leverage = (self._projected * self._weighted).sum(axis=1, keepdims=True)

    def predict(self, targets: Floats) -> Floats:
        fitted = self._projected @ (self._weighted.T @ targets)
        others: Floats = (fitted - self._leverage * targets) / (1 - self._leverage)
        return others
