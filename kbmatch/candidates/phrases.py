"""Candidates that need no capitals: noun phrases, and any few words."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kbmatch.candidates.names import Extent
from kbmatch.text.language import Language
from kbmatch.text.tagging import IN_NOUN_PHRASE, NOUN, PARTICIPLE, PROPER, UNTAGGED, VERB

_MOST_TERM_TOKENS = 6
_MOST_WORDS = 3
_MOST_VERB_PHRASE_TOKENS = 8
_HEADS = NOUN + PROPER + UNTAGGED


def noun_phrases(tokens: Sequence[str], pos: str, language: Language) -> Iterator[list[Extent]]:
    """For each run of nouns and adjectives give its endings, and those without the last word."""
    for first, stop in _runs(tokens, pos, language):
        found = [
            (start, end)
            for end in range(stop, max(first, stop - 2), -1)
            for start in range(max(first, end - _MOST_TERM_TOKENS), end)
            if _is_noun_phrase(tokens, pos, start, end)
        ]
        if found:
            yield found


def word_runs(tokens: Sequence[str], pos: str, language: Language) -> Iterator[Extent]:
    """Give any few words, and longer stretches from a verb or small word to a phrase's end."""
    words = [token.lower() for token in tokens]
    ends = {stop for _, stop in _runs(tokens, pos, language)}
    no_openers = language.conjunctions | language.auxiliaries | language.articles
    for start, first in enumerate(words):
        most = _MOST_VERB_PHRASE_TOKENS if pos[start] in VERB + PARTICIPLE else _MOST_WORDS + 1
        for end in range(start + 1, min(len(words), start + most) + 1):
            last = words[end - 1]
            if first in no_openers or not (last[:1].isalnum() or (last == "-" and first != last)):
                break
            is_whole = last not in language.connectors | no_openers and last != "-"
            is_empty = language.function_words.issuperset(words[start:end])
            if is_whole and not is_empty and (end - start <= _MOST_WORDS or end in ends):
                yield start, end


def abbreviation_after(tokens: Sequence[str], start: int, end: int) -> str | None:
    """The letters of an abbreviation come in order in the name, the first at its start."""
    if end + 2 >= len(tokens) or tokens[end] != "(":
        return None
    stop = end + (4 if tokens[end + 2] == "-" else 2)
    if stop >= len(tokens) or tokens[stop] not in (")", ";", ","):
        return None
    short, full = " ".join(tokens[end + 1 : stop]), " ".join(tokens[start:end]).lower()
    letters, remaining = [letter for letter in short.lower() if letter.isalpha()], iter(full)
    is_short_form = 1 < len(letters) <= 10 and not short.islower() and full[:1] == letters[0]
    return short if is_short_form and all(letter in remaining for letter in letters) else None


def is_name(tokens: Sequence[str]) -> bool:
    """Tell a name from a phrase in lower case. Any word of a script without capitals may be one."""
    text = "".join(tokens)
    return not text.islower() and any(map(str.isalpha, text))


def _runs(tokens: Sequence[str], pos: str, language: Language) -> Iterator[Extent]:
    inside = [
        tag in IN_NOUN_PHRASE
        and token[:1].isalnum()
        and token.lower() not in language.function_words
        for token, tag in zip(tokens, pos, strict=True)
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


def _is_noun_phrase(tokens: Sequence[str], pos: str, start: int, end: int) -> bool:
    last = tokens[end - 1]
    if "-" in (*tokens[max(0, start - 1) : start], *tokens[end : end + 1]):
        return False
    is_noun = pos[end - 1] in _HEADS or last.endswith("ing")
    is_lower = last.islower() or (last.istitle() and end == 1)
    return is_noun and is_lower and tokens[start][:1].isalnum() and last[:1].isalnum()
