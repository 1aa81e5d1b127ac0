"""Candidates in lower case: noun phrases, and any few words."""

from collections.abc import Iterator
from itertools import groupby

from kbmatch.guess.joins import is_name
from kbmatch.guess.phrases import Candidate, Form
from kbmatch.mentions import Settled
from kbmatch.revise.document import abbreviates
from kbmatch.text.language import Language
from kbmatch.text.tagging import NOUN, OTHER, PARTICIPLE, PROPER, UNTAGGED
from kbmatch.text.usage import opens

_MOST_TERM_TOKENS = 6
_MOST_WORDS = 4
_UNTAGGED_FIT = -4.5
"""Of a known term that the tags do not show as a noun phrase."""


def noun_phrases(settled: Settled, language: Language) -> Iterator[Candidate]:
    """Give each run of nouns and adjectives, its endings, and those without the last word."""
    tokens, pos = settled.sentence.tokens, settled.pos
    found = {
        (m.start, m.end): _UNTAGGED_FIT
        for m in settled.mentions
        if not is_name(tokens[m.start : m.end])
    }
    for first, stop in _runs(settled, language):
        for end in range(stop, max(first, stop - 2), -1):
            for start in range(max(first, end - _MOST_TERM_TOKENS), end):
                is_fragment = end < stop and start > first and end - start == 1
                is_whole = _is_noun_phrase(settled, start, end) and not is_fragment
                if is_whole or (start, end) in found:
                    found[start, end] = -2.2 * (start > first) - 1.35 * (end < stop)
    for (start, end), fit in found.items():
        fit -= 1.4 * (pos[start] == PARTICIPLE and end - start > 1)
        fit -= 2.4 * (pos[end - 1] == PARTICIPLE and end - start > 1)
        fit -= 1.8 * any(word in language.joiners for word in tokens[end : end + 1])
        fit += 2.0 * (abbreviation_after(tokens, start, end) is not None)
        yield Candidate(start, end, Form.TERM, fit)


def word_runs(settled: Settled, language: Language) -> Iterator[Candidate]:
    words = [token.lower() for token in settled.sentence.tokens]
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + _MOST_WORDS) + 1):
            if not words[end - 1][:1].isalnum():
                break
            is_empty = language.function_words.issuperset(words[start:end])
            if not is_empty and words[end - 1] not in language.connectors:
                yield Candidate(start, end, Form.WORDS, 0.0)


def abbreviation_after(tokens: tuple[str, ...], start: int, end: int) -> str | None:
    opening, short, closing = [*tokens[end : end + 3], "", "", ""][:3]
    is_bracketed = opening == "(" and closing in (")", ";", ",")
    return short if is_bracketed and abbreviates(short, tokens[start:end]) else None


def _runs(settled: Settled, language: Language) -> Iterator[tuple[int, int]]:
    tokens = settled.sentence.tokens
    inside = [
        pos != OTHER and token[:1].isalnum() and token.lower() not in language.function_words
        for token, pos in zip(tokens, settled.pos, strict=True)
    ]
    for index in range(1, len(tokens) - 1):
        before, after = tokens[index - 1], tokens[index + 1]
        if tokens[index] == "-" and before[:1].isalnum() and after[:1].isalnum():
            inside[index - 1 : index + 2] = True, True, True
        elif tokens[index] in ("'s", "’s") and before.istitle():  # "Bright's disease"
            inside[index] = inside[index - 1] and inside[index + 1]
    for is_run, group in groupby(range(len(tokens)), inside.__getitem__):
        if is_run:
            indices = list(group)
            yield indices[0], indices[-1] + 1


def _is_noun_phrase(settled: Settled, start: int, end: int) -> bool:
    tokens, last = settled.sentence.tokens, end - 1
    if "-" in (*tokens[max(0, start - 1) : start], *tokens[end : end + 1]):
        return False
    is_noun = settled.pos[last] in (NOUN, PROPER, UNTAGGED) or tokens[last].endswith("ing")
    is_lower = tokens[last].islower() or (tokens[last].istitle() and opens(tokens, last))
    return is_noun and is_lower and tokens[start][:1].isalnum() and tokens[last][:1].isalnum()
