"""Work that the ranks of one run divide, and put together again."""

from accelerate import Accelerator
from torch import Tensor


def own_share(accelerator: Accelerator, windows: list[int]) -> list[int]:
    return windows[accelerator.process_index :: accelerator.num_processes]


def summed(accelerator: Accelerator, tensor: Tensor) -> Tensor:
    """Add up a value over the ranks, so that all of them hold the same."""
    if accelerator.num_processes > 1:
        tensor = accelerator.reduce(tensor.to(accelerator.device), "sum")
    return tensor.cpu()
