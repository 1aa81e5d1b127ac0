"""Features of a candidate's own words, and of those beside it."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.model.block import Block, Candidate
from kbmatch.text import tagging
from kbmatch.text.frequency import zipf
from kbmatch.text.spacy_model import model_at_hand
from kbmatch.text.usage import opens

_CLASSES = {
    tagging.PROPER: "a proper noun",
    tagging.NOUN: "a noun",
    tagging.ADJECTIVE: "an adjective",
    tagging.PARTICIPLE: "a participle",
    tagging.VERB: "a verb",
    tagging.ADVERB: "an adverb",
    tagging.NUMBER: "a number",
}
_NOMINAL = frozenset((_CLASSES[tagging.PROPER], _CLASSES[tagging.NOUN]))
_RAREST_ZIPF, _USUAL_ZIPF = 2.5, 4.0
_QUOTES = frozenset("\"“”‘’'")


class Wording:
    def __init__(self, block: Block) -> None:
        self._block, self._language = block, block.context.language
        types = block.context.types.types
        self._nouns = list(map(block.context.types.words_of, types))
        self._examples = tuple(
            tuple(tuple(text.split()) for text in kind.examples if text.strip())
            for kind in types.values()
        )
        self._like_examples = cache(self._compare_with_examples)

    def of(self, candidate: Candidate) -> Iterator[tuple[str, Any]]:
        """Give the features that are not 0."""
        sentence, analysis, _ = self._block.parsed[candidate.place]
        tokens, start, end = sentence.tokens, candidate.start, candidate.end
        words = [token.lower() for token in tokens[start:end]]
        before, after = (
            tokens[at].lower() if 0 <= at < len(tokens) else "" for at in (start - 1, end)
        )
        text, code = "".join(tokens[start:end]), self._language.code
        for place, index in (("before", start - 1), ("after", end)):
            yield f"the word {place} is {self._class_of(tokens, analysis.pos, index)}", 1
        measured = {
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
        classes = (self._class_of(tokens, analysis.pos, at) for at in (start, end - 1))
        yield from self._like_examples(len(words), words[-1][-2:], *classes)

    def _class_of(self, tokens: tuple[str, ...], pos: str, index: int) -> str:
        if not 0 <= index < len(tokens) or not tokens[index][:1].isalnum():
            return "a mark or an edge"
        word, language = tokens[index].lower(), self._language
        if word in language.articles:
            return "an article"
        if word in language.function_words:
            return "a preposition" if pos[index] == tagging.PREPOSITION else "a small word"
        return _CLASSES.get(pos[index], "another word")

    def _compare_with_examples(self, length: int, ending: str, first: str, last: str) -> list[Any]:
        tags, rows = _example_tags(self._examples, self._language.code), []
        for examples, tagged in zip(self._examples, tags, strict=True):
            pairs = list(zip(examples, tagged, strict=True))
            firsts = {self._class_of(words, pos, 0) for words, pos in pairs}
            lasts = {self._class_of(words, pos, len(words) - 1) for words, pos in pairs}
            gap = min((abs(math.log(length / len(words))) for words in examples), default=0)
            rows.append(
                {
                    "as long as the examples": -gap,
                    "ends as the examples do": any(words[-1][-2:] == ending for words in examples),
                    "opens with the examples' part of speech": _is_among(first, firsts),
                    "ends with the examples' part of speech": _is_among(last, lasts),
                }
            )
        return [(name, [row[name] for row in rows]) for name in rows[0]]


def _is_among(word_class: str, classes: set[str]) -> bool:
    """Proper and common nouns are alike, and a type with no examples is taken to be of nouns."""
    wants_nouns = not classes or not _NOMINAL.isdisjoint(classes)
    return word_class in classes or (wants_nouns and word_class in _NOMINAL)


@cache
def _example_tags(examples: tuple[tuple[tuple[str, ...], ...], ...], code: str) -> list[list[str]]:
    tagger = tagging.PosTagger(model_at_hand(code) if any(examples) else None)
    return [tagger.tag(some) for some in examples]
