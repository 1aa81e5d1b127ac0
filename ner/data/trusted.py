"""The sentences that get stages of their own: gold, and below it a teacher's."""

from collections.abc import Iterable, Iterator
from typing import Literal

from corpora import Sentence

_MOST_COPIES = 4


class Trusted:
    """`parts` are the sentences to learn from at once, and those that wait for the last stage.

    The tagger is scored on `scored` before that: the gold that is held out, or else the teacher's.
    """

    def __init__(self, gold: Iterable[Sentence], held_out: Iterable[Sentence]) -> None:
        self.parts = list(gold), list(held_out)
        self.scored = list(self.parts[1])
        self.scored_against: Literal["gold", "teacher"] = "gold" if self.scored else "teacher"

    def sifted(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Give the sentences for Stage I. By their end, the teacher's have joined `parts`."""
        taught: dict[tuple[str, ...], Sentence] = {}
        for sentence in sentences:
            if sentence.teacher:
                taught.setdefault(sentence.tokens, sentence)
            if not self._waits(sentence):
                yield sentence
        # A few gold sentences must not drown among a teacher's many.
        copies = min(max(len(taught) // max(1, 2 * sum(map(len, self.parts))), 1), _MOST_COPIES)
        for part in self.parts:
            part *= copies
        for sentence in taught.values():
            self.parts[self._waits(sentence)].append(sentence)
        self.scored += filter(self._waits, taught.values())

    def _waits(self, sentence: Sentence) -> bool:
        return sentence.teacher == "held out" and self.scored_against == "teacher"
