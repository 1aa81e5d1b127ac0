"""Features from the sentence: what the spans around a candidate were taken for."""

from collections.abc import Iterator

import numpy as np

from kbmatch.evidence.source import GUESSED_FORMS
from kbmatch.maths import Floats, Ints
from kbmatch.model.block import Block
from kbmatch.model.features import Feature

OVERLAP, SENTENCE = "overlaps", "sentence"
_LEAST_CHANCE = 0.02


class Neighbours:
    """Positions count the block's tokens, with an empty one after each sentence."""

    def __init__(self, block: Block) -> None:
        self._block, self._guessed = block, np.flatnonzero(np.isin(block.forms, GUESSED_FORMS))
        self._offsets = np.cumsum([0, *(len(one.sentence.tokens) + 1 for one in block.parsed)])
        spans = np.array([(c.place, c.start, c.end) for c in block.candidates], int).reshape(-1, 3)
        self._places = spans[:, 0]
        self._starts, self._ends = (self._offsets[self._places] + spans[:, at] for at in (1, 2))

    def given(self, distributions: Floats) -> Iterator[Feature]:
        yield from self._overlapping(distributions)
        if len(self._guessed):
            chances = distributions[:, :-1].astype(np.float32)
            yield from self._beside(chances)
            yield self._rest_of_sentence(chances)

    def _overlapping(self, distributions: Floats) -> Iterator[Feature]:
        """Candidates are in order of their starts, so those that overlap one follow it."""
        starts, ends, rows = self._starts, self._ends, np.arange(len(self._starts))
        counts = np.searchsorted(starts, ends) - rows - 1
        left = np.repeat(rows, counts)
        right = left + 1 + np.arange(len(left)) - np.repeat(np.cumsum(counts) - counts, counts)
        one, other = np.concatenate([left, right]), np.concatenate([right, left])
        is_longer = (starts[other] <= starts[one]) & (ends[one] <= ends[other])
        is_shorter = (starts[one] <= starts[other]) & (ends[other] <= ends[one])
        same = distributions[other, distributions[:, :-1].argmax(axis=1)[one]]
        chance = 1 - distributions[other, -1]
        for name, chosen, values in (
            ("a longer span of its type", is_longer, same),
            ("a longer span of another type", is_longer, chance - same),
            ("a shorter span of its type", is_shorter, same),
            ("a shorter span of another type", is_shorter, chance - same),
            ("a crossing span", ~is_longer & ~is_shorter, chance),
        ):
            best = np.zeros(len(rows), np.float32)
            np.maximum.at(best, one[chosen], values[chosen].astype(np.float32))
            yield Feature(name, OVERLAP, np.flatnonzero(best), best[best > 0])

    def _beside(self, chances: Floats) -> Iterator[Feature]:
        """Two spans of one type seldom touch, but often follow each other in a list."""
        ending, starting = (
            self._by_position(np.maximum, at, chances) for at in (self._ends, self._starts)
        )
        starts, ends = self._starts[self._guessed], self._ends[self._guessed]
        links = self._block.context.language.conjunctions | {","}
        tokens = (token for one in self._block.parsed for token in (*one.sentence.tokens, ""))
        is_link = np.array([*(token.lower() in links for token in tokens), False], int)
        before = is_link[starts - 1] * (1 + is_link[starts - 2])
        after = is_link[ends] * (1 + is_link[ends + 1])
        listed = ending[starts - before] * (before > 0)[:, None]
        listed += starting[ends + after] * (after > 0)[:, None]
        for name, values in (
            ("touches the span before it", ending[starts]),
            ("touches the span after it", starting[ends]),
            ("its neighbours in a list", listed),
        ):
            is_kept = values.sum(axis=1) > _LEAST_CHANCE
            yield Feature(name, SENTENCE, self._guessed[is_kept], values[is_kept])

    def _rest_of_sentence(self, chances: Floats) -> Feature:
        """Give each type's share of the spans that end before the candidate, or start after it."""
        rows, places = self._guessed, self._places[self._guessed]
        ended, started = (
            self._by_position(np.add, at, chances).cumsum(axis=0, dtype=float)
            for at in (self._ends, self._starts + 1)
        )
        before = ended[self._starts[rows]] - ended[self._offsets[places]]
        after = started[self._offsets[places + 1]] - started[self._ends[rows]]
        shares = np.sqrt((before + after) / ((before + after).sum(axis=1, keepdims=True) + 1))
        return Feature("the rest of the sentence", SENTENCE, rows, shares - shares.mean(axis=0))

    def _by_position(self, combine: np.ufunc, positions: Ints, chances: Floats) -> Floats:
        table = np.zeros((self._offsets[-1] + 1, chances.shape[1]), np.float32)
        combine.at(table, positions, chances)
        return table
