"""Where a model runs, and in what precision."""

import os
import subprocess
from functools import cache

import torch

from corpora import BondnerError
from corpora.runtime import log

# In a narrower model, converting the numbers costs more than the products save.
_WIDE = 256


def choose_device(name: str) -> torch.device:
    if name == "auto":
        if not torch.cuda.is_available() and has_unused_gpu():
            _warn_of_unused_gpu()
        if torch.cuda.is_available() and (fault := _cuda_fault("cuda")):
            log.warning("This torch cannot run on the GPU (%s). Using the CPU.", fault)
        return torch.device(
            "cuda" if torch.cuda.is_available() and not _cuda_fault("cuda") else "cpu"
        )
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda", "mps"):
        raise BondnerError(f"unknown device {name!r}; use auto, cpu, cuda, cuda:N or mps")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise BondnerError(f"torch finds no CUDA device {name!r}; use --device cpu")
    if device.type == "cuda" and (fault := _cuda_fault(name)):
        raise BondnerError(f"this torch cannot run on {name} ({fault}); use --device cpu")
    if device.type == "mps" and not torch.backends.mps.is_available():
        raise BondnerError("torch finds no Apple GPU; use --device cpu")
    return device


@cache
def _cuda_fault(device: str) -> str | None:
    """torch calls a card available even if it has no kernels for it, as for a P100."""
    try:
        torch.ones(1, device=device).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0]
    return None


@cache
def has_unused_gpu() -> bool:
    """Say whether the driver lists a GPU that the user has not hidden, and torch cannot use."""
    if torch.cuda.is_available() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return b"GPU" in listed.stdout


@cache
def _warn_of_unused_gpu() -> None:
    cause = (
        f"CUDA {torch.version.cuda}, which the driver may lack" if torch.version.cuda else "no CUDA"
    )
    log.warning("There is a GPU, but this torch was built with %s. Using the CPU.", cause)


def has_fast_bfloat16(device: torch.device, width: int) -> bool:
    """Recent processors multiply 16-bit matrices two or three times as fast as 32-bit ones."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return _may_round(device, width) and bool(torch.cpu._is_avx512_bf16_supported())


def needs_int8(device: torch.device, width: int) -> bool:
    """Older x86 processors multiply 8-bit matrices nearly twice as fast as 32-bit ones."""
    is_older = torch.cpu._is_avx2_supported() and not torch.cpu._is_avx512_bf16_supported()
    return _may_round(device, width) and is_older and torch.backends.mkldnn.is_available()


def _may_round(device: torch.device, width: int) -> bool:
    return device.type == "cpu" and width >= _WIDE and not os.environ.get("BONDNER_FULL_PRECISION")


def inference_type(device: torch.device, width: int) -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16(device, width) else torch.float32
