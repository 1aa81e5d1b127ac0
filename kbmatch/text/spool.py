"""The first pass over a corpus, kept on disk for the passes that need to have seen it all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec import Struct

from corpora import Passage, Sentence
from corpora.runtime import DiskQueue, Engine, progress
from corpora.text import chunks, segment
from kbmatch.text.tagging import PosTagger
from kbmatch.text.usage import Phrases, Tally, Usage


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


class Spool(DiskQueue[Tagged]):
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
                self.put(tagged)
                words = sum(map(len, tagged.pos))
                self.words += words
                advance(words)
