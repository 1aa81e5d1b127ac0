"""The papers' methods. A method supplies targets and word weights; the loop does the rest."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ner.config import StageTwo
from ner.dataset import Words

TINY = 1e-12


@dataclass(frozen=True)
class Targets:
    """For each word, a distribution over the tags and how much it counts."""

    distributions: Tensor
    weights: Tensor

    @classmethod
    def hard(cls, tags: Tensor, classes: int) -> "Targets":
        return cls(one_hot(tags, classes).float(), torch.ones(len(tags), device=tags.device))

    def loss(self, logits: Tensor) -> Tensor:
        """The weighted sum of the words' cross-entropies."""
        return -(self.weights * (self.distributions * logits.log_softmax(dim=1)).sum(dim=1)).sum()


class Method(Protocol):
    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Stage I, `progress` of the way through: a batch's targets, given the student's view."""

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """Stage II: targets for all the words of a round, given the teacher's probabilities."""


class _DistantStageOne:
    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        return Targets.hard(words.tags, student.shape[1])


@dataclass(frozen=True)
class Bond(_DistantStageOne):
    """Liang et al. (2020): the teacher's labels replace the distant ones."""

    settings: StageTwo

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        if self.settings.labels == "soft":
            return confident(soft_labels(teacher), self.settings.epsilon)
        hard = Targets.hard(teacher.argmax(dim=1), teacher.shape[1])
        return Targets(hard.distributions, confident(teacher, self.settings.epsilon).weights)


def soft_labels(teacher: Tensor) -> Tensor:
    """Square the probabilities and divide by each tag's total, so that rare tags survive."""
    return normalised(teacher.square() / teacher.sum(dim=0).clamp_min(TINY))


def confident(distributions: Tensor, epsilon: float) -> Targets:
    return Targets(distributions, (distributions.amax(dim=1) > epsilon).float())


def normalised(scores: Tensor) -> Tensor:
    return scores / scores.sum(dim=1, keepdim=True).clamp_min(torch.finfo(scores.dtype).tiny)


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


@dataclass(frozen=True)
class Coca(_DistantStageOne):
    """Eq. 8: the teacher's tag where it clears that tag's threshold, else the distant tag."""

    calibration: Calibration

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        confidence, predicted = teacher.max(dim=1)
        trusted = confidence >= self.calibration.thresholds[predicted]
        return Targets.hard(torch.where(trusted, predicted, words.tags), teacher.shape[1])
