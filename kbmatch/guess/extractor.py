"""The guesser over a model that lists a sentence's entities, as a chat model does."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from corpora import Sentence
from corpora.runtime import Census
from gazetteers.store import name_key
from kbmatch.candidates.terms import TermScanner
from kbmatch.guess.chat import Found, located
from kbmatch.guess.joins import is_name
from kbmatch.guess.phrases import Candidate, stretch
from kbmatch.guess.terms import noun_phrases
from kbmatch.guess.verdicts import guessed, without_overlaps
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step
from kbmatch.revise.advice import Brief

Extract = Callable[[Sequence[str]], dict[str, list[tuple[str, str]]]]
"""Gives the texts and types of the entities, for each sentence that got an answer."""

_TIMES_ASKED = 2
_TRUST = 0.9


class Extractor:
    """Asks about sentences with the commonest candidates, and spreads the answers by name."""

    def __init__(self, extract: Extract, brief: Brief, budget: int) -> None:
        self._extract, self._budget = extract, budget
        self._language = brief.language
        self._answers: dict[str, list[Found]] = {}
        self._votes = defaultdict[tuple[str, bool], Counter[str | None]](Counter)
        self._scanner = TermScanner(())

    def study(self, batches: Iterable[list[Settled]]) -> None:
        chosen = self._choose(chain.from_iterable(batches))
        answered = self._extract(list(chosen))
        self._answers = {
            text: [at for entity in found for at in located(chosen[text].sentence.tokens, *entity)]
            for text, found in answered.items()
        }
        found = ((chosen[text].sentence, own) for text, own in self._answers.items())
        self._scanner = TermScanner({_key(s, *at[:2])[0] for s, own in found for at in own} - {""})
        self._votes.clear()
        for text, entities in self._answers.items():
            self._count_votes(chosen[text], entities)

    def propose(self, batch: list[Settled]) -> list[list[Mention]]:
        return [without_overlaps(self._proposals(settled), settled.mentions) for settled in batch]

    def _choose(self, corpus: Iterable[Settled]) -> dict[str, Settled]:
        census = Census[tuple[str, bool], list[Settled]]()
        for settled in corpus:
            for key in self._keys(settled):
                if len(sentences := census.add(key, [])) < _TIMES_ASKED:
                    sentences.append(settled)
        chosen: dict[str, Settled] = {}
        covered = Counter[tuple[str, bool]]()
        for key, sentences in census.commonest().items():
            for settled in sentences[covered[key] :]:
                if len(chosen) < self._budget and _text(settled) not in chosen:
                    chosen[_text(settled)] = settled
                    covered.update(self._keys(settled))
        return chosen

    def _keys(self, settled: Settled) -> list[tuple[str, bool]]:
        spans: list[Mention | Candidate] = [
            *settled.mentions,
            *noun_phrases(settled, self._language),
        ]
        return list(dict.fromkeys(_key(settled.sentence, span.start, span.end) for span in spans))

    def _count_votes(self, settled: Settled, entities: list[Found]) -> None:
        """A mention that the model passed over is a vote for none of these."""
        for start, end, label in entities:
            self._votes[_key(settled.sentence, start, end)][label] += 1
        for start, end in self._extents(settled):
            if not any(first < end and start < stop for first, stop, _ in entities):
                self._votes[_key(settled.sentence, start, end)][None] += 1

    def _extents(self, settled: Settled) -> list[tuple[int, int]]:
        known = ((mention.start, mention.end) for mention in settled.mentions)
        return sorted({*known, *self._scanner.scan(settled.sentence.tokens)})

    def _proposals(self, settled: Settled) -> Iterator[tuple[float, Mention]]:
        labelled = {(m.start, m.end): m for m in settled.mentions if m.label}

        def ranked(start: int, end: int, label: str, score: float) -> tuple[float, Mention]:
            old = labelled.get((start, end))
            return end - start, old if old and old.label == label else guessed(
                start, end, label, score
            )

        answer = self._answers.get(_text(settled))
        yield from (ranked(*found, _TRUST) for found in answer or ())
        for start, end in self._extents(settled):
            if votes := self._votes.get(_key(settled.sentence, start, end)):
                ((label, count),) = votes.most_common(1)
                if label and answer is None and (start, end) not in labelled:
                    yield ranked(start, end, label, _TRUST * count / votes.total())
                elif label is None and (start, end) not in labelled:
                    yield (
                        0,
                        Mention(start, end, Outcome.REJECTED, Step.GUESSER, Reason.NONE_OF_THESE),
                    )


def _key(sentence: Sentence, start: int, end: int) -> tuple[str, bool]:
    tokens = sentence.tokens[start:end]
    return name_key(" ".join(tokens)), is_name(tokens)


def _text(settled: Settled) -> str:
    return stretch(settled.sentence, 0, len(settled.sentence.tokens))
