"""Which of the types that share a kind a value has: "born on" or "due by"."""

from collections.abc import Iterable, Iterator

import numpy as np

from corpora.runtime import Census
from kbmatch.evidence.guesser.models import Models
from kbmatch.evidence.source import Evidence, EvidenceSource, Parsed, SourceContext
from kbmatch.maths import softmax
from values import VALUE_KINDS, find_kind, on_tokens

_WORDS_BEFORE, _WORDS_AFTER = 6, 2
_FADING = 0.9
_SHARPNESS = 20
_RELATED = 0.3
_MOST_WORDS = 5_000


class RoleSource(EvidenceSource):
    """It compares the words nearby with each type's, by meaning if it has `models`."""

    def __init__(self, context: SourceContext, models: Models | None = None) -> None:
        self._language, self._models, types = context.language, models, context.types
        self._shared = types.shared_kinds
        self.types = list(dict.fromkeys(name for some in self._shared.values() for name in some))
        self._words = {name: sorted(types.telling_words(name)) or [name] for name in self.types}
        self._likeness: dict[str, dict[str, float]] = {}

    def study(self, corpus: Iterable[Parsed]) -> None:
        census = Census[str, None]()
        for parsed in corpus if self._models and self.types else ():
            for start, end, _ in self._values(parsed):
                for word in self._nearby(parsed, start, end):
                    census.add(word, None)
        if self._models and (words := list(census.commonest(_MOST_WORDS))):
            vectors = self._models.embed(words)
            for name, telling in self._words.items():
                best = (vectors @ self._models.embed(telling).T).max(axis=1)
                self._likeness[name] = dict(zip(words, best.tolist(), strict=True))

    def find_in(self, parsed: Parsed) -> Iterator[Evidence]:
        for start, end, types in self._values(parsed):
            nearby = self._nearby(parsed, start, end).items()
            fits = [max([0, *(w * self._like(word, t) for word, w in nearby)]) for t in types]
            if max(fits) > _RELATED:
                shares = softmax(_SHARPNESS * np.array(fits))
                leads = dict(zip(types, (shares - shares.min()).tolist(), strict=True))
                yield Evidence(start, end, "context", leads, "the words nearby")

    def _values(self, parsed: Parsed) -> Iterator[tuple[int, int, list[str]]]:
        for kind, types in self._shared.items():
            if kind in VALUE_KINDS:
                found = find_kind(kind, parsed.sentence.text, self._language.code)
                extents = [on_tokens(parsed.sentence, *at) for *at, score in found if score >= 0.5]
            else:
                extents = [name.extent for name in parsed.names if set(types) & set(name.types)]
            yield from ((*extent, types) for extent in extents if extent)

    def _nearby(self, parsed: Parsed, start: int, end: int) -> dict[str, float]:
        """Give the words that mean something, each with a weight that falls with its distance."""
        tokens, small = parsed.sentence.tokens, self._language.function_words
        steps = {start - 1 - n: n for n in range(_WORDS_BEFORE)}
        steps |= {end + n: 2 + 2 * n for n in range(_WORDS_AFTER)}
        return {
            tokens[at].lower(): _FADING**step
            for at, step in sorted(steps.items(), key=lambda pair: -pair[1])
            if 0 <= at < len(tokens) and tokens[at].isalpha() and tokens[at].lower() not in small
        }

    def _like(self, word: str, name: str) -> float:
        if any(word.startswith(telling[:4]) for telling in self._words[name]):
            return 1
        return self._likeness.get(name, {}).get(word, 0)
