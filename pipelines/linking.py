"""A tagger whose entities have Q-ids."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, Self

from corpora.runtime import batched
from gazetteers import TypeSet
from kbmatch import Labeller, LabelOptions
from ner import Entity, Tagger, entities_of

_TEXTS_AT_ONCE = 1_000


def linking_labeller(
    options: LabelOptions, type_set: dict[str, Any] | None, language: str, jobs: int | None
) -> Labeller:
    """`type_set` is the one that a model was trained for."""
    types = options.types or (TypeSet.from_json(type_set) if type_set else None)
    return Labeller(dataclasses.replace(options, types=types, language=language, jobs=jobs))


class LinkingTagger:
    """Gives what `predict --kb` does. Use it in a `with` block.

    Args:
        tagger: The trained tagger.
        options: Sources that give Q-ids, and whose lists and blocks overrule the tagger.
    """

    def __init__(self, tagger: Tagger, options: LabelOptions) -> None:
        self._tagger = tagger
        self._labeller = linking_labeller(options, tagger.type_set, tagger.language, jobs=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._labeller.close()

    def entities(self, text: str) -> list[Entity]:
        """Find and link the entities in a text.

        Args:
            text: A text of any length.
        """
        (found,) = self.pipe([text])
        return found

    def pipe(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """Yield each text's entities, in batches.

        Args:
            texts: Any number of texts.
        """
        tagger, link = self._tagger, self._labeller.link
        for batch in batched(texts, _TEXTS_AT_ONCE):
            yield from entities_of(batch, lambda own: link(tagger.tag(own)), tagger.language)
