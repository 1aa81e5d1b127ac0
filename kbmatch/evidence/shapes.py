"""Codes that have the shape of a type's examples."""

from collections.abc import Iterator

from corpora import Sentence
from gazetteers import TypeSet
from kbmatch.evidence.source import Evidence, EvidenceSource, Form
from values import Pattern, is_code, on_tokens, prefixed_pattern, shape_pattern

_SCORE = 0.8


class ShapeSource(EvidenceSource):
    """Examples with a prefix have become patterns, and bare numbers a kind."""

    def __init__(self, types: TypeSet) -> None:
        shapes = dict.fromkeys(
            (name, shape_pattern(example))
            for name, kind in types.types.items()
            for example in filter(is_code, kind.examples)
            if not prefixed_pattern(example) and "number" not in kind.kinds
        )
        self._patterns = [(name, Pattern(shape, name)) for name, shape in shapes]
        self.types = [name for name, _ in shapes]

    def find(self, sentence: Sentence) -> Iterator[Evidence]:
        for name, pattern in self._patterns:
            for at in filter(None, (on_tokens(sentence, *at) for at in pattern.matches(sentence))):
                yield Evidence(
                    *at, "shape", {name: _SCORE}, "has an example's shape", form=Form.VALUE
                )
