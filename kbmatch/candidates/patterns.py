"""Finding a type set's patterns in a sentence."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from corpora import BondnerError
from corpora.runtime import quoted
from gazetteers import TypeSet
from kbmatch.candidates.names import Extent

SECONDS_A_SENTENCE = 2.0


class PatternScanner:
    """Matches a type set's regular expressions against whole tokens, joined by spaces."""

    def __init__(self, types: TypeSet) -> None:
        self._patterns = [
            (name, pattern, regex.compile(rf"(?<!\S)(?:{pattern})(?!\S)"))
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
        for name, written, pattern in self._patterns:
            try:
                matches = list(pattern.finditer(text, timeout=SECONDS_A_SENTENCE))
            except TimeoutError:
                raise BondnerError(
                    f"the pattern {quoted(written, 200)} of {name} took over "
                    f"{SECONDS_A_SENTENCE:g} seconds on {quoted(text)}. "
                    "Avoid a repeat inside a repeat, such as (a+ ?)+"
                ) from None
            for match in matches:
                start, end = token_at.get(match.start()), token_at.get(match.end() + 1)
                if start is not None and end is not None and match[0]:
                    yield (start, end), name
