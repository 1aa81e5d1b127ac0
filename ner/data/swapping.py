"""Sentences repeated with other names, so that a type is learnt from its contexts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from corpora import Sentence
from corpora.text import token_bounds

_MOST_COPIES = 20_000


def with_swapped_names(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Give the sentences, and then a copy for each of their spans' `stand_ins`."""
    waiting: list[Sentence] = []
    for sentence in sentences:
        yield sentence
        if len(waiting) < _MOST_COPIES and any(span.stand_ins for span in sentence.spans):
            waiting.append(sentence)
    for turn in range(max((len(p.stand_ins) for s in waiting for p in s.spans), default=0)):
        for sentence in waiting:
            if any(span.stand_ins[turn:] for span in sentence.spans):
                yield swapped(
                    sentence, [next(iter(s.stand_ins[turn:]), None) for s in sentence.spans]
                )


def swapped(sentence: Sentence, names: Sequence[str | None]) -> Sentence:
    """Put a name in the place of each span that is given one."""
    words = [[token] for token in sentence.tokens]
    for span, name in zip(sentence.spans, names, strict=True):
        if name and (tokens := [name[a:b] for a, b in token_bounds(name, sentence.language)]):
            words[span.start : span.end] = [tokens, *[[]] * (span.end - span.start - 1)]
    edges = list(accumulate(map(len, words), initial=0))
    copy = Sentence.from_tokens([token for own in words for token in own])
    return replace(
        sentence,
        text=copy.text,
        tokens=copy.tokens,
        starts=copy.starts,
        spans=tuple(replace(s, start=edges[s.start], end=edges[s.end]) for s in sentence.spans),
        undecided=tuple(
            replace(u, start=edges[u.start], end=edges[u.end]) for u in sentence.undecided
        ),
        suspect=(),
    )
