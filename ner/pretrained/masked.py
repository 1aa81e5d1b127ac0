"""A masked language model, asked to fill one blank in each text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM

from corpora import BondnerError
from ner.model.network import Floats
from ner.pretrained.loading import Runner, load

_MOST_SUBWORDS = 96


class MaskedModel:
    """An answer is the state from which the model reads off words, so it serves any question."""

    def __init__(self, name: str, device: str, offline: bool) -> None:
        self._tokenizer, self._model = load(
            AutoModelForMaskedLM, "a masked language model", name, device, offline
        )
        self._reader = self._model.get_output_embeddings()
        if self._tokenizer.mask_token_id is None or self._reader is None:
            raise BondnerError(f"{name} is not a masked language model")
        self._runner = Runner(self._tokenizer, self._model)
        self._remembered, self._most_remembered = dict[bytes, Floats](), 0
        empty = self._tokenizer("").input_ids
        self._opening, self._closing = empty[:1], empty[1:]
        # RoBERTa spends two of its positions on padding.
        positions = getattr(self._model.config, "max_position_embeddings", 512) - 2
        self._room = min(_MOST_SUBWORDS, positions) - len(empty) - 1

    @cached_property
    def words(self) -> list[str]:
        """What each output stands for. One that opens a word has a space before it."""
        backend, (first, *_) = self._tokenizer.backend_tokenizer, self._ids("a")
        pairs = [[first, own] for own in range(len(self._reader.weight))]
        return [text.removeprefix(backend.decode([first])) for text in backend.decode_batch(pairs)]

    def first_piece(self, word: str) -> int:
        return next(iter(self._ids(f" {word}")), self._tokenizer.unk_token_id or 0)

    def fill(self, prompts: Sequence[tuple[str, str]]) -> Floats:
        """Each prompt is the text before the blank, and the text after it."""
        rows, blanks = [], []
        for before, after in prompts:
            closing = self._ids(after)[: self._room // 3]
            opening = [*self._opening, *self._ids(before)[len(closing) - self._room :]]
            rows.append([*opening, self._tokenizer.mask_token_id, *closing, *self._closing])
            blanks.append(len(opening))

        def read(model: Any, inputs: dict[str, Tensor], batch: list[int]) -> Tensor:
            states = []

            def keep_blanks(_: object, given: tuple[Tensor]) -> Tensor:
                """Reading off words at every place would take a third of the time."""
                states.append(given[0][range(len(batch)), [blanks[row] for row in batch]])
                return states[0][:0]

            with self._reader.register_forward_pre_hook(keep_blanks):
                model(**inputs)
            return states[0]

        return self._runner.run(rows, read)

    def remember(self, most: int) -> None:
        """Keep the scores of the first states that come, for a caller that asks again and again."""
        self._most_remembered = most

    @torch.no_grad()
    def log_probabilities(self, states: Floats) -> Floats:
        keys = [state.tobytes() for state in states]
        new = [row for row, key in enumerate(keys) if key not in self._remembered]
        logits = self._reader(torch.from_numpy(states[new]).to(self._reader.weight))
        scores: Floats = logits.float().log_softmax(dim=1).cpu().numpy()
        if not self._most_remembered:
            return scores
        fresh = dict(zip((keys[row] for row in new), scores, strict=True))
        for key in list(fresh)[: self._most_remembered - len(self._remembered)]:
            self._remembered[key] = fresh[key].copy()
        return np.stack([fresh[key] if key in fresh else self._remembered[key] for key in keys])

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False).input_ids)
