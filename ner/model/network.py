"""A network as a plain function, whatever runs it."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from corpora import BondnerError
from corpora.runtime import log
from ner.data.windows import Padded, Window

Floats = NDArray[np.float32]

SUBWORDS_A_GPU_BATCH = 16_384


@dataclass
class Batcher:
    """Batches rows of like length, so that they need next to no padding."""

    subwords: int = 1024
    most_padding: float = math.inf

    def map(
        self, run: Callable[[list[int]], Iterable[Floats]], lengths: Sequence[int]
    ) -> list[Floats]:
        """`run` gives a result for each numbered row. After a `MemoryError`, batches halve."""
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        results: dict[int, Floats] = {}
        while (done := len(results)) < len(order):
            width = lengths[order[done]]
            batch = order[done : done + max(1, self.subwords // width)]
            paddings = accumulate(width - lengths[index] for index in batch)
            batch = batch[: bisect_right(list(paddings), self.most_padding)]
            try:
                results.update(zip(batch, run(batch), strict=True))
            except MemoryError:
                if len(batch) == 1:
                    raise BondnerError("out of memory on one sentence; try --device cpu") from None
                self.subwords //= 2
                log.info("Out of memory; going on with %d subwords a batch.", self.subwords)
        return [results[index] for index in range(len(order))]


@dataclass
class Network:
    """`run` gives the logits of a batch's words, or raises `MemoryError`."""

    run: Callable[[Padded], Floats]
    batcher: Batcher = field(default_factory=Batcher)


def log_probabilities(network: Network, windows: Sequence[Window], pad_id: int) -> list[Floats]:
    """Score the words of each window."""

    def run(batch: list[int]) -> list[Floats]:
        logits = network.run(Padded.of([windows[index] for index in batch], pad_id))
        logits = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        return np.split(logits, np.cumsum([len(windows[index].heads) for index in batch])[:-1])

    return network.batcher.map(run, [len(window.ids) for window in windows])
