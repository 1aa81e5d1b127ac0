"""Features of a candidate's own words, and of those beside it."""

import math
from collections.abc import Iterator
from typing import Any

from corpora import Sentence
from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.evidence.recogniser import kind_at
from kbmatch.evidence.source import Evidence, Form, Parsed
from kbmatch.model.block import Block, Candidate
from kbmatch.text.frequency import zipf
from kbmatch.text.tagging import ADJECTIVE, NOUN, PROPER, UNTAGGED
from kbmatch.text.usage import opens

_RAREST_ZIPF, _USUAL_ZIPF = 2.5, 4.0
_QUOTES = frozenset("\"“”‘’'")


class Wording:
    def __init__(self, block: Block) -> None:
        self._block, self._language = block, block.context.language
        self._nouns = list(map(block.context.types.words_of, block.labels[:-1]))
        self._is_recognised = any(parsed.analysis.names for parsed in block.parsed)

    def of(self, candidate: Candidate) -> Iterator[tuple[str, Any]]:
        """Give the features that are not 0."""
        sentence = self._block.parsed[candidate.place].sentence
        tokens, start, end = sentence.tokens, candidate.start, candidate.end
        words = [token.lower() for token in tokens[start:end]]
        before, after = (
            tokens[at].lower() if 0 <= at < len(tokens) else "" for at in (start - 1, end)
        )
        text = "".join(tokens[start:end])
        measured = {
            "is a noun phrase": candidate.form is Form.TERM,
            "is any few words": candidate.form is Form.PHRASE,
            "is one word": len(words) == 1,
            "log of its length": math.log(len(words)),
            "frequency of the first word": self._frequency(sentence, start),
            "frequency of the last word": self._frequency(sentence, end - 1),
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
        if candidate.form is Form.NAME:
            measured |= self._of_name(self._block.parsed[candidate.place], start, end)
        elif any(map(_is_known, candidate.evidence)):
            measured |= _grammar(self._block.parsed[candidate.place], start, end)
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

    def _of_name(self, parsed: Parsed, start: int, end: int) -> dict[str, bool]:
        return {
            "has no proper noun": {PROPER, UNTAGGED}.isdisjoint(parsed.analysis.pos[start:end]),
            "has an underscore": any("_" in token for token in parsed.sentence.tokens[start:end]),
            "spaCy finds no name here": self._is_recognised and not kind_at(parsed, start, end),
            "the types are exhaustive": self._block.context.types.exhaustive,
        }

    def _frequency(self, sentence: Sentence, index: int) -> float:
        token = sentence.tokens[index]
        if len(token) > 1 and token.isupper() and not sentence.text.isupper():
            return _RAREST_ZIPF - _USUAL_ZIPF  # "WHO" is not as common as "who".
        return max(zipf(token.lower(), self._language.code), _RAREST_ZIPF) - _USUAL_ZIPF


def _is_known(evidence: Evidence) -> bool:
    return evidence.form is Form.LOOKED_UP and evidence.label is not None


def _grammar(parsed: Parsed, start: int, end: int) -> dict[str, bool]:
    """A gazetteer matches a term wherever it stands, even as a small part of a noun phrase."""
    tokens, pos = parsed.sentence.tokens, parsed.analysis.pos

    def is_tagged(index: int, tags: str) -> bool:
        return 0 <= index < len(tokens) and pos[index] in tags and tokens[index][:1].isalpha()

    return {
        "a known term ends in no noun": pos[end - 1] not in NOUN + PROPER + UNTAGGED,
        "a known term is before a noun": is_tagged(end, NOUN),
        "a known term follows a modifier": is_tagged(start - 1, NOUN + ADJECTIVE),
    }
