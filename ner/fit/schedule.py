"""How long each stage runs, which windows each step sees, and at what learning rate."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ner.config import TrainingConfig

_POOLED_BATCHES = 16


@dataclass(frozen=True)
class Phase:
    """Stage I, or one round of Stage II. Steps are numbered through the whole run."""

    stage: Literal[1, 2]
    round: int
    steps: range
    cycle: range
    """The steps that share an optimiser, and one rise and fall of the learning rate."""


def plan(config: TrainingConfig, epoch: int) -> list[Phase]:
    """`epoch` is the number of steps in one pass over the corpus."""
    first, second, round_steps = config.method_class.lengths(config, epoch)
    if config.max_steps and first + second > config.max_steps:
        scale = config.max_steps / (first + second)
        first = max(1, round(first * scale))
        second = config.max_steps - first
        round_steps = max(1, math.ceil(round_steps * scale))
    whole = range(first + second)
    shared = config.optimiser.one_schedule
    phases = [Phase(1, 0, whole[:first], whole if shared else whole[:first])]
    for number, start in enumerate(whole[first::round_steps], 1):
        steps = whole[start : start + round_steps]
        cycle = steps if config.stage2.reinitialise else whole if shared else whole[first:]
        phases.append(Phase(2, number, steps, cycle))
    return phases


def rate_factor(step: int, cycle: range, warmup: float) -> float:
    """Rise linearly over the first `warmup` share of the cycle, then fall towards zero."""
    done, rising = step - cycle.start, int(warmup * len(cycle))
    return (
        (done + 1) / (rising + 1) if done < rising else 1 - (done - rising) / (len(cycle) - rising)
    )


class Batches:
    """The windows of each step. They depend on the seed and the step alone, so a run resumes."""

    def __init__(self, lengths: np.ndarray, size: int, seed: int) -> None:
        self._lengths = lengths
        self._size = size
        self._seed = seed
        self.per_epoch = math.ceil(len(lengths) / size)
        self._epoch = -1
        self._batches: list[np.ndarray] = []

    def at(self, step: int) -> list[int]:
        epoch, position = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffled(epoch)
        return self._batches[position].tolist()  # type: ignore[no-any-return]

    def _shuffled(self, epoch: int) -> list[np.ndarray]:
        """Sort by length inside random pools, so that batches need little padding."""
        random = np.random.default_rng([self._seed, epoch])
        order = random.permutation(len(self._lengths))
        pool_size = self._size * _POOLED_BATCHES
        batches = []
        for pool in np.split(order, range(pool_size, len(order), pool_size)):
            by_length = pool[np.argsort(self._lengths[pool], kind="stable")]
            pooled = np.split(by_length, range(self._size, len(pool), self._size))
            batches += [pooled[index] for index in random.permutation(len(pooled))]
        return batches
