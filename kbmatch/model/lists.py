"""Lists: in "A, B and C", all three are likely to be of one type."""

from collections.abc import Iterable, Iterator, Sequence

from kbmatch.candidates.names import Extent
from kbmatch.text.language import Language

_MARKS = frozenset((",", ";", '"', "“", "”", "、", "，"))
_MOST_BETWEEN = 8


def neighbours(
    tokens: Sequence[str], extents: Iterable[Extent], language: Language
) -> Iterator[tuple[Extent, Extent]]:
    """Give the pairs in lists of three or more, and those that a conjunction joins."""
    by_start = {extent[0]: extent for extent in extents}
    pairs = {}
    for extent in by_start.values():
        start, has_conjunction = _next_item(tokens, extent[1], language)
        if start > extent[1] and (following := by_start.get(start)):
            pairs[extent] = following, has_conjunction
    followers = {following for following, _ in pairs.values()}
    for extent, (following, has_conjunction) in pairs.items():
        if has_conjunction or extent in followers or following in pairs:
            yield extent, following


def _next_item(tokens: Sequence[str], end: int, language: Language) -> tuple[int, bool]:
    """Skip a remark in brackets, and then the marks and words that part a list's items."""
    ahead = list(tokens[end : end + _MOST_BETWEEN])
    remark = ahead.index(")") + 1 if ahead[:1] == ["("] and ")" in ahead else 0
    skipped = remark
    while skipped < len(ahead) and ahead[skipped] in _MARKS | language.conjunctions:
        skipped += 1
    has_conjunction = not language.conjunctions.isdisjoint(ahead[remark:skipped])
    return end + skipped * (skipped > remark), has_conjunction
