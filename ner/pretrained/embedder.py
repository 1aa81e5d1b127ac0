"""A sentence encoder: texts of like meaning get like vectors."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModel

from ner.model.network import Floats
from ner.pretrained.loading import Runner, load

_MOST_SUBWORDS = 48


class Embedder:
    def __init__(self, name: str, device: str, offline: bool) -> None:
        self._tokenizer, model = load(AutoModel, "an encoder", name, device, offline)
        self._runner = Runner(self._tokenizer, model)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Give each text's mean state, at a length of 1."""
        rows = self._tokenizer(list(texts), truncation=True, max_length=_MOST_SUBWORDS).input_ids
        return self._runner.run(rows, _mean_states)


def _mean_states(model: Any, inputs: dict[str, Tensor], _: list[int]) -> Tensor:
    states = model(**inputs).last_hidden_state.float()
    summed = (states * inputs["attention_mask"][..., None]).sum(dim=1)
    return torch.nn.functional.normalize(summed, dim=1)
