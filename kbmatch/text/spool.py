"""The first pass over a corpus, kept on disk for the passes that need to have seen it all."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import msgspec
from msgspec import Struct

from corpora import Passage, Sentence
from corpora.runtime import DiskQueue, Engine, progress
from corpora.text import chunks, segment
from gazetteers.store import AnswerCache
from kbmatch.text.tagging import Analysis, PosTagger
from kbmatch.text.usage import Phrases, Tally, Usage


class Tagged(Struct, frozen=True):
    """Sentences, and what spaCy made of each."""

    sentences: list[Sentence]
    analyses: list[Analysis]


@dataclass(frozen=True, kw_only=True)
class TaggingPass:
    language: str
    model: str | None
    with_phrases: bool = False
    with_names: bool = False
    is_cached: bool = False
    retokenisers: Sequence[Callable[[Sentence], Sentence]] = ()

    def __call__(self) -> Callable[[list[Passage]], tuple[Tagged, Tally]]:
        tagger = cache(lambda: PosTagger(self.model, self.with_names))

        def encoded(chunks: list[tuple[tuple[str, ...], ...]]) -> list[bytes]:
            return [msgspec.json.encode(tagger().analyse(tokens)) for tokens in chunks]

        def analyse(tokens: list[tuple[str, ...]]) -> list[Analysis]:
            if not self.is_cached or not self.model:
                return tagger().analyse(tokens)
            with closing(AnswerCache("tags.db")) as kept:
                asker = repr((self.model, self.with_names))
                (answer,) = kept.ask(asker, [(*tokens,)], encoded, 1).values()
            return msgspec.json.decode(answer, type=list[Analysis])

        def tag(passages: list[Passage]) -> tuple[Tagged, Tally]:
            sentences = list(segment(passages, self.language))
            for retokenised in self.retokenisers:
                sentences = list(map(retokenised, sentences))
            tokens = [sentence.tokens for sentence in sentences]
            return Tagged(sentences, analyse(tokens)), Tally.of(tokens, self.with_phrases)

        return tag


class Spool(DiskQueue[Tagged]):
    def __init__(self) -> None:
        super().__init__()
        self.usage = Usage()
        self.phrases = Phrases()
        self.words = 0
        self.has_names = False

    def fill(self, passages: Iterable[Passage], tagging: TaggingPass, engine: Engine) -> None:
        with progress("Reading", "words") as advance:
            for tagged, tally in engine(tagging, chunks(passages)):
                self.usage.add(tally)
                self.phrases.add(tally)
                self.put(tagged)
                words = sum(len(analysis.pos) for analysis in tagged.analyses)
                self.words += words
                self.has_names |= any(analysis.names for analysis in tagged.analyses)
                advance(words)
