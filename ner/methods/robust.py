"""The `robust` method: learn from what the labeller decided, and from what it could not."""

import math
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar

import torch
from torch import Tensor

from ner.data.dataset import Words
from ner.data.moving import moved
from ner.data.tagset import OUTSIDE
from ner.data.windows import Padded
from ner.methods.method import Method
from ner.methods.targets import TINY, Targets, confident, normalised
from ner.settings import Settings

# A teacher that has learnt from gold knows better than the labels.
_TRUST_BESIDE_GOLD = 0.3
_CONTINUATION_WEIGHT = 0.1
# A span that is no entity often has an entity's words, with other borders.
_OUTSIDE_SHARE = 0.5


class RobustMethod(Method):
    sentences_a_step = 8
    passage_words = 60
    frozen_share = 0.5
    has_teacher = True
    learns_from_doubts = True
    most_missing: ClassVar[float] = 0.5
    """The power of O's majority that Stage II divides out, at most."""
    smoothing: ClassVar[float] = 1.0
    """How many average entity tags' worth is added to each tag's total."""

    @classmethod
    def usual_steps(cls, earned: int) -> tuple[int, int]:
        return earned, earned // 2

    @classmethod
    def usual_round(cls, second: int) -> int:
        return math.ceil(second / 2)

    @classmethod
    def stage_one_settings(cls, settings: Settings) -> dict[str, Any]:
        names = ("q", "outside_weight", "exhaustive")
        return {"robust": {name: getattr(settings.robust, name) for name in names}}

    @cached_property
    def exhaustive(self) -> bool:
        """Where nobody says, and most names got a type, the others probably have one too."""
        if (chosen := self.settings.robust.exhaustive) is not None:
            return chosen
        if self.data.exhaustive is not None:
            return self.data.exhaustive
        return self.data.span_counts.total() >= self.data.undecided_count

    @cached_property
    def plausible(self) -> float:
        """The more that undecided spans outnumber labelled ones, the fewer can be entities."""
        share = max(1, self.data.span_counts.total()) / max(1, self.data.undecided_count)
        return min(1, 2 * share, 2 * fmean(self.data.undecided_scores or [1]))

    def loss(self, targets: Targets, logits: Tensor, subwords: Tensor, batch: Padded) -> Tensor:
        """Also teach a word's later subwords to continue its tag, for tools that read them all."""
        places, owners = (
            moved(torch.from_numpy(at.copy()), logits.device) for at in batch.later_subwords()
        )
        tags = logits.argmax(dim=1)[owners]
        continued = Targets.hard(tags + tags % 2, logits.shape[1])
        return targets.loss(logits) + _CONTINUATION_WEIGHT * continued.loss(subwords[places])

    def from_labels(self, words: Words, student: Tensor, progress: float) -> Targets:
        """Generalised cross-entropy on each word's set of possible tags.

        The gradient of `(1 - P^q) / q`, where P is the set's probability, is that of a
        cross-entropy towards the student's own probabilities within the set, weighted by `P^q`.
        """
        unknown = self._unknown(words)
        possible = self._possible(words) & ~unknown[:, None]
        possible[:, OUTSIDE] |= unknown
        is_scored = words.chances.any(dim=1, keepdim=True)
        soft = self._distributions(words, student)
        within = student.clamp_min(TINY) * torch.where(is_scored, soft > 0, possible)
        # At first every entity is improbable, so discounting starts late, lest a type die out.
        q = self.settings.robust.q * min(max(3 * progress - 1, 0), 1)
        weights = within.sum(dim=1) ** q
        outside_weight = min(1, self.settings.robust.outside_weight / self.plausible)
        weights = torch.where(unknown, outside_weight * weights, weights)
        targets = normalised(torch.where(is_scored, soft, within))
        return Targets(targets, weights * torch.where(is_scored[:, 0], soft.sum(dim=1), 1))

    def _distributions(self, words: Words, student: Tensor) -> Tensor:
        """The label model's chance of an entity, shared among its types as both models agree."""
        entity = words.chances.sum(dim=1).clamp_max(1)
        soft = entity[:, None] * normalised(student.clamp_min(TINY) * words.chances)
        soft[:, OUTSIDE] = _OUTSIDE_SHARE * (1 - entity)
        return soft

    def from_teacher(self, words: Words, teacher: Tensor) -> Targets:
        """BOND's soft labels, after a vote among a word's mentions, anchored to the labels."""
        possible = self._possible(words)
        possible[:, OUTSIDE] |= self._unknown(words)
        trust = words.trust * (_TRUST_BESIDE_GOLD if self.data.has_gold else 1)
        anchor = torch.where(possible, 1.0, self.settings.robust.anchor ** trust[:, None])
        voted = self._voted(words, teacher)
        # BOND divides by each tag's total, which invents entities, and rare ones most of all.
        totals = voted.sum(dim=0)
        usual = totals[1:].mean().clamp_min(TINY)
        missing = 0.5 if self.exhaustive else min(self.most_missing, self.plausible)
        missing = 0 if self.data.has_gold else missing
        anchor[:, OUTSIDE] *= (totals[OUTSIDE] / usual) ** (1 - missing)
        soft = normalised(
            voted.square() / (totals + self.smoothing * usual).clamp_min(TINY) * anchor
        )
        return confident(soft, self.settings.stage2.epsilon)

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
        types = normalised(own).lerp(normalised(pooled)[group], self.settings.robust.votes)
        moved = types[:, :, None] * entity.sum(dim=1)[:, None, :]
        return torch.cat([teacher[:, :1], moved.flatten(1)], dim=1)
