"""Finding terms anywhere in a sentence."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count

from flashtext import KeywordProcessor

from gazetteers.store import pieces
from kbmatch.candidates.names import Extent
from kbmatch.text.spellings import loose_units

_NO_TERM_HAS_IT = "_"


class TermScanner:
    """Gives every occurrence of the keys, overlapping ones too, on token boundaries.

    flashtext knows only ASCII words, so it scans a number for each piece of a word.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._codes: dict[str, str] = {}
        self._first_codes: set[str] = set()
        self._processor = KeywordProcessor(case_sensitive=True)
        self._longest = 0
        for key in filter(loose_units, keys):
            term = [self._codes.setdefault(p, f"{len(self._codes):x}") for p in loose_units(key)]
            self._first_codes.add(term[0])
            self._longest = max(self._longest, len(term))
            self._processor.add_keyword(" ".join(term))
        self._encode = lru_cache(maxsize=50_000)(self._encode_token)

    def scan(self, tokens: Sequence[str]) -> Iterator[Extent]:
        if not self._codes:
            return
        encoded = [self._encode(token) for token in tokens]
        codes = [code for token in encoded for code in token]
        if self._first_codes.isdisjoint(codes):
            return
        starts, ends = _token_edges(tokens, encoded)
        for first in compress(count(), map(self._first_codes.__contains__, codes)):
            # flashtext's own search keeps one of overlapping terms, so we ask it for each extent.
            for end in range(first + 1, min(first + self._longest, len(codes)) + 1):
                if codes[end - 1] == _NO_TERM_HAS_IT or first not in starts:
                    break
                if end in ends and " ".join(codes[first:end]) in self._processor:
                    yield starts[first], ends[end]

    def _encode_token(self, token: str) -> list[str]:
        parts = (unit for piece in pieces(token) for unit in loose_units(piece))
        return [self._codes.get(part, _NO_TERM_HAS_IT) for part in parts]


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
