"""The model in training: its device, its optimiser, and one step on given targets."""

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor

from corpora import BondnerError
from ner.config import TrainingConfig
from ner.data.dataset import Dataset
from ner.data.moving import moved
from ner.data.windows import Padded
from ner.fit import regularisers
from ner.fit.checkpoint import Weights
from ner.fit.schedule import Phase, Stage, rate_factor
from ner.methods import Method
from ner.methods.targets import Targets
from ner.model import encoder
from ner.model.devices import choose_device, has_fast_bfloat16
from ner.settings import Regulariser

_MAX_GRADIENT_NORM = 1.0
# 5e-5 at roberta-base's width of 768. A narrower or partly frozen encoder needs more.
_RATE_TIMES_WIDTH = 5e-5 * 768


def start_accelerator(device_name: str) -> Accelerator:
    device = choose_device(device_name)
    precision = "no"
    if device.type == "cuda":
        if device.index is not None:
            os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    try:
        return Accelerator(cpu=device.type == "cpu", mixed_precision=precision)
    except ValueError as error:
        raise BondnerError(f"this process already trains on another device ({error})") from error


class Student:
    def __init__(
        self, config: TrainingConfig, data: Dataset, accelerator: Accelerator, scale: int = 1
    ) -> None:
        self._scale = scale
        self._config = config
        self._data = data
        self._accelerator = accelerator
        self.model = self._new_model().to(accelerator.device)
        self._optimiser: Any = None

    @property
    def weights(self) -> Weights:
        return {name: weight.detach() for name, weight in encoder.trainable(self.model).items()}

    @property
    def optimiser_state(self) -> dict[str, Any] | None:
        return self._optimiser.state_dict() if self._optimiser else None

    def autocast(self) -> AbstractContextManager[object]:
        device = self._accelerator.device
        if device.type == "cpu" and has_fast_bfloat16(device, self.model.config.hidden_size):
            return torch.autocast("cpu", torch.bfloat16)
        return self._accelerator.autocast()  # type: ignore[no-any-return]

    def load(self, weights: Weights) -> None:
        self.model.load_state_dict(weights, strict=False)

    def reinitialise(self) -> None:
        self.load(self._new_model().state_dict())

    def _new_model(self) -> encoder.Model:
        """O starts with its share of the words: an encoder that learns that may learn no more."""
        data = self._data
        model = encoder.new_model(self._config, data.tags)
        if not encoder.inherit_head(model, self._config, data.tags):
            labelled = max(1, data.labelled_word_count)
            odds = (data.word_count - labelled + 1) / labelled
            encoder.favour_outside(model, math.log(odds * (len(data.tags) - 1)))
        return model

    def new_optimiser(self, state: dict[str, Any] | None = None) -> None:
        settings = self._config.optimiser
        trained_width = self.model.config.hidden_size * (1 - self._config.frozen)
        rate = settings.learning_rate or _RATE_TIMES_WIDTH / trained_width * min(
            2, self._scale**0.5
        )
        named = encoder.trainable(self.model).items()
        groups = [
            {
                "params": [w for name, w in named if encoder.is_head(self.model, name) == head],
                "peak": rate * (settings.head_factor if head else 1),
            }
            for head in (False, True)
        ]
        self._optimiser = torch.optim.AdamW(
            groups, betas=settings.betas, weight_decay=settings.weight_decay, fused=True
        )
        if state:
            self._optimiser.load_state_dict(state)

    def gradients(
        self,
        batch: Padded,
        method: Method,
        targets_for: Callable[[Tensor], Targets],
        regulariser: Regulariser,
        average: Weights,
        scale: float,
    ) -> Tensor:
        """Add the gradients of one batch's loss, times `scale`, and give that loss."""
        self.model.train()
        inputs = encoder.inputs_of(batch, self._accelerator.device)
        heads = moved(torch.from_numpy(batch.heads), self._accelerator.device)
        settings = self._config.consistency
        with self.autocast():
            subwords = encoder.subword_logits(self.model(**inputs))
            logits = subwords[heads]
            targets = targets_for(logits.detach().softmax(dim=1))
            loss = method.loss(targets, logits, subwords, batch)
            if regulariser == "mean-teacher" and average:
                reference = regularisers.mean_teacher_logits(self.model, average, inputs)[heads]
                loss = loss + settings.weight * regularisers.divergence(reference, logits)
            elif regulariser == "vat":
                worst = regularisers.adversarial_loss(self.model, inputs, heads, settings.radius)
                loss = loss + settings.weight * worst
        self._accelerator.backward(loss * scale)
        return loss.detach() * scale

    def update(self, step: int, phase: Phase) -> None:
        settings = self._config.optimiser
        factor = rate_factor(step, phase.cycle, settings.warmup)
        if phase.stage is Stage.SELF_TRAINING and not self._config.stage2.reinitialise:
            factor *= settings.stage2_factor
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * factor
        weights = list(encoder.trainable(self.model).values())
        if self._accelerator.num_processes > 1:
            self._sum_gradients(weights)
        scaler = self._accelerator.scaler
        if scaler:
            # A rank with no window has scaled no loss yet, which the scaler waits for to start.
            scaler.scale(weights[0].new_zeros(()))
            scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT_NORM)
        if scaler:
            scaler.step(self._optimiser)
            scaler.update()
        else:
            self._optimiser.step()
        self._optimiser.zero_grad()

    def _sum_gradients(self, weights: list[torch.nn.Parameter]) -> None:
        """Sum by hand: DDP stalls on a rank with no sentence, and on the extra passes of VAT."""
        flat = [(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in weights]
        summed = self._accelerator.reduce(torch.cat(flat), "sum")
        for weight, gradient in zip(weights, summed.split([len(f) for f in flat]), strict=True):
            weight.grad = gradient.view_as(weight)
