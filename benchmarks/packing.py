"""A step on sentences of like length, padded, beside the same sentences in one unpadded row."""

import time

import numpy as np
import torch
from transformers import BertConfig, BertForTokenClassification

from benchmarks.common import publish
from ner.fit.schedule import Batches

STEPS = 16


def padded(lengths: torch.Tensor) -> dict:
    mask = torch.arange(lengths.max()) < lengths[:, None]
    return {"input_ids": mask.long(), "attention_mask": mask}


def packed(lengths: torch.Tensor) -> dict:
    """Each subword sees only its own sentence, in which the positions start again."""
    sentence = torch.repeat_interleave(lengths)
    return {
        "input_ids": torch.ones_like(sentence)[None],
        "attention_mask": (sentence[:, None] == sentence)[None, None],
        "position_ids": torch.cat([torch.arange(length) for length in lengths])[None],
    }


def main() -> None:
    lengths = np.random.default_rng(0).integers(6, 39, 5_000)
    batches = Batches(lengths, 16, seed=0)
    model = BertForTokenClassification(BertConfig()).train()
    model.bert.embeddings.requires_grad_(False)
    seconds, subwords = dict.fromkeys((padded, packed), 0.0), dict.fromkeys((padded, packed), 0)
    for step in range(STEPS + 1):
        for layout in seconds:
            inputs = layout(torch.from_numpy(lengths[batches.at(step)]))
            start = time.perf_counter()
            model(**inputs).logits.sum().backward()
            model.zero_grad()
            if step:  # The first warms the caches.
                seconds[layout] += time.perf_counter() - start
                subwords[layout] += inputs["input_ids"].numel()
    rows = [
        [name, subwords[layout] // STEPS, f"{seconds[padded] / seconds[layout]:.2f}"]
        for name, layout in {"Sorted by length, and padded": padded, "One row": packed}.items()
    ]
    publish("speed.md", "packing", ["16 sentences", "Subwords a step", "Times as fast"], rows)


if __name__ == "__main__":
    main()
