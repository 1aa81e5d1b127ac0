"""Opening a pretrained model, and running it for inference."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoTokenizer

from corpora import BondnerError
from ner.model.devices import choose_device, inference_type, needs_int8
from ner.model.encoder import loading
from ner.model.hub import hub_offline
from ner.model.network import SUBWORDS_A_GPU_BATCH, Batcher, Floats
from ner.pretrained.int8 import quantise

_SUBWORDS_A_CPU_BATCH = 512

Read = Callable[[Any, dict[str, Tensor], list[int]], Tensor]
"""From a model, a batch's inputs and the numbers of its rows, to a vector for each."""


def load(kind: Any, what: str, name: str, device: str, offline: bool) -> tuple[Any, Any]:
    """Give the tokenizer and the model. `kind` is the Auto class that loads `what`."""
    target = choose_device(device)
    with hub_offline(offline), loading(name) as options:
        tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, **options)
        model, report = kind.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **options
        )
    # transformers fills in a missing head with random weights. No use is made of a pooler.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise BondnerError(f"{name} is not {what}: it has no weights for {missing[0]}")
    return tokenizer, model.to(target, inference_type(target, model.config.hidden_size)).eval()


class Runner:
    """Runs a model on rows of subwords."""

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer, self._model = tokenizer, model
        is_cpu = model.device.type == "cpu"
        self._batcher = Batcher(_SUBWORDS_A_CPU_BATCH if is_cpu else SUBWORDS_A_GPU_BATCH)

    @torch.no_grad()
    def run(self, rows: Sequence[list[int]], read: Read) -> Floats:
        """Give a vector for each row, in their order."""

        def run(batch: list[int]) -> Floats:
            inputs = padded([rows[index] for index in batch], self._tokenizer, self._model)
            try:
                return read(self._fastest, inputs, batch).float().cpu().numpy()
            except torch.OutOfMemoryError as error:
                raise MemoryError from error

        return np.stack(self._batcher.map(run, list(map(len, rows))))

    @cached_property
    def _fastest(self) -> Any:
        """Quantising takes seconds, which a run with every answer cached need not spend."""
        if needs_int8(self._model.device, self._model.config.hidden_size):
            quantise(self._model.base_model)
        return self._model


def padded(rows: Sequence[list[int]], tokenizer: Any, model: Any) -> dict[str, Tensor]:
    width = max(map(len, rows))
    ids = [row + [tokenizer.pad_token_id] * (width - len(row)) for row in rows]
    mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
    return {
        "input_ids": torch.tensor(ids, device=model.device),
        "attention_mask": torch.tensor(mask, device=model.device),
    }
