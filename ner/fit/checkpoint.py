"""All that a run needs to continue, as tensors and plain values: loading it runs no code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from corpora import BondnerError
from corpora.io import replacing
from ner.model.folder import opening, refuse_newer

FORMAT_VERSION = 3

Weights = dict[str, Tensor]


@dataclass
class Checkpoint:
    """A run at `step` of its plan. `identity` holds the settings and data that it belongs to.

    `extra` is the number of steps that were repeated, less those that were skipped.
    """

    identity: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    weights: Weights = field(default_factory=dict)
    optimiser: dict[str, Any] | None = None
    calibration: Tensor | None = None
    round_targets: tuple[Tensor, Tensor] | None = None
    average: Weights = field(default_factory=dict)
    best_f1: float = -1.0
    best_weights: Weights = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)
    extra: int = 0
    agreement: Tensor | None = None
    began_in_format: int = FORMAT_VERSION

    @property
    def taken(self) -> int:
        return self.step + self.extra

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            try:
                torch.save({"format_version": FORMAT_VERSION, **vars(self)}, partial)
            except RuntimeError as error:  # What torch makes of a failed write.
                raise BondnerError(f"cannot write {path}; is the disk full?") from error

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        with opening(path):
            fields = torch.load(path, map_location="cpu", weights_only=True)
            version = fields.pop("format_version")
            refuse_newer(path, version, FORMAT_VERSION)
            return cls(**{"began_in_format": version, **fields})
