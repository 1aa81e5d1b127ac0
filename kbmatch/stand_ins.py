"""Names that the sources know and the corpus may lack, for training to swap into its sentences."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from corpora import Sentence, Span
from gazetteers import Knowledge
from gazetteers.store import name_key

# A type's first spans get two stand-ins and the next one, so a rare type gains the most.
_SPANS_WITH_TWO, _SPANS_WITH_ANY = 50, 150
_LEAST_SCORE = 0.6
_KEYS = 600
_LONGEST_NAME = 60


class StandIns:
    def __init__(self, knowledge: Knowledge, sentences: Iterable[Sentence]) -> None:
        keys = sorted({name_key(token) for sentence in sentences for token in sentence.tokens})
        sample = knowledge.sample_names(["", *keys[:: 1 + len(keys) // _KEYS]])
        self._names = {label: _shuffled(names) for label, names in sample.items()}
        self._served = Counter[str]()

    def added_to(self, sentence: Sentence) -> Sentence:
        return replace(sentence, spans=tuple(self._with_some(sentence, s) for s in sentence.spans))

    def _with_some(self, sentence: Sentence, span: Span) -> Span:
        if (span.score or 0) < _LEAST_SCORE or self._served[span.label] >= _SPANS_WITH_ANY:
            return span
        self._served[span.label] += 1
        names = islice(self._names[span.label], 1 + (self._served[span.label] <= _SPANS_WITH_TWO))
        return replace(
            span, stand_ins=tuple(map(str.lower, names) if sentence.text.islower() else names)
        )


def _shuffled(names: set[str]) -> Iterator[str]:
    usable = sorted(name for name in names if len(name) <= _LONGEST_NAME and "(" not in name)
    random.Random(0).shuffle(usable)
    return iter(usable)
