"""Opening a pretrained model for inference."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoTokenizer

from corpora import BondnerError
from ner.model.devices import choose_device, inference_type
from ner.model.encoder import loading
from ner.model.hub import hub_offline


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


def padded(rows: Sequence[list[int]], tokenizer: Any, model: Any) -> dict[str, Tensor]:
    width = max(map(len, rows))
    ids = [row + [tokenizer.pad_token_id] * (width - len(row)) for row in rows]
    mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
    return {
        "input_ids": torch.tensor(ids, device=model.device),
        "attention_mask": torch.tensor(mask, device=model.device),
    }
