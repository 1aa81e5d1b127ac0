"""Features of a candidate's own words, and of those beside it."""

import math
from collections.abc import Iterator
from typing import Any

from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.evidence.source import Form
from kbmatch.model.block import Block, Candidate
from kbmatch.text.frequency import zipf
from kbmatch.text.usage import opens

_RAREST_ZIPF, _USUAL_ZIPF = 2.5, 4.0
_QUOTES = frozenset("\"“”‘’'")


class Wording:
    def __init__(self, block: Block) -> None:
        self._block, self._language = block, block.context.language
        self._nouns = list(map(block.context.types.words_of, block.labels[:-1]))

    def of(self, candidate: Candidate) -> Iterator[tuple[str, Any]]:
        """Give the features that are not 0."""
        sentence = self._block.parsed[candidate.place].sentence
        tokens, start, end = sentence.tokens, candidate.start, candidate.end
        words = [token.lower() for token in tokens[start:end]]
        before, after = (
            tokens[at].lower() if 0 <= at < len(tokens) else "" for at in (start - 1, end)
        )
        text, code = "".join(tokens[start:end]), self._language.code
        measured = {
            "is a noun phrase": candidate.form is Form.TERM,
            "is any few words": candidate.form is Form.PHRASE,
            "is one word": len(words) == 1,
            "log of its length": math.log(len(words)),
            "frequency of the first word": max(zipf(words[0], code), _RAREST_ZIPF) - _USUAL_ZIPF,
            "frequency of the last word": max(zipf(words[-1], code), _RAREST_ZIPF) - _USUAL_ZIPF,
            "ends in s": words[-1].endswith("s"),
            "has a digit": any(map(str.isdigit, text)),
            "is in capitals": text.isupper(),
            "has a conjunction": not self._language.conjunctions.isdisjoint(words),
            "has a joining word": not self._language.joiners.isdisjoint(words),
            "has another small word": not self._language.function_words.isdisjoint(words[1:]),
            "opens the sentence": opens(tokens, start),
            "stands alone": not before.isalnum() and not after.isalnum(),
            "is quoted": before in _QUOTES and after in _QUOTES,
            "touches a hyphen": "-" in (before, after),
            "is followed by a joining word": after in self._language.joiners,
            "is followed by its abbreviation": bool(abbreviation_after(tokens, start, end)),
        }
        yield from ((name, value) for name, value in measured.items() if value)
        near = {
            "inside": words,
            "before": sentence.words(start - 3, start).lower().split(),
            "after": [after],
        }
        for place, some in near.items():
            stems = {word.removesuffix("s") for word in some}
            if any(named := [not nouns.isdisjoint(stems) for nouns in self._nouns]):
                yield f"the type is named {place}", named
