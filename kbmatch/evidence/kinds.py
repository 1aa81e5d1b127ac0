"""Values that look like a type's kind, where no check can make sure."""

from collections.abc import Iterator

from corpora import Sentence
from kbmatch.evidence.source import Evidence, EvidenceSource, Form, SourceContext
from values import VALUE_KINDS, find_kind, on_tokens

_NAMED_NEARBY = 0.9
_WORDS_BEFORE = 4


class KindSource(EvidenceSource):
    def __init__(self, context: SourceContext) -> None:
        self._language, types = context.language.code, context.types
        self._kinds = {kind: names for kind in VALUE_KINDS if (names := types.holding(kind))}
        self._words = {name: types.telling_words(name) for name in types.types}
        self.types = [name for names in self._kinds.values() for name in names]

    def find(self, sentence: Sentence) -> Iterator[Evidence]:
        for kind, types in self._kinds.items():
            for start, end, score in find_kind(kind, sentence.text, self._language):
                if score < 1 and (at := on_tokens(sentence, start, end)):
                    before = sentence.tokens[max(0, at[0] - _WORDS_BEFORE) : at[0]]
                    stems = {word.lower().removesuffix("s") for word in before}
                    is_named = any(stems & self._words[name] for name in types)
                    score = max(score, _NAMED_NEARBY * is_named)
                    form = Form.VALUE if score >= 0.5 else Form.LOOKED_UP
                    scores = dict.fromkeys(types, score)
                    yield Evidence(*at, f"kind {kind}", scores, "looks like its kind", form=form)
