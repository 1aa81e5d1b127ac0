"""A sentence encoder: texts of like meaning get like vectors."""

from collections.abc import Sequence

import torch
from transformers import AutoModel

from ner.model.network import Floats
from ner.pretrained.loading import load, padded

_MOST_SUBWORDS = 48


class Embedder:
    def __init__(self, name: str, device: str, offline: bool) -> None:
        self._tokenizer, self._model = load(AutoModel, "an encoder", name, device, offline)

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> Floats:
        """Give each text's mean state, at a length of 1."""
        rows = self._tokenizer(list(texts), truncation=True, max_length=_MOST_SUBWORDS).input_ids
        inputs = padded(rows, self._tokenizer, self._model)
        states = self._model(**inputs).last_hidden_state.float()
        summed = (states * inputs["attention_mask"][..., None]).sum(dim=1)
        return torch.nn.functional.normalize(summed, dim=1).cpu().numpy()
