"""Gold sentences: the truth about themselves, and evidence about their names elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from corpora import OUTSIDE, Sentence, Span, text_key, with_labels_of
from kbmatch.evidence.seen_names import SeenNames
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed, Trust

GOLD = "gold"


class GoldSource(EvidenceSource):
    def __init__(self, gold: Sequence[Sentence], held_out: Sequence[Sentence]) -> None:
        self._truth = {text_key(sentence): sentence for sentence in (*gold, *held_out)}
        self._names = SeenNames(gold, GOLD)

    @property
    def retokeniser(self) -> Callable[[Sentence], Sentence]:
        """It splits a sentence's tokens where its gold spans end inside them."""
        return partial(_with_gold_spans, self._truth)

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        yield from self._names.find_in(parsed)
        if text_key(sentence := parsed.sentence) in self._truth:
            spans = _with_gold_spans(self._truth, sentence).spans
            yield from whole_sentence(sentence, spans, GOLD, Trust.GOLD)


def _with_gold_spans(truth: Mapping[str, Sentence], sentence: Sentence) -> Sentence:
    gold = truth.get(text_key(sentence))
    return with_labels_of(sentence, gold) if gold else sentence


def whole_sentence(
    sentence: Sentence, spans: Iterable[Span], source: str, trust: Trust
) -> Iterator[Evidence]:
    """Say that a sentence has these entities and no others."""
    free = set(range(len(sentence.tokens)))
    for span in spans:
        free -= {*range(span.start, span.end)}
        yield Evidence(span.start, span.end, source, {span.label: 1}, trust=trust, qid=span.qid)
    yield from (Evidence(at, at + 1, source, {OUTSIDE: 1}, trust=trust) for at in sorted(free))
