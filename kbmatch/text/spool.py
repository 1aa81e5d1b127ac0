"""The first pass over a corpus, kept on disk for the passes that need to have seen it all."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from corpora import Passage, Sentence
from corpora.io import binary_output
from corpora.runtime import DiskQueue, Engine, progress
from corpora.text import chunks, segment
from gazetteers.store import cache_folder
from kbmatch.text.tagging import Analysis, PosTagger
from kbmatch.text.usage import Phrases, Tally, Usage

_SECONDS_KEPT = 7 * 24 * 3600


class Tagged(Struct, frozen=True):
    """Sentences, and what spaCy made of each."""

    sentences: list[Sentence]
    analyses: list[Analysis]


@dataclass(frozen=True)
class TaggingPass:
    language: str
    model: str | None
    with_phrases: bool
    kept_in: Path | None = None
    """A folder for the tags of each chunk, by the hash of its words."""

    def __call__(self) -> Callable[[list[Passage]], tuple[Tagged, Tally]]:
        tagger = cache(lambda: PosTagger(self.model))

        def tags_of(tokens: list[tuple[str, ...]]) -> list[Analysis]:
            if not self.kept_in or not self.model or not tokens:
                return tagger().analyse(tokens)
            file = self.kept_in / sha256(ascii((self.model, tokens)).encode()).hexdigest()
            with suppress(FileNotFoundError, msgspec.MsgspecError):
                return msgspec.json.decode(file.read_bytes(), type=list[Analysis])
            tags = tagger().analyse(tokens)
            with binary_output(file) as out:
                out.write(msgspec.json.encode(tags))
            return tags

        def tag(passages: list[Passage]) -> tuple[Tagged, Tally]:
            sentences = list(segment(passages, self.language))
            tokens = [sentence.tokens for sentence in sentences]
            return Tagged(sentences, tags_of(tokens)), Tally.of(tokens, self.with_phrases)

        return tag


def tag_folder() -> Path:
    folder = cache_folder() / "tags"
    for file in folder.glob("*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _SECONDS_KEPT:
                file.unlink()
    return folder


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
                words = sum(len(own.pos) for own in tagged.analyses)
                self.words += words
                advance(words)
