"""Consistency losses from BOND's ablation: the mean teacher and virtual adversarial training."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.func import functional_call
from torch.nn.functional import kl_div, normalize

from ner.model.encoder import Model, subword_logits, trainable

_PROBE_RADIUS = 1e-3


def divergence(reference_logits: Tensor, logits: Tensor) -> Tensor:
    """KL(reference || model), summed over the words."""
    reference = reference_logits.detach().log_softmax(dim=1)
    return kl_div(logits.log_softmax(dim=1), reference, reduction="sum", log_target=True)


def update_average(average: dict[str, Tensor], model: Model, decay: float, steps: int) -> None:
    """Keep a moving average of the weights: their plain mean until `decay` takes over."""
    for name, weight in trainable(model).items():
        if name not in average:
            average[name] = weight.detach().clone()
        average[name].lerp_(weight.detach(), max(1 - decay, 1 / steps))


def mean_teacher_logits(
    model: Model, average: dict[str, Tensor], inputs: dict[str, Tensor]
) -> Tensor:
    with torch.no_grad(), _without_dropout(model):
        return subword_logits(functional_call(model, average, kwargs=inputs))


def adversarial_loss(
    model: Model, inputs: dict[str, Tensor], heads: Tensor, radius: float
) -> Tensor:
    """The divergence under the worst change of each embedding by `radius` times its length."""
    embeddings = model.get_input_embeddings()(inputs["input_ids"]).detach()
    lengths = embeddings.norm(dim=-1, keepdim=True)

    def logits_at(change: Tensor | float) -> Tensor:
        output = model(
            inputs_embeds=embeddings + change * lengths, attention_mask=inputs["attention_mask"]
        )
        return subword_logits(output)[heads]

    with _without_dropout(model):
        with torch.no_grad():
            clean = logits_at(0.0)
        # One step of power iteration finds the direction in which the output changes most.
        probe = (_PROBE_RADIUS * normalize(torch.randn_like(embeddings), dim=-1)).requires_grad_()
        (gradient,) = torch.autograd.grad(divergence(clean, logits_at(probe)), probe)
        return divergence(clean, logits_at(radius * normalize(gradient, dim=-1, eps=1e-30)))


@contextmanager
def _without_dropout(model: Model) -> Iterator[None]:
    was_training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(was_training)
