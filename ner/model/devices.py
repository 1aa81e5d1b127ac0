"""Where a model runs, and in what precision."""

import os

import torch

from corpora import BondnerError

# In a narrower model, converting the numbers costs more than the products save.
_WIDE = 256


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise BondnerError(f"unknown device {name!r}; use auto, cpu, cuda or cuda:N")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise BondnerError(f"torch finds no CUDA device {name!r}; use --device cpu")
    return device


def has_fast_bfloat16(device: torch.device, width: int) -> bool:
    """Recent processors multiply 16-bit matrices two or three times as fast as 32-bit ones."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type != "cpu" or width < _WIDE or os.environ.get("BONDNER_FULL_PRECISION"):
        return False
    return bool(torch.cpu._is_avx512_bf16_supported())


def inference_type(device: torch.device, width: int) -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16(device, width) else torch.float32
