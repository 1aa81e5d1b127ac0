"""A pretrained tagger as a source, with its labels mapped to the user's types."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from corpora import BondnerError, Sentence, Span
from corpora.runtime import log
from gazetteers import TypeSet, kinds_called
from kbmatch.evidence.cached import CachedSource, Found
from kbmatch.evidence.recogniser import kind_of_label
from kbmatch.text.tagging import load_pipeline

Tag = Callable[[list[str]], Sequence[list[Found]]]

_SPACY_SCORE = 0.8


class TaggerSource(CachedSource):
    """A label goes to the type of its name, or else to those of its kind."""

    def __init__(self, name: str, tag: Tag, types: TypeSet, budget: int, identity: str) -> None:
        super().__init__(name, budget, identity)
        self._tag, self._types = tag, types
        self._types_for = cache(self._find_types)

    def ask(self, texts: list[str]) -> Sequence[list[Found]]:
        return self._tag(texts)

    def spans(self, sentence: Sentence) -> Iterator[Span]:
        for span in super().spans(sentence):
            yield from (replace(span, label=name) for name in self._types_for(span.label))

    def _find_types(self, label: str) -> list[str]:
        if (name := self._types.own_name(label)) in self._types.types:
            return [name]
        kinds = kinds_called(label) or filter(None, [kind_of_label(label)])
        types = [name for kind in kinds for name in self._types.holding(kind)]
        log.info("%s: its %s is %s.", self.name, label, " or ".join(types) or "of no wanted type")
        return types


def spacy_tagger(model: str) -> Tag:
    nlp = load_pipeline(model, "lemmatizer")
    if not {"ner", "entity_ruler"} & set(nlp.pipe_names):
        raise BondnerError(f"the spaCy model {model} has no entity recogniser")
    return lambda texts: [
        [Found(name.text, name.label_, _SPACY_SCORE, name.start_char) for name in doc.ents]
        for doc in nlp.pipe(texts)
    ]
