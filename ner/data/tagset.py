"""The IOB2 tags of a set of types, and decoding that yields only valid sequences."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from corpora import Span, spans_from_tags

OUTSIDE = 0


class TagSet:
    """O is tag 0; type `k` has B at `2k + 1` and I at `2k + 2`.

    With `joins_touching`, decoding takes touching spans of one type for one span.
    """

    def __init__(self, types: Iterable[str], joins_touching: bool = False) -> None:
        self._joins_touching = joins_touching
        self.types = tuple(types)
        self.tags = ("O", *(f"{prefix}-{name}" for name in self.types for prefix in "BI"))

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def _may_follow(self) -> NDArray[np.bool_]:
        return np.array([[b[0] != "I" or a[2:] == b[2:] for b in self.tags] for a in self.tags])

    def decode(self, log_probabilities: NDArray[np.float32]) -> tuple[Span, ...]:
        """Find the likeliest valid tags. A span's score is the mean probability of its tags."""
        path = self.best_path(log_probabilities)
        chosen = np.exp(log_probabilities[np.arange(len(path)), path])
        tags = [self.tags[tag] for tag in path]
        if self._joins_touching:
            tags[1:] = [
                f"I{b[1:]}" if b != "O" and a[2:] == b[2:] else b for a, b in pairwise(tags)
            ]
        return tuple(
            Span(s.start, s.end, s.label, score=round(float(chosen[s.start : s.end].mean()), 4))
            for s in spans_from_tags(tags)
        )

    def cover(
        self, log_probabilities: NDArray[np.float32], types: Collection[str], least: float
    ) -> Iterator[Span]:
        """Give the runs of words whose chance of having one of `types` is at least `least`.

        A run has its likeliest type, and ends where a word more likely than not opens an entity.
        """
        chances = np.exp(log_probabilities[:, 1:]).reshape(
            len(log_probabilities), len(self.types), 2
        )
        chances = chances * np.array([name in types for name in self.types])[:, None]
        totals, opens = chances.sum(axis=(1, 2)), chances[:, :, 0].sum(axis=1) > 0.5
        # A doubtful word beside a sure entity is kept apart, so that the name is known exactly.
        levels = np.digitize(totals, [least, max(least, 0.5)])
        edges = np.flatnonzero((np.diff(levels, prepend=0) != 0) | opens).tolist()
        for start, end in pairwise([*edges, len(levels)]):
            if levels[start]:
                label = self.types[chances[start:end].sum(axis=(0, 2)).argmax()]
                yield Span(start, end, label, score=round(float(totals[start:end].mean()), 4))

    def best_path(self, scores: NDArray[np.float32]) -> list[int]:
        """Viterbi, where `I-x` may only follow `B-x` or `I-x`."""
        greedy: list[int] = scores.argmax(axis=1).tolist()
        if not greedy or self._may_follow[[OUTSIDE, *greedy[:-1]], greedy].all():
            return greedy
        penalty = np.where(self._may_follow, 0.0, -np.inf)
        best = penalty[OUTSIDE] + scores[0]
        previous = []
        for row in scores[1:]:
            extended = best[:, None] + penalty
            previous.append(extended.argmax(axis=0))
            best = extended.max(axis=0) + row
        path = [int(best.argmax())]
        for choices in reversed(previous):
            path.append(int(choices[path[-1]]))
        return path[::-1]
