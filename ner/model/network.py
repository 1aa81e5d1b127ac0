"""A network as a plain function, whatever runs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpora import BondnerError
from corpora.runtime import log
from ner.data.windows import Padded, Window

Floats = NDArray[np.float32]


@dataclass
class Network:
    """`run` gives the logits of a batch's words, or raises `MemoryError`."""

    run: Callable[[Padded], Floats]
    subwords_a_batch: int = 1024


def log_probabilities(network: Network, windows: Sequence[Window], pad_id: int) -> list[Floats]:
    """Score the words of each window, in batches of windows of like length."""
    order = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
    scores: dict[int, Floats] = {}
    while len(scores) < len(windows):
        size = max(1, network.subwords_a_batch // len(windows[order[len(scores)]].ids))
        indices = order[len(scores) : len(scores) + size]
        try:
            logits = network.run(Padded.of([windows[index] for index in indices], pad_id))
        except MemoryError:
            if size == 1:
                raise BondnerError("out of memory on one sentence; try --device cpu") from None
            network.subwords_a_batch //= 2
            log.info("Out of memory; going on with %d subwords a batch.", network.subwords_a_batch)
            continue
        logits = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        edges = np.cumsum([len(windows[index].heads) for index in indices])
        scores.update(zip(indices, np.split(logits, edges[:-1]), strict=True))
    return [scores[index] for index in range(len(windows))]
