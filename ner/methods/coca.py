"""Coca: category-oriented confidence calibration."""

import torch
from torch import Tensor

from ner.data.dataset import Words
from ner.methods.method import Method
from ner.methods.targets import Targets


class Coca(Method):
    rounds = 45
    grows = False

    @classmethod
    def usual_steps(cls, earned: int) -> tuple[int, int]:
        """The thresholds rise through Stage I, until the teacher can no longer overrule a label."""
        return min(earned, 200), min(earned, 400)

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """Eq. 8: the teacher's tag where it clears that tag's threshold, else the distant tag."""
        confidence, predicted = teacher.max(dim=1)
        trusted = confidence >= self.calibration.thresholds[predicted]
        return Targets.hard(torch.where(trusted, predicted, words.tags), teacher.shape[1])
