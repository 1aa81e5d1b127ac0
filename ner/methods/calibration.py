"""How confident Stage I is of each tag, where it agrees with the labels."""

import torch
from torch import Tensor
from torch.nn.functional import one_hot


class Calibration:
    """Coca's Eq. 7: each tag's mean confidence, over words where model and distant tag agree."""

    def __init__(self, classes: int) -> None:
        self.totals = torch.zeros(2, classes, dtype=torch.float64)

    @staticmethod
    def agreement(student: Tensor, tags: Tensor) -> Tensor:
        """Give a batch's summed confidences and counts, to be added to `totals`."""
        confidence, predicted = student.max(dim=1)
        agreeing = one_hot(tags, student.shape[1]) * (predicted == tags)[:, None]
        return torch.stack([(agreeing * confidence[:, None]).sum(dim=0), agreeing.sum(dim=0)])

    @property
    def thresholds(self) -> Tensor:
        """A tag with no agreeing word gets 1: the teacher has shown no skill at it."""
        confidence, count = self.totals
        return torch.where(count > 0, confidence / count, 1.0).float()
