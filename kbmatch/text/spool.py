"""The first pass over a corpus, kept on disk for the passes that need to have seen it all."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

from msgspec import Struct

from corpora import Passage, Sentence
from corpora.runtime import Engine, progress
from corpora.text import chunks, segment
from kbmatch.text.tagging import PosTagger
from kbmatch.text.usage import Phrases, Tally, Usage

T = TypeVar("T")


class Tagged(Struct, frozen=True):
    """Sentences, and a part-of-speech letter for each of their tokens."""

    sentences: list[Sentence]
    pos: list[str]


@dataclass(frozen=True)
class TaggingPass:
    language: str
    model: str | None
    with_phrases: bool

    def __call__(self) -> Callable[[list[Passage]], tuple[Tagged, Tally]]:
        tagger = PosTagger(self.model)

        def tag(passages: list[Passage]) -> tuple[Tagged, Tally]:
            sentences = list(segment(passages, self.language))
            tokens = [sentence.tokens for sentence in sentences]
            return Tagged(sentences, tagger.tag(tokens)), Tally.of(tokens, self.with_phrases)

        return tag


class DiskList(Generic[T]):
    """Values that are written once and then read, in order, any number of times."""

    def __init__(self) -> None:
        self._length = 0
        # Unnamed, so that it goes with the process and nobody else can write to it.
        self._file = TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, value: T) -> None:
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))


class Spool(DiskList[Tagged]):
    def __init__(self) -> None:
        super().__init__()
        self.usage = Usage()
        self.phrases = Phrases()
        self.words = 0

    def fill(self, passages: Iterable[Passage], tagging: TaggingPass, engine: Engine) -> None:
        with progress("Reading", "words") as advance:
            for tagged, tally in engine(tagging, chunks(passages)):
                self.usage.add(tally)
                self.phrases.add(tally)
                self.append(tagged)
                words = sum(map(len, tagged.pos))
                self.words += words
                advance(words)
