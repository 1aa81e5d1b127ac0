"""The defaults under which a checkpoint of format 1 began, so that it ends under them too."""

import math

from msgspec.structs import replace

from ner.config import TrainingConfig
from ner.methods.method import earned_steps

_ROUNDS = {"stage1": 1, "bond": 3, "coca": 45, "robust": 2}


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
