"""What a method teaches each word, and the loss on it."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import one_hot

TINY = 1e-12


@dataclass(frozen=True)
class Targets:
    """For each word, a distribution over the tags and how much it counts."""

    distributions: Tensor
    weights: Tensor

    @classmethod
    def hard(cls, tags: Tensor, classes: int) -> "Targets":
        return cls(one_hot(tags, classes).float(), torch.ones(len(tags), device=tags.device))

    def weighted(self, factors: Tensor) -> "Targets":
        return Targets(self.distributions, self.weights * factors)

    def followed_by(self, other: "Targets") -> "Targets":
        distributions = torch.cat([self.distributions, other.distributions])
        return Targets(distributions, torch.cat([self.weights, other.weights]))

    def loss(self, logits: Tensor) -> Tensor:
        """The weighted sum of the words' cross-entropies."""
        return -(self.weights * (self.distributions * logits.log_softmax(dim=1)).sum(dim=1)).sum()


def soft_labels(teacher: Tensor) -> Tensor:
    """Square the probabilities and divide by each tag's total, so that rare tags survive."""
    return normalised(teacher.square() / teacher.sum(dim=0).clamp_min(TINY))


def confident(distributions: Tensor, epsilon: float) -> Targets:
    return Targets(distributions, (distributions.amax(dim=1) > epsilon).float())


def normalised(scores: Tensor) -> Tensor:
    return scores / scores.sum(dim=1, keepdim=True).clamp_min(torch.finfo(scores.dtype).tiny)
