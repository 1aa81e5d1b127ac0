"""Eight-bit linear layers, for processors that have nothing quicker than 32-bit floats."""

import torch
from torch import Tensor, nn

from ner.model.encoder import Model
from ner.model.smoothing import SmoothedLinear, smooth

# Seven-bit weights: eight overflow on processors without VNNI.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128
_SMALLEST = 1e-6


class Int8Linear(nn.Module):
    """Each output channel has its own scale, and so has each subword."""

    def __init__(self, smoothed: SmoothedLinear) -> None:
        super().__init__()
        weight = smoothed.weight.T
        self._scales = weight.abs().amax(dim=1).clamp_min(_SMALLEST) / _LARGEST_WEIGHT
        rounded = (weight / self._scales[:, None]).round_().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._factor, self._shift = 1 / smoothed.spread, -smoothed.centre / smoothed.spread
        self._bias = smoothed.bias

    def forward(self, inputs: Tensor) -> Tensor:
        even = torch.addcmul(self._shift, inputs, self._factor)
        scale = even.abs().amax(dim=-1, keepdim=True).clamp_min(_SMALLEST) / _LARGEST_INPUT
        rounded = even.div_(scale).add_(_ZERO + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _ZERO),
            *(self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),  # No bias, scaling or activation.
        )
        return torch.addcmul(self._bias, products, scale, out=products)


def quantise(model: Model) -> None:
    smooth(model)
    for name in [name for name, part in model.named_modules() if isinstance(part, SmoothedLinear)]:
        model.set_submodule(name, Int8Linear(model.get_submodule(name)))
