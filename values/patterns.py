"""A user's regular expression, matched against the text as written."""

from collections.abc import Iterator
from itertools import accumulate

import regex

from corpora import BondnerError, Sentence
from corpora.runtime import quoted
from corpora.text import UNSPACED

SECONDS_A_SENTENCE = 2.0
_LETTER = rf"[^\W{UNSPACED}]"
EDGE = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d[.,:/]|\p{{L}}-)\d|(?<=\d)[.,:/]\d)"
"""A match may not begin or end inside a word or a number."""


class Pattern:
    """It also sees the tokens with a space between each two, so `# \\d+` finds `#12`."""

    def __init__(self, written: str, type_name: str) -> None:
        self._written, self._type = written, type_name
        self._in_text = regex.compile(rf"{EDGE}(?:{written}){EDGE}")
        self._in_tokens = regex.compile(rf"(?<!\S)(?:{written})(?!\S)")

    def matches(self, sentence: Sentence) -> Iterator[tuple[int, int]]:
        """Give characters of the text. Where both ways match, the tokens leave out stray marks."""
        text, joined, found = sentence.text, " ".join(sentence.tokens), []
        edges = accumulate((len(token) + 1 for token in sentence.tokens), initial=0)
        token_at = {at: index for index, at in enumerate(edges)}
        for start, end in self._spans(self._in_tokens, joined):
            if start in token_at and end + 1 in token_at:
                last = token_at[end + 1] - 1
                stop = sentence.starts[last] + len(sentence.tokens[last])
                found.append((sentence.starts[token_at[start]], stop))
        yield from found
        for start, end in self._spans(self._in_text, text):
            beyond = (text[start:a] + text[b:end] for a, b in found if start < b and a < end)
            if all(any(map(str.isalnum, more)) for more in beyond):
                yield start, end

    def _spans(self, pattern: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
        try:
            found = list(pattern.finditer(text, timeout=SECONDS_A_SENTENCE))
        except TimeoutError:
            raise BondnerError(
                f"the pattern {quoted(self._written, 200)} of {self._type} took over "
                f"{SECONDS_A_SENTENCE:g} seconds on {quoted(text)}. "
                "Avoid a repeat inside a repeat, such as (a+ ?)+"
            ) from None
        trimmed = ((m.end() - len(m[0].lstrip()), m.start() + len(m[0].rstrip())) for m in found)
        return [(start, end) for start, end in trimmed if start < end]


def on_tokens(sentence: Sentence, start: int, end: int) -> tuple[int, int] | None:
    """Give the tokens that some characters are, if they are whole tokens."""
    first, stop = sentence.tokens_at(start, end)
    is_whole = first < stop and sentence.starts[first] == start
    last_end = is_whole and sentence.starts[stop - 1] + len(sentence.tokens[stop - 1])
    return (first, stop) if is_whole and last_end == end else None
