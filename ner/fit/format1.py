"""The defaults under which a checkpoint of format 1 began, so that it ends under them too."""

import math

from msgspec.structs import replace

from ner.config import TrainingConfig
from ner.methods.method import Method, earned_steps
from ner.methods.robust import RobustMethod

_ROUNDS = {"stage1": 1, "bond": 3, "coca": 45, "robust": 2}


class _Robust(RobustMethod):
    most_missing = 1.0
    smoothing = 0.0


def method_class(config: TrainingConfig) -> type[Method]:
    return _Robust if config.method == "robust" else config.method_class


def pinned(config: TrainingConfig, epoch: int) -> TrainingConfig:
    """Spell out each setting whose default has since changed. No signal overrules a setting."""
    earned = earned_steps(epoch)
    usual = {"coca": (min(earned, 200), min(earned, 400)), "robust": (earned, earned // 2)}
    first, second = config.method_class.chosen_steps(
        config, epoch, *usual.get(config.method, (earned, earned))
    )
    round_steps = config.stage2.round_steps or max(1, math.ceil(second / _ROUNDS[config.method]))
    return replace(
        config,
        stage1=replace(config.stage1, steps=first),
        stage2=replace(config.stage2, steps=second, round_steps=round_steps),
    )
