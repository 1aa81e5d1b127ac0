"""Finding a type set's patterns in a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from gazetteers import TypeSet
from kbmatch.candidates.names import Extent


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
