"""Which sentences would teach the most, if a person or a chat model labelled them."""

import hashlib
import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from corpora import Sentence
from corpora.runtime import batched
from pipelines.names import Pair, key_of, sightings

Lessons = dict[tuple[str, str], float]
"""What labelling a sentence would teach, of each name, type and word, and how much."""

_MOST_TOKENS, _SAMPLE_WORDS = 100, 40_000
# What a lesson is still worth, each time that a chosen sentence has taught it.
_FADING = {"name": 0.2, "type": 0.85, "word": 0.3}
_TYPE_WORTH, _WORD_WORTH = 1.5, 0.03
_NEAR_DUPLICATE, _DUPLICATE_WORTH = 0.7, 0.01


def most_instructive(
    pairs: Sequence[Pair], count: int, done: Sequence[Pair] = ()
) -> Iterator[Pair]:
    """Choose greedily, after those that are `done`.

    A sentence's worth only falls, so most need not be weighed again.
    """
    lessons = list(_lessons([*pairs, *done]))
    words = [frozenset(key for key in some if key[0] == "word") for some in lessons]
    taught = Counter(key for some in lessons[len(pairs) :] for key in some)
    chosen, compared, copies = words[len(pairs) :], [0] * len(pairs), set[int]()

    def worth(index: int) -> float:
        if any(_are_alike(words[index], other) for other in chosen[compared[index] :]):
            copies.add(index)
        compared[index], length = len(chosen), len(pairs[index][0].tokens)
        total = sum(v * _FADING[key[0]] ** taught[key] for key, v in lessons[index].items())
        total *= _DUPLICATE_WORTH if index in copies else 1
        return total / (math.pow(length, 0.25) * max(1, length / _MOST_TOKENS) ** 2)

    waiting = sorted((-worth(index), index) for index in range(len(pairs)))
    while waiting and count:
        _, index = heapq.heappop(waiting)
        if waiting and (now := (-worth(index), index)) > waiting[0]:
            heapq.heappush(waiting, now)
        else:
            taught.update(lessons[index].keys())
            chosen.append(words[index])
            count -= 1
            yield pairs[index]


def _are_alike(one: frozenset[tuple[str, str]], other: frozenset[tuple[str, str]]) -> bool:
    shared = len(one & other)
    return shared >= _NEAR_DUPLICATE * (len(one) + len(other) - shared)


def _lessons(pairs: list[Pair]) -> Iterable[Lessons]:
    found: list[Lessons] = []
    for sentence, tagged in pairs:
        some = {("word", word.lower()): _WORD_WORTH for word in sentence.tokens if word.isalpha()}
        for seen in sightings(sentence, tagged):
            some["name", key_of(sentence.text_of(seen.span))] = seen.worth
            if seen.type:
                some["type", seen.type] = _TYPE_WORTH
        found.append(some)
    # A lesson counts for more where other sentences would gain by it too.
    spread = Counter(key for some in found for key in some)
    for some in found:
        yield {k: v if k[0] == "type" else v * math.log2(1 + spread[k]) for k, v in some.items()}


def stable_sample(sentences: Iterable[Sentence], least: int) -> dict[str, Sentence]:
    """Order distinct sentences by a hash: any first few are a random sample, in every rerun.

    It has 40,000 words, or `least` sentences if that is more. The keys are their `line`s.
    """
    most, kept = max(least, _SAMPLE_WORDS // 4), dict[str, Sentence]()
    for batch in batched(sentences, most):
        kept = {sentence.line: sentence for sentence in batch} | kept
        kept = {line: kept[line] for line in heapq.nsmallest(most, kept, key=_hash)}
    return dict(_first_words(list(kept.items()), least))


def _first_words(
    rows: Sequence[tuple[str, Sentence]], least: int
) -> Iterator[tuple[str, Sentence]]:
    words = 0
    for number, (line, sentence) in enumerate(rows):
        if number >= least and words >= _SAMPLE_WORDS:
            return
        words += len(sentence.tokens)
        yield line, sentence


def _hash(line: str) -> bytes:
    return hashlib.blake2b(line.encode(), digest_size=8).digest()
