"""Opening a pretrained model for inference."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer

from ner.model.devices import choose_device, inference_type
from ner.model.encoder import loading


def load(kind: Any, name: str, device: str, offline: bool) -> tuple[Any, Any]:
    """Give the tokenizer and the model. `kind` is one of transformers' Auto classes."""
    target = choose_device(device)
    options = {"trust_remote_code": False, "local_files_only": offline}
    with loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, **options)
        model = kind.from_pretrained(name, dtype=torch.float32, **options)
    return tokenizer, model.to(target, inference_type(target, model.config.hidden_size)).eval()


def padded(rows: Sequence[list[int]], tokenizer: Any, model: Any) -> dict[str, Tensor]:
    width = max(map(len, rows))
    ids = [row + [tokenizer.pad_token_id] * (width - len(row)) for row in rows]
    mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
    return {
        "input_ids": torch.tensor(ids, device=model.device),
        "attention_mask": torch.tensor(mask, device=model.device),
    }
