"""Rewriting a model's linear layers so that they lose little when cut to eight bits.

An encoder's activations have a few channels, and a few subwords, many times the size of the rest.
One scale for a whole batch would leave the rest only a few levels.
"""

import torch
from torch import Tensor, nn

from ner.model.encoder import Model

_PROBE_SHAPE = (8, 32)
_SMALLEST = 1e-3


class SmoothedLinear(nn.Module):
    """The same function as `linear`, with inputs of like size in every channel and subword."""

    centre: Tensor
    spread: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        weight, centre = linear.weight.detach(), inputs.mean(dim=0)
        # As in SmoothQuant (Xiao et al., 2023), the weights take on half of the unevenness.
        size = (inputs - centre).abs().amax(dim=0)
        spread = size.clamp_min(size.median()).clamp_min(_SMALLEST).sqrt()
        self.register_buffer("centre", centre)
        self.register_buffer("spread", spread)
        self.register_buffer("weight", (weight * spread).T.contiguous())
        self.register_buffer("bias", linear(centre).detach())

    def forward(self, inputs: Tensor) -> Tensor:
        even = (inputs - self.centre) / self.spread
        scale = even.abs().amax(dim=-1, keepdim=True) + _SMALLEST
        return (even / scale) @ self.weight * scale + self.bias


def smooth(model: Model) -> None:
    """Replace the linear layers. The large channels are the same in any text, even a random one."""
    linears = {name: part for name, part in model.named_modules() if isinstance(part, nn.Linear)}
    seen: dict[nn.Module, Tensor] = {}
    hooks = [
        linear.register_forward_pre_hook(lambda part, inputs: seen.update({part: inputs[0]}))
        for linear in linears.values()
    ]
    chance = torch.Generator().manual_seed(0)
    with torch.no_grad():
        model(input_ids=torch.randint(model.config.vocab_size, _PROBE_SHAPE, generator=chance))
    for hook in hooks:
        hook.remove()
    for name, linear in linears.items():
        if linear in seen:
            model.set_submodule(name, SmoothedLinear(linear, seen[linear].flatten(0, -2)))
