"""The `robust` method: learn from what the labeller decided, and from what it could not."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ner.config import Robust
from ner.dataset import Dataset, Words
from ner.methods import TINY, Targets, confident, normalised, soft_labels
from ner.tagset import OUTSIDE


def looks_exhaustive(data: Dataset) -> bool:
    """Where most names got a type, the others are probably of those types too."""
    return data.span_counts.total() >= data.undecided_count


@dataclass(frozen=True)
class RobustMethod:
    settings: Robust
    epsilon: float
    exhaustive: bool

    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Generalised cross-entropy on each word's set of possible tags.

        The gradient of `(1 - P^q) / q`, where P is the set's probability, is that of a
        cross-entropy towards the student's own probabilities within the set, weighted by `P^q`.
        """
        unknown = self._unknown(words)
        possible = words.possible & ~unknown[:, None]
        possible[:, OUTSIDE] |= unknown
        within = student.clamp_min(TINY) * possible
        # At first every entity is improbable, so discounting starts late, lest a type die out.
        q = self.settings.q * min(max(3 * progress - 1, 0), 1)
        weights = within.sum(dim=1) ** q
        weights = torch.where(unknown, self.settings.outside_weight * weights, weights)
        return Targets(normalised(within), weights)

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """BOND's soft labels, after a vote among a word's mentions, anchored to the labels."""
        possible = words.possible.clone()
        possible[:, OUTSIDE] |= self._unknown(words)
        anchor = torch.where(possible, 1.0, self.settings.anchor)
        voted = self._voted(words, teacher)
        return confident(normalised(soft_labels(voted) * anchor), self.epsilon)

    def _unknown(self, words: Words) -> Tensor:
        """The words that may well be no entity at all."""
        return words.open_ended & (not self.exhaustive)

    def _voted(self, words: Words, teacher: Tensor) -> Tensor:
        """Move each word's types towards those of its other mentions; keep its B, I or O."""
        entity = teacher[:, 1:].unflatten(1, (-1, 2))
        own = entity.sum(dim=2)
        spellings, group = words.spellings.unique(return_inverse=True)
        pooled = own.new_zeros(len(spellings), own.shape[1]).index_add_(0, group, own)
        types = normalised(own).lerp(normalised(pooled)[group], self.settings.votes)
        moved = types[:, :, None] * entity.sum(dim=1)[:, None, :]
        return torch.cat([teacher[:, :1], moved.flatten(1)], dim=1)
