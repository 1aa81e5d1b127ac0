"""Signs, read off the distant labels, that Stage I is too short or Stage II too long."""

import math

import torch
from torch import Tensor

from ner.data.dataset import Dataset
from ner.data.tagset import OUTSIDE

# About the last 25 steps count.
_MEMORY = 0.96
# A rarer type can only be learnt by heart, so nothing waits for it.
_LEAST_SPANS = 20
# Distant labels miss entities, but a teacher that finds this many more is inventing them.
_MOST_GROWTH = 1.4


class Agreement:
    """How many of each type's labelled words the student has lately got right."""

    def __init__(self, data: Dataset, counts: Tensor | None = None) -> None:
        spans = torch.tensor([data.span_counts[name] for name in data.tags.types])
        self._is_common = spans >= _LEAST_SPANS
        self.counts = torch.zeros(2, len(spans)) if counts is None else counts

    def add(self, by_tag: Tensor) -> None:
        """Take a step's two rows: the words that were right, and those that were labelled."""
        self.counts = _MEMORY * self.counts + by_tag[:, 1:].unflatten(1, (-1, 2)).sum(dim=2)

    @property
    def mean(self) -> float:
        """Each type counts alike, so that the common ones cannot hide the others."""
        right, labelled = self.counts[:, self._is_common & (self.counts[1] > 0)]
        return float((right / labelled).mean()) if len(labelled) else 1.0


def entity_count(tags: Tensor) -> int:
    """As conlleval counts: an I- that follows another type opens an entity too."""
    types = (tags + 1) // 2
    opens = (tags % 2 == 1) | (types.diff(prepend=types.new_zeros(1)) != 0)
    return int((opens & (tags != OUTSIDE)).sum())


def has_drifted(found: int, labelled: int) -> bool:
    """A round is a small sample, so chance is allowed one standard deviation."""
    return labelled > 0 and found > _MOST_GROWTH * labelled + math.sqrt(labelled)
