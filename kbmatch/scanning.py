"""Finding terms and patterns anywhere in a sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from flashtext import KeywordProcessor

from gazetteers.keys import pieces
from gazetteers.typesets import TypeSet
from kbmatch.candidates import Extent

_NO_TERM_HAS_IT = "_"


class TermScanner:
    """Gives every occurrence of the keys, overlapping ones too, on token boundaries.

    flashtext knows only ASCII words, and reports only the leftmost of overlapping matches. So it
    scans a number for each piece, and we look inside each of its hits for all that start there.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._codes: dict[str, str] = {}
        self._terms: set[tuple[str, ...]] = set()
        self._lengths: dict[str, set[int]] = {}
        self._processor = KeywordProcessor(case_sensitive=True)
        for key in keys:
            term = tuple(self._codes.setdefault(p, f"{len(self._codes):x}") for p in key.split(" "))
            self._terms.add(term)
            self._lengths.setdefault(term[0], set()).add(len(term))
            self._processor.add_keyword(" ".join(term))
        self._encode = lru_cache(maxsize=50_000)(self._encode_token)

    def scan(self, tokens: Sequence[str]) -> Iterator[Extent]:
        if not self._terms:
            return
        encoded = [self._encode(token) for token in tokens]
        codes = [code for token in encoded for code in token]
        hits = self._processor.extract_keywords(" ".join(codes), span_info=True)
        if not hits:
            return
        starts, ends = _token_edges(tokens, encoded)
        piece_at = {
            at: i for i, at in enumerate(accumulate((len(c) + 1 for c in codes), initial=0))
        }
        for _, hit_start, hit_end in hits:
            for first in range(piece_at[hit_start], piece_at[hit_end + 1]):
                for length in (
                    sorted(self._lengths.get(codes[first], ())) if first in starts else ()
                ):
                    end = first + length
                    if end in ends and tuple(codes[first:end]) in self._terms:
                        yield starts[first], ends[end]

    def _encode_token(self, token: str) -> list[str]:
        return [self._codes.get(piece, _NO_TERM_HAS_IT) for piece in pieces(token)]


def _token_edges(
    tokens: Sequence[str], encoded: list[list[str]]
) -> tuple[dict[int, int], dict[int, int]]:
    """Map the pieces at which tokens start and end to those tokens."""
    starts, ends, position = {}, {}, 0
    for index, (token, codes) in enumerate(zip(tokens, encoded, strict=True)):
        if codes:
            starts[position] = index
            position += len(codes)
            ends[position] = index + 1
            if token.endswith(".") and len(codes) > 1:  # Keys have no final full stop.
                ends[position - 1] = index + 1
    return starts, ends


class PatternScanner:
    """Matches a type set's regular expressions against whole tokens, joined by spaces."""

    def __init__(self, types: TypeSet) -> None:
        self._patterns = [
            (name, re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"))
            for name, kind in types.types.items()
            for pattern in kind.patterns
        ]

    def scan(self, tokens: Sequence[str]) -> Iterator[tuple[Extent, str]]:
        if not self._patterns:
            return
        text = " ".join(tokens)
        token_at = {
            at: i for i, at in enumerate(accumulate((len(t) + 1 for t in tokens), initial=0))
        }
        for name, pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = token_at.get(match.start()), token_at.get(match.end() + 1)
                if start is not None and end is not None and match[0]:
                    yield (start, end), name
