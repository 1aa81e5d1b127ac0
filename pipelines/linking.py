"""A tagger whose entities have Q-ids."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Self

from corpora.runtime import batched
from kbmatch import Labeller, LabelOptions
from ner import Entity, Tagger, entities_of

_TEXTS_AT_ONCE = 1_000


class LinkingTagger:
    """Gives what `predict --kb` does. Use it in a `with` block."""

    def __init__(self, tagger: Tagger, options: LabelOptions) -> None:
        self._tagger = tagger
        self._labeller = Labeller(dataclasses.replace(options, language=tagger.language, jobs=1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._labeller.close()

    def entities(self, text: str) -> list[Entity]:
        (found,) = self.pipe([text])
        return found

    def pipe(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        tagger, link = self._tagger, self._labeller.link
        for batch in batched(texts, _TEXTS_AT_ONCE):
            yield from entities_of(batch, lambda own: link(tagger.tag(own)), tagger.language)
