"""Training taggers on noisy labels, and running them. torch is imported on first use."""

from typing import TYPE_CHECKING

from corpora.runtime import lazy_names
from ner.config import TrainingConfig
from ner.settings import Consistency, MethodName, Optimiser, Robust, StageOne, StageTwo

if TYPE_CHECKING:
    from ner.fit.estimate import estimate, estimate_change
    from ner.fit.train import train
    from ner.model.onnx_export import export_onnx
    from ner.model.pushing import push_to_hub
    from ner.model.tagger import Entity, Tagger, entities_of

__all__ = [
    "Consistency",
    "Entity",
    "Optimiser",
    "Robust",
    "StageOne",
    "StageTwo",
    "Tagger",
    "TrainingConfig",
    "export_onnx",
    "push_to_hub",
    "train",
]

__getattr__ = lazy_names(
    __name__,
    Entity="model.tagger",
    Tagger="model.tagger",
    entities_of="model.tagger",
    estimate="fit.estimate",
    estimate_change="fit.estimate",
    export_onnx="model.onnx_export",
    push_to_hub="model.pushing",
    train="fit.train",
)
