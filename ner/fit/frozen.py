"""The frozen layers' output, computed once for a small corpus that training reads many times."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ner.data.windows import Padded, Window
from ner.fit.job import Job
from ner.model import encoder
from ner.model.network import Batcher, Floats

_MOST_BYTES = 400_000_000
_LEAST_PASSES = 2
# The layers of these hand on nothing but a vector for each subword.
_ARCHITECTURES = ("bert", "camembert", "roberta", "xlm-roberta")


def is_worth_storing(job: Job, model: encoder.Model) -> bool:
    """Only one process on a CPU is known to gain, and only if the output serves again."""
    visits = sum(len(phase.steps) for phase in job.phases) * job.feed.windows_a_step
    return (
        job.accelerator.device.type == "cpu"
        and job.accelerator.num_processes == 1
        and job.config.freeze_embeddings
        and bool(encoder.frozen_layers(model))
        and model.config.model_type in _ARCHITECTURES
        and visits >= _LEAST_PASSES * len(job.data)
        and job.data.lengths.sum() * model.config.hidden_size * 4 <= _MOST_BYTES
    )


class FrozenOutputs:
    """Makes the model skip its frozen layers, and so their dropout, on batches of these windows."""

    def __init__(self, model: encoder.Model, windows: Sequence[Window], pad_id: int) -> None:
        vectors = _outputs(model, windows, pad_id)
        self._stored = {
            tuple(window.ids): torch.from_numpy(own)
            for window, own in zip(windows, vectors, strict=True)
        }
        self._batch: Tensor | None = None
        model.register_forward_pre_hook(self._look_up, with_kwargs=True)
        for layer in encoder.frozen_layers(model):
            layer.forward = partial(self._stored_or, layer.forward)

    def _look_up(self, model: encoder.Model, arguments: Any, inputs: dict[str, Tensor]) -> None:
        self._batch = None
        if "input_ids" in inputs:
            rows = zip(inputs["input_ids"], inputs["attention_mask"].bool(), strict=True)
            keys = [tuple(ids[mask].tolist()) for ids, mask in rows]
            if all(key in self._stored for key in keys):
                self._batch = pad_sequence([self._stored[key] for key in keys], batch_first=True)

    def _stored_or(self, forward: Callable[..., Tensor], *arguments: Any, **named: Any) -> Tensor:
        return forward(*arguments, **named) if self._batch is None else self._batch


class _Reached(Exception):  # noqa: N818
    """Carries the last frozen layer's output out of the model, which spares the layers above."""


def _outputs(model: encoder.Model, windows: Sequence[Window], pad_id: int) -> list[Floats]:
    def stop(layer: Any, inputs: Any, output: Tensor) -> None:
        raise _Reached(output.float().numpy())

    def run(batch: list[int]) -> list[Floats]:
        padded = Padded.of([windows[index] for index in batch], pad_id)
        try:
            model(**encoder.inputs_of(padded, model.device))
        except _Reached as reached:
            (vectors,) = reached.args
        return np.split(vectors[padded.mask > 0], padded.mask.sum(axis=1).cumsum()[:-1])

    model.eval()
    with torch.no_grad(), encoder.frozen_layers(model)[-1].register_forward_hook(stop):
        return Batcher().map(run, [len(window.ids) for window in windows])
