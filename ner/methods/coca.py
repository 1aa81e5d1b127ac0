"""Coca: category-oriented confidence calibration."""

import torch
from torch import Tensor

from ner.data.dataset import Words
from ner.methods.method import Method
from ner.methods.targets import Targets


class Coca(Method):
    """The thresholds rise through Stage I, until no label can be overruled, so it ends early."""

    has_teacher = True
    may_drift = True
    enough_agreement = 0.25
    grows = False

    @classmethod
    def usual_steps(cls, earned: int) -> tuple[int, int]:
        return earned // 2, earned

    @classmethod
    def usual_round(cls, second: int) -> int:
        """Each teacher overrules only a few labels, so there are many."""
        return 10

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """Eq. 8: the teacher's tag where it clears that tag's threshold, else the distant tag."""
        confidence, predicted = teacher.max(dim=1)
        trusted = confidence >= self.calibration.thresholds[predicted]
        return Targets.hard(torch.where(trusted, predicted, words.tags), teacher.shape[1])
