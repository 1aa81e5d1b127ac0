"""The fixed parts of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from accelerate import Accelerator

from corpora import Sentence
from ner.config import TrainingConfig
from ner.data.dataset import Dataset
from ner.data.trusted import Trusted
from ner.fit.scale import Scale
from ner.fit.schedule import Feed, Phase, ScheduleLimits
from ner.model.encoder import Vocabulary


@dataclass(frozen=True)
class Job:
    config: TrainingConfig
    scale: Scale
    data: Dataset
    vocabulary: Vocabulary
    feed: Feed
    phases: list[Phase]
    limits: ScheduleLimits
    dev: Sequence[Sentence]
    trusted: Trusted
    folder: Path
    accelerator: Accelerator
