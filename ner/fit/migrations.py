"""Checkpoints of earlier formats. A run ends under the rules that it began with."""

import math
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from corpora import Sentence
from ner.config import TrainingConfig
from ner.fit.checkpoint import Checkpoint
from ner.methods import METHODS, Method
from ner.methods.method import default_steps

_ROUNDS = {"stage1": 1, "bond": 3, "coca": 45, "robust": 2}
_UNTYPED_REASONS = ("looks like a name", "a name labelled in part, or in pieces")


def settings_as_begun(config: TrainingConfig, saved: Checkpoint) -> TrainingConfig:
    """Until format 3, `run` set `robust.exhaustive` from the type set."""
    if saved.began_in_format >= 3 or config.robust.exhaustive is not None:
        return config
    robust = replace(config.robust, exhaustive=saved.identity["robust"]["exhaustive"])
    return replace(config, robust=robust)


def labels_as_begun(sentences: Iterable[Sentence], saved: Checkpoint) -> Iterator[Sentence]:
    """Until format 3, a plain label that was doubted lost its type."""
    for sentence in sentences:
        if saved.began_in_format < 3:
            kept = (doubt for doubt in sentence.undecided if "O" not in doubt.types)
            doubts = (replace(d, types=()) if d.reason in _UNTYPED_REASONS else d for d in kept)
            sentence = replace(sentence, undecided=tuple(doubts))
        yield sentence


def method_as_begun(config: TrainingConfig, saved: Checkpoint) -> type[Method]:
    """In format 1, `robust` divided out all of O's majority, and did not smooth."""
    if saved.began_in_format > 1 or config.method != "robust":
        return config.method_class
    return type("Format1Robust", (METHODS["robust"],), {"most_missing": 1.0, "smoothing": 0.0})


def keeps_all_dropout(saved: Checkpoint) -> bool:
    """Until format 3, frozen layers ran at every step, with their dropout."""
    return saved.began_in_format < 3


def schedule_as_begun(config: TrainingConfig, epoch: int, saved: Checkpoint) -> TrainingConfig:
    """Spell out the lengths of format 1. No signal overrules a setting."""
    if saved.began_in_format > 1:
        return config
    earned = default_steps(epoch)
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
