"""Training taggers on noisy labels, and running them. torch is imported on first use."""

from typing import TYPE_CHECKING

from corpora.lazy import lazy_names
from ner.config import TrainingConfig

if TYPE_CHECKING:
    from ner.export import export_onnx
    from ner.tagger import Entity, Tagger
    from ner.training import train

__all__ = ["Entity", "Tagger", "TrainingConfig", "export_onnx", "train"]

__getattr__ = lazy_names(
    __name__, Entity="tagger", Tagger="tagger", export_onnx="export", train="training"
)
