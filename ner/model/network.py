"""A network as a plain function, whatever runs it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ner.data.windows import Padded, Window

Floats = NDArray[np.float32]
Network = Callable[[Padded], Floats]
"""Gives the logits of a batch's words."""

_SUBWORDS_A_BATCH = 1024


def log_probabilities(network: Network, windows: Sequence[Window], pad_id: int) -> list[Floats]:
    """Score the words of each window, in batches of windows of like length."""
    order = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
    scores: dict[int, Floats] = {}
    while len(scores) < len(windows):
        size = max(1, _SUBWORDS_A_BATCH // len(windows[order[len(scores)]].ids))
        indices = order[len(scores) : len(scores) + size]
        logits = network(Padded.of([windows[index] for index in indices], pad_id))
        logits = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        edges = np.cumsum([len(windows[index].heads) for index in indices])
        scores.update(zip(indices, np.split(logits, edges[:-1]), strict=True))
    return [scores[index] for index in range(len(windows))]
