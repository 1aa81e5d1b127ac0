"""Training taggers on noisy labels, and running them. torch is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

from ner.config import TrainingConfig

if TYPE_CHECKING:
    from ner.tagger import Entity, Tagger
    from ner.training import train

__all__ = ["Entity", "Tagger", "TrainingConfig", "train"]

_LAZY = {"Entity": "ner.tagger", "Tagger": "ner.tagger", "train": "ner.training"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'ner' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
