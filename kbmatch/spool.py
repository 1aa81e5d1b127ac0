"""The first pass over a corpus, kept on disk for the passes that need to have seen it all."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Self

from corpora.parallel import Engine
from corpora.progress import progress
from corpora.segmenting import chunks
from corpora.sentences import Passage
from kbmatch.usage import Phrases, Usage
from kbmatch.workers import Tagged, TaggingPass


class Spool:
    def __init__(self) -> None:
        self.usage = Usage()
        self.phrases = Phrases()
        self.words = 0
        self._chunks = 0
        # Unnamed, so that it goes with the process and nobody else can write to it.
        self._file = TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def fill(self, passages: Iterable[Passage], tagging: TaggingPass, engine: Engine) -> None:
        with progress("Reading", "words") as advance:
            for tagged, tally in engine(tagging, chunks(passages)):
                self.usage.add(tally)
                self.phrases.add(tally)
                pickle.dump(tagged, self._file, pickle.HIGHEST_PROTOCOL)
                self._chunks += 1
                words = sum(map(len, tagged.pos))
                self.words += words
                advance(words)

    def __iter__(self) -> Iterator[Tagged]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._chunks))
