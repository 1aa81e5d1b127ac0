"""Pairing the sentences of two label files of one text, however each cut it up."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise, zip_longest
from typing import Any

from msgspec.structs import replace

from corpora.formats.standoff import in_tokens, split_at
from corpora.runtime.errors import BondnerError, quoted
from corpora.sentences import Sentence


class _Side:
    """Sentences of one file that wait for their match, and their characters without spaces."""

    def __init__(self, sentences: Iterable[Sentence], name: object) -> None:
        self.rest, self._name = iter(sentences), name
        self.waiting: list[Sentence] = []
        self.characters = ""

    def take(self) -> bool:
        sentence = next((own for own in self.rest if any(map(_squeezed, own.tokens))), None)
        if sentence is not None:
            self.waiting.append(sentence)
            self.characters += _squeezed("".join(sentence.tokens))
        return sentence is not None

    def edges(self) -> list[int]:
        sizes = (len(_squeezed(token)) for own in self.waiting for token in own.tokens)
        return list(accumulate(sizes, initial=0))

    def cut_at(self, shared: list[int]) -> Sentence:
        edges, place, first = self.edges(), {edge: at for at, edge in enumerate(shared)}, 0
        moved: dict[str, list[Any]] = {"spans": [], "undecided": [], "suspect": []}
        for sentence in self.waiting:
            for kind, own in moved.items():
                for span in getattr(sentence, kind):
                    start, end = (place[edges[first + at]] for at in (span.start, span.end))
                    own += [replace(span, start=start, end=end)] * (start < end)
            first += len(sentence.tokens)
        whole = Sentence.from_tokens([self.characters[a:b] for a, b in pairwise(shared)])
        return replace(whole, doc=self.waiting[0].doc, **{k: tuple(v) for k, v in moved.items()})

    def describe(self, position: int) -> str:
        for sentence in self.waiting:
            for index, token in enumerate(sentence.tokens):
                if (position := position - len(_squeezed(token))) < 0:
                    return f"{self._name}, line {sentence.line_of(index)} has {quoted(token)}"
        return f"{self._name} has ended"


def aligned(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], names: tuple[object, object]
) -> Iterator[tuple[Sentence, Sentence]]:
    """Give pairs with the same tokens, and stop where the files' characters differ."""
    truth, guess = _Side(gold, names[0]), _Side(predicted, names[1])
    while truth.take() | guess.take():
        while truth.characters != guess.characters:
            shorter, longer = sorted((truth, guess), key=lambda side: len(side.characters))
            if not longer.characters.startswith(shorter.characters) or not shorter.take():
                pairs = enumerate(zip_longest(truth.characters, guess.characters))
                at = next(at for at, (one, other) in pairs if one != other)
                raise BondnerError(
                    f"the tokens differ: {truth.describe(at)}, but {guess.describe(at)}. "
                    "Predict on the gold file itself, so that the text is the same."
                )
        if [own.tokens for own in truth.waiting] == [own.tokens for own in guess.waiting]:
            yield from zip(truth.waiting, guess.waiting, strict=True)
        else:
            shared = sorted({*truth.edges(), *guess.edges()})
            yield truth.cut_at(shared), guess.cut_at(shared)
        for side in (truth, guess):
            side.waiting, side.characters = [], ""


def with_labels_of(sentence: Sentence, labelled: Sentence) -> Sentence:
    """Give a sentence the spans of another with the same characters, splitting tokens to fit."""
    places = [
        start + offset
        for start, token in zip(sentence.starts, sentence.tokens, strict=True)
        for offset, character in enumerate(token)
        if _squeezed(character)
    ]
    edges = list(accumulate((len(_squeezed(token)) for token in labelled.tokens), initial=0))
    spans = [
        replace(span, start=places[edges[span.start]], end=places[edges[span.end] - 1] + 1)
        for span in labelled.spans
        if edges[span.start] < edges[span.end]
    ]
    split = split_at(sentence, sorted({edge for span in spans for edge in (span.start, span.end)}))
    return replace(split, spans=in_tokens(split, spans))


def text_key(sentence: Sentence) -> str:
    """Give the same key for a sentence however it was spaced and tokenised."""
    return _squeezed("".join(sentence.tokens))


def _squeezed(text: str) -> str:
    return "".join(text.replace("\u200b", "").replace("\ufeff", "").split())
