"""How long each stage runs, which windows each step sees, and at what learning rate."""

import math
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from ner.config import TrainingConfig
from ner.data.dataset import Dataset
from ner.methods.method import default_steps

_POOLED_BATCHES = 16
_ENOUGH_GOLD_SPANS = 3
_MOST_WAITING = 2
# After so many passes, whatever is still to learn is learnt by heart.
_MOST_PASSES = 4
_LEAST_GOLD_STEPS, _MOST_GOLD_STEPS = 80, 2000


class Stage(IntEnum):
    DISTANT = 1
    SELF_TRAINING = 2
    GOLD = 3
    """The gold sentences, but for those that are held out."""
    ALL_GOLD = 4

    @property
    def is_gold(self) -> bool:
        return self >= Stage.GOLD


@dataclass(frozen=True)
class Phase:
    """A stage, or one round of Stage II. Steps are numbered through the whole run."""

    stage: Stage
    round: int
    steps: range
    cycle: range
    """The steps that share an optimiser, and one rise and fall of the learning rate."""


def plan(config: TrainingConfig, epoch: int, gold_epoch: int = 0) -> list[Phase]:
    """An epoch is the number of steps in one pass. Gold comes after each of the two stages."""
    first, second, round_steps = config.method_class.lengths(config, epoch) if epoch else (0, 0, 1)
    earned = min(max(round(30 * math.sqrt(gold_epoch)), _LEAST_GOLD_STEPS), _MOST_GOLD_STEPS)
    gold = (config.gold_steps or earned) if gold_epoch else 0
    total = first + second + 2 * gold
    if config.max_steps and total > config.max_steps:
        scale, total = config.max_steps / total, config.max_steps
        gold = min(math.ceil(gold * scale), math.ceil(total / 2))
        first = max(1, round(first * scale)) if epoch else 0
        second = max(0, total - first - 2 * gold)
        round_steps = max(1, math.ceil(round_steps * scale))
    edges = [0, first, first + gold, first + gold + second, total]
    if edges[3] >= total and gold:  # Too few steps for every stage: the last matters most.
        edges[1:4] = [min(edge, total - 1) for edge in edges[1:4]]
    one, kept, two, last = starmap(range, pairwise(edges))
    shared = range(total) if config.optimiser.one_schedule and not gold else None
    phases = [Phase(Stage.DISTANT, 0, one, shared or one), Phase(Stage.GOLD, 0, kept, kept)]
    for number, start in enumerate(two[::round_steps], 1):
        steps = range(start, min(start + round_steps, two.stop))
        cycle = steps if config.stage2.reinitialise else shared or two
        phases.append(Phase(Stage.SELF_TRAINING, number, steps, cycle))
    return [phase for phase in (*phases, Phase(Stage.ALL_GOLD, 0, last, last)) if phase.steps]


class ScheduleLimits(NamedTuple):
    """How far signals may change a plan: Stage I may repeat some steps, and Stage II may end."""

    repeats: int
    may_stop: bool

    @classmethod
    def of(cls, config: TrainingConfig, feed: "Feed", phases: list[Phase]) -> "ScheduleLimits":
        """What the settings fix stays fixed, and gold teaches a type better than waiting does."""
        may_stop = config.method_class.may_drift and not config.stage2.round_steps
        is_fixed = config.stage1.steps or config.stage1.epochs or config.epochs
        if is_fixed or phases[-1].stage.is_gold:
            return cls(0, may_stop)
        epoch, first, total = feed.distant.per_epoch, phases[0].steps.stop, phases[-1].steps.stop
        limits = [_MOST_WAITING * default_steps(epoch), _MOST_PASSES * epoch - first]
        limits += [config.max_steps - total] if config.max_steps else []
        return cls(max(0, min(limits)), may_stop)


def rate_factor(step: int, cycle: range, warmup: float) -> float:
    """Rise linearly over the first `warmup` share of the cycle, then fall towards zero."""
    done, rising = step - cycle.start, int(warmup * len(cycle))
    return (
        (done + 1) / (rising + 1) if done < rising else 1 - (done - rising) / (len(cycle) - rising)
    )


class Batches:
    """The windows of each step. They depend on the seed and the step alone, so a run resumes."""

    def __init__(
        self, lengths: np.ndarray, size: int, seed: int, windows: np.ndarray | None = None
    ) -> None:
        self._windows = np.arange(len(lengths)) if windows is None else windows
        lengths = lengths[self._windows]
        self._lengths = lengths
        self._size = size
        self._seed = seed
        self.per_epoch = math.ceil(len(lengths) / size)
        self._epoch = -1
        self._batches: list[np.ndarray] = []

    def at(self, step: int) -> list[int]:
        if not self.per_epoch:
            return []
        epoch, position = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffled(epoch)
        return [int(index) for index in self._windows[self._batches[position]]]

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


class Feed:
    """Which distant windows and which gold ones each step sees.

    Gold alone would make the student forget a type that is `scarce` in it.
    """

    def __init__(self, data: Dataset, config: TrainingConfig) -> None:
        distant, kept, held_out = (np.arange(part.start, part.stop) for part in data.parts)
        size = self.windows_a_step = data.windows_holding(config.sentences_a_step)
        few = math.ceil(size / 4)

        def over(windows: np.ndarray, size: int) -> Batches:
            return Batches(data.lengths, size, config.seed, windows)

        types = data.tags.types if data.has_gold else ()
        self.scarce = [name for name in types if data.gold_counts[name] < _ENOUGH_GOLD_SPANS]
        self.distant = over(distant, size)
        self._reminders = over(data.windows_with(self.scarce) if self.scarce else distant[:0], few)
        self.gold = {
            Stage.SELF_TRAINING: over(kept, few),
            Stage.GOLD: over(kept, size),
            Stage.ALL_GOLD: over(np.concatenate([kept, held_out]), size),
        }

    def at(self, stage: Stage, step: int) -> tuple[list[int], list[int]]:
        distant = self._reminders if stage.is_gold else self.distant
        return distant.at(step), self.gold[stage].at(step) if stage in self.gold else []
