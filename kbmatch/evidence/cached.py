"""Sources that are slow or paid: they read a budget of sentences, and no sentence twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora import Sentence, Span
from corpora.runtime import Census
from gazetteers.store import AnswerCache, name_key, pieces
from kbmatch.evidence.seen_names import SeenNames
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed


class Found(Struct, frozen=True, array_like=True, omit_defaults=True):
    """An entity in a source's answer.

    Args:
        text: Its words.
        label: Its type.
        score: From 0 to 1.
        start: Its first character. Without one, it is wherever its text is.
        occurrence: For a teacher, which occurrence of the text is meant, from 1.
    """

    text: str
    label: str
    score: float = 1.0
    start: int | None = None
    occurrence: int = 0


class CachedSource(EvidenceSource):
    """A slow or paid source. Subclass this, and write `ask`.

    Sentences beyond the budget get the names that the answers had.

    Args:
        name: What labels show as their source.
        budget: The most sentences to ask about.
        identity: What the answers are cached under; by default, the name.
    """

    batch_size = 32

    def __init__(self, name: str, budget: int = 1_000, identity: str = "") -> None:
        self.name, self.budget, self.identity = name, budget, identity or name
        self._answers: dict[str, list[Found]] = {}
        self._names = SeenNames([], name)

    def ask(self, texts: list[str]) -> Sequence[list[Found] | None]:
        """Give each text's entities, or None where there is no answer to keep.

        Args:
            texts: Some sentences, each on one line.
        """
        raise NotImplementedError

    def study(self, corpus: Iterable[Parsed]) -> None:
        def ask(batch: list[str]) -> list[bytes | None]:
            return [None if one is None else msgspec.json.encode(one) for one in self.ask(batch)]

        chosen = _covering(corpus, self.budget)
        with closing(AnswerCache()) as cache:
            stored = cache.ask(self.identity, list(chosen), ask, self.batch_size)
        decoder = msgspec.json.Decoder(list[Found])
        self._answers = {text: decoder.decode(answer) for text, answer in stored.items()}
        answered = (chosen[text] for text in self._answers)
        self._names = SeenNames([replace(s, spans=(*self.spans(s),)) for s in answered], self.name)

    def find_in(self, parsed: Parsed) -> Iterable[Evidence]:
        if parsed.sentence.line not in self._answers:
            return self._names.find_in(parsed)
        scores = defaultdict[tuple[int, int], dict[str, float]](dict)
        for span in self.spans(parsed.sentence):
            scores[span.start, span.end][span.label] = span.score or 0
        return [Evidence(*extent, self.name, given) for extent, given in scores.items()]

    def spans(self, sentence: Sentence) -> Iterator[Span]:
        """An answer counts only where its text is whole tokens of the sentence."""
        text = sentence.line
        for found in self._answers[text]:
            places = list(places_of(sentence.tokens, found.text))
            if found.start is not None:
                before = pieces(text[: found.start])
                places = [at for at in places if pieces(sentence.words(0, at[0])) == before]
            yield from (Span(*at, found.label, score=found.score) for at in places)


def _covering(corpus: Iterable[Parsed], budget: int) -> dict[str, Sentence]:
    """Choose a sentence for each of the commonest names, and then those that have none."""
    census = Census[str, Sentence]()
    for sentence, _, names in corpus:
        for name in names:
            census.add(name_key(sentence.text_of(name)), sentence)
    chosen: dict[str, Sentence] = {}
    for sentences in (census.commonest().values(), (parsed.sentence for parsed in corpus)):
        for sentence in sentences:
            if len(chosen) == budget:
                break
            chosen.setdefault(sentence.line, sentence)
    return chosen


def places_of(tokens: Sequence[str], text: str) -> Iterator[tuple[int, int]]:
    wanted, given = pieces(text), [pieces(token) for token in tokens]
    for start in range(len(tokens) if wanted else 0):
        seen, end = list(given[start]), start + 1
        while seen and end < len(tokens) and len(seen) < len(wanted) and seen[0] == wanted[0]:
            seen, end = seen + given[end], end + 1
        if seen == wanted:
            yield start, end
