"""Choosing the sentences that are most worth correcting."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from corpora import BondnerError, Paths, ReadOptions, Sentence, corpus_files, path_list, text_key
from corpora.io import StrPath
from corpora.runtime import Reservoir, log
from pipelines.files import Output, as_output, labels_in, write_claimed
from pipelines.gold import Gold
from pipelines.reviewing.names import Pair, key_of, sightings, with_predictions

Lessons = dict[tuple[str, str], float]
"""What correcting a sentence would teach, of each name, type and word, and how much."""

_POOL_SENTENCES = 5_000
_MOST_TOKENS = 100
# What a lesson is still worth, each time that a chosen sentence has taught it.
_FADING = {"name": 0.2, "type": 0.85, "word": 0.3}
_TYPE_WORTH, _WORD_WORTH = 1.5, 0.03


def sample(
    labels: Paths,
    output: Output | StrPath | None = None,
    count: int = 50,
    *,
    model: StrPath | None = None,
    gold: Paths | None = None,
    device: str = "auto",
    reading: ReadOptions | None = None,
    force: bool = False,
) -> list[Sentence]:
    """Write uncertain and varied sentences, with the model's labels or else the file's.

    Those that are in `gold` already are left out.
    """
    if count < 1:
        raise BondnerError("a sample needs at least one sentence")
    files, gold = corpus_files(labels := path_list(labels)), corpus_files(gold or [])
    with as_output(output).claimed("sample", [*labels, *files, *gold], force) as staged:
        done = {text_key(sentence) for part in Gold.read(gold) for sentence in part}
        sentences = (s for s in labels_in(files, reading) if text_key(s) not in done)
        chosen = _choose(sentences, count, model, device)
        write_claimed(staged, chosen)
    return chosen


def _choose(
    sentences: Iterable[Sentence], count: int, model: StrPath | None, device: str
) -> list[Sentence]:
    pool = Reservoir[tuple[int, Sentence]](max(_POOL_SENTENCES, 10 * count))
    for number, sentence in enumerate(sentences):
        if sentence.tokens:
            pool.offer((number, sentence))
    distinct = {s.tokens: s for _, s in sorted(pool.values, key=lambda entry: entry[0])}
    pairs = list(with_predictions(distinct.values(), model, device))
    chosen = [tagged or own for own, tagged in _most_instructive(pairs, count)]
    if len(chosen) < count:
        log.warning("The labels have only %d distinct sentences to offer.", len(chosen))
    return chosen


def _most_instructive(pairs: list[Pair], count: int) -> Iterator[Pair]:
    """Choose greedily. A sentence's worth only falls, so most need not be weighed again."""
    lessons, taught = list(_lessons(pairs)), Counter[tuple[str, str]]()

    def worth(index: int) -> float:
        own, length = lessons[index], len(pairs[index][0].tokens)
        total = sum(value * _FADING[key[0]] ** taught[key] for key, value in own.items())
        return total / (math.pow(length, 0.25) * max(1, length / _MOST_TOKENS) ** 2)

    waiting = sorted((-worth(index), index) for index in range(len(pairs)))
    while waiting and count:
        _, index = heapq.heappop(waiting)
        if waiting and (-worth(index), index) > waiting[0]:
            heapq.heappush(waiting, (-worth(index), index))
        else:
            taught.update(lessons[index].keys())
            count -= 1
            yield pairs[index]


def _lessons(pairs: list[Pair]) -> Iterable[Lessons]:
    found: list[Lessons] = []
    for sentence, tagged in pairs:
        own = {("word", token.lower()): _WORD_WORTH for token in sentence.tokens if token.isalpha()}
        for seen in sightings(sentence, tagged):
            own["name", key_of(sentence.text_of(seen.span))] = seen.worth
            if seen.type:
                own["type", seen.type] = _TYPE_WORTH
        found.append(own)
    # A lesson counts for more where other sentences would gain by it too.
    spread = Counter(key for own in found for key in own)
    for own in found:
        yield {k: v if k[0] == "type" else v * math.log2(1 + spread[k]) for k, v in own.items()}
