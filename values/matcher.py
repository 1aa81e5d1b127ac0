"""What a type set's patterns and checked kinds find. No model needs to learn these."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from corpora import Sentence, Span, split_at
from values.kinds import CHECKED_KINDS, find_kind
from values.patterns import Pattern, on_tokens


class Match(NamedTuple):
    """It has several `types` where they share its `kind`. A pattern's has no kind."""

    start: int
    end: int
    types: tuple[str, ...]
    kind: str | None


class ValueMatcher:
    """`type_set` is as a label file or a model stores it."""

    def __init__(self, type_set: Mapping[str, Any] | None, language: str) -> None:
        self._language, types = language, (type_set or {}).get("types", {})
        self._patterns = [
            (name, Pattern(written, name))
            for name, keys in types.items()
            for written in keys.get("patterns", ())
        ]
        self._kinds = defaultdict[str, tuple[str, ...]](tuple)
        for name, keys in types.items():
            kinds = keys.get("kind") or ()
            for kind in [kinds] if isinstance(kinds, str) else kinds:
                if kind in CHECKED_KINDS:
                    self._kinds[kind] += (name,)
        self._blocks = {name: {*map(str.casefold, k.get("block", ()))} for name, k in types.items()}
        self._of_values = {name for name, _ in self._patterns}.union(*self._kinds.values())

    def retokenised(self, sentence: Sentence) -> Sentence:
        """Split a token where a match ends inside it, unless the tokens were the user's own."""
        if not self._of_values or sentence.spans or sentence.text == " ".join(sentence.tokens):
            return sentence
        return split_at(
            sentence, sorted({at for found in self._find(sentence) for at in found[:2]})
        )

    def matches(self, sentence: Sentence, least: float = 1) -> Iterator[Match]:
        """Give tokens. Patterns come before kinds, and each in the order of their types.

        With a `least` score under 1, values that fail their kind's check count too.
        """
        for match in self._find(sentence, least) if self._of_values else ():
            if tokens := on_tokens(sentence, match.start, match.end):
                yield Match(*tokens, match.types, match.kind)

    def applied(self, sentence: Sentence) -> Sentence:
        """Put the matches among a tagger's spans. A name keeps its words, as in "Apollo 11"."""
        if not self._of_values:
            return sentence
        spans, taken = list(sentence.spans), set[int]()
        for start, end, types, kind in sorted(
            self.matches(sentence), key=lambda m: m.start - m.end
        ):
            touching = [span for span in spans if span.start < end and start < span.end]
            guesses = (span.label for span in touching if span.label in types)
            label = types[0] if len(types) == 1 else next(guesses, None)
            is_one_word = kind is None and sentence.words(start, end).isalnum()
            is_inside_name = is_one_word and any(
                span.label not in self._of_values and span.end - span.start > 1 for span in touching
            )
            if not label or is_inside_name or not taken.isdisjoint(range(start, end)):
                continue
            if sentence.words(start, end).casefold() not in self._blocks[label]:
                taken.update(range(start, end))
                spans = [span for span in spans if span not in touching]
                spans.append(Span(start, end, label, score=1.0))
        return replace(sentence, spans=tuple(sorted(spans, key=lambda span: span.start)))

    def _find(self, sentence: Sentence, least: float = 1) -> Iterator[Match]:
        for name, pattern in self._patterns:
            yield from (Match(*at, (name,), None) for at in pattern.matches(sentence))
        for kind, types in self._kinds.items():
            for start, end, score in find_kind(kind, sentence.text, self._language):
                if score >= least:
                    yield Match(start, end, types, kind)
