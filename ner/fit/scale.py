"""How a run grows to fit its devices."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from ner.config import TrainingConfig
from ner.data.dataset import Dataset

# Batches grow once a pass would take more steps than this.
_STEPS_A_PASS = 2_500
_MOST_GROWTH_A_GPU = 8
_MOST_STEPS = 200_000


class Scale(NamedTuple):
    """`batch` multiplies a step's sentences. With `whole_pass`, Stage I sees all of the corpus."""

    batch: int = 1
    whole_pass: bool = False

    @classmethod
    def of(cls, config: TrainingConfig, data: Dataset, ranks: int, on_gpu: bool) -> "Scale":
        """Give every rank a window, and a GPU as much as the corpus can spare."""
        if config.batch_size:
            return cls(1, on_gpu)
        usual = config.sentences_a_step
        spare = min(data.sentence_count // (usual * _STEPS_A_PASS), _MOST_GROWTH_A_GPU * ranks)
        batch = max(1, spare * on_gpu)
        while data.windows_holding(batch * usual) < ranks and batch * usual < data.sentence_count:
            batch += 1
        return cls(batch, on_gpu)

    def applied(self, config: TrainingConfig, data: Dataset) -> TrainingConfig:
        if self.batch > 1:
            config = replace(config, batch_size=self.batch * config.sentences_a_step)
        epoch = math.ceil(len(data.parts[0]) / data.windows_holding(config.sentences_a_step))
        first, second, _ = config.method_class.lengths(config, epoch)
        is_chosen = config.stage1.steps or config.stage1.epochs or config.epochs
        if not self.whole_pass or is_chosen or first >= epoch or not config.method_class.grows:
            return config
        steps = min(epoch, _MOST_STEPS)
        later = second * steps // first if config.stage2.steps is None else config.stage2.steps
        stages = replace(config.stage1, steps=steps), replace(config.stage2, steps=later)
        return replace(config, stage1=stages[0], stage2=stages[1])
