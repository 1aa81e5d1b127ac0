"""The `robust` method: learn from what the labeller decided, and from what it could not."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ner.config import Robust, TrainingConfig
from ner.dataset import Dataset, Words
from ner.methods import TINY, Targets, confident, normalised, soft_labels
from ner.tagset import OUTSIDE

_RARELY = 0.02


def _is_exhaustive(settings: Robust, data: Dataset) -> bool:
    """Where most names got a type, the others are probably of those types too."""
    if settings.exhaustive is None:
        return data.span_counts.total() >= data.undecided_count
    return settings.exhaustive


def joins_touching(config: TrainingConfig, data: Dataset) -> bool:
    """Say whether two touching entities of one type are likelier to be one entity in pieces."""
    has_open_borders = config.method == "robust" and not _is_exhaustive(config.robust, data)
    return has_open_borders and data.touching_count < _RARELY * data.span_counts.total()


@dataclass(frozen=True)
class RobustMethod:
    settings: Robust
    epsilon: float
    exhaustive: bool
    plausible: float
    """How far the labels' doubts are to be believed, from 0 to 1."""

    @classmethod
    def suited_to(cls, data: Dataset, config: TrainingConfig) -> "RobustMethod":
        """The more that doubts outnumber labelled spans, the fewer of them can be entities."""
        plausible = min(1, 2 * data.span_counts.total() / max(1, data.undecided_count))
        exhaustive = _is_exhaustive(config.robust, data)
        return cls(config.robust, config.stage2.epsilon, exhaustive, plausible)

    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Generalised cross-entropy on each word's set of possible tags.

        The gradient of `(1 - P^q) / q`, where P is the set's probability, is that of a
        cross-entropy towards the student's own probabilities within the set, weighted by `P^q`.
        """
        unknown = self._unknown(words)
        possible = self._possible(words) & ~unknown[:, None]
        possible[:, OUTSIDE] |= unknown
        within = student.clamp_min(TINY) * possible
        # At first every entity is improbable, so discounting starts late, lest a type die out.
        q = self.settings.q * min(max(3 * progress - 1, 0), 1)
        weights = within.sum(dim=1) ** q
        outside_weight = min(1, self.settings.outside_weight / self.plausible)
        weights = torch.where(unknown, outside_weight * weights, weights)
        return Targets(normalised(within), weights)

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """BOND's soft labels, after a vote among a word's mentions, anchored to the labels."""
        possible = self._possible(words)
        possible[:, OUTSIDE] |= self._unknown(words)
        anchor = torch.where(possible, 1.0, self.settings.anchor)
        voted = self._voted(words, teacher)
        # BOND divides out all of O's majority. Where few entities are missing, that invents some.
        totals = voted.sum(dim=0)
        majority = totals[OUTSIDE] / totals[1:].mean().clamp_min(TINY)
        anchor[:, OUTSIDE] *= majority ** (0.5 if self.exhaustive else 1 - self.plausible)
        return confident(normalised(soft_labels(voted) * anchor), self.epsilon)

    def _unknown(self, words: Words) -> Tensor:
        """The words that may well be no entity at all."""
        return words.open_ended & (not self.exhaustive)

    def _possible(self, words: Words) -> Tensor:
        """Where an unknown word touches a span, the two may be one entity."""
        unknown = self._unknown(words)
        may_continue = words.touches_previous & (unknown | unknown.roll(1))
        possible = words.possible.clone()
        possible[:, 2::2] |= possible[:, 1::2] & may_continue[:, None]
        return possible

    def _voted(self, words: Words, teacher: Tensor) -> Tensor:
        """Move each word's types towards those of its other mentions; keep its B, I or O."""
        entity = teacher[:, 1:].unflatten(1, (-1, 2))
        own = entity.sum(dim=2)
        spellings, group = words.spellings.unique(return_inverse=True)
        pooled = own.new_zeros(len(spellings), own.shape[1]).index_add_(0, group, own)
        types = normalised(own).lerp(normalised(pooled)[group], self.settings.votes)
        moved = types[:, :, None] * entity.sum(dim=1)[:, None, :]
        return torch.cat([teacher[:, :1], moved.flatten(1)], dim=1)
