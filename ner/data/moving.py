"""Getting a batch to its device."""

import torch


def moved(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """A copy from ordinary memory would wait for all the work that the GPU has queued."""
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
