"""Lists: in "A, B and C", all three are likely to be of one type."""

from collections.abc import Iterator, Sequence

from kbmatch.guess.phrases import Candidate, Form
from kbmatch.text.language import Language

_MARKS = frozenset((",", ";", '"', "“", "”", "、", "，"))
_MOST_BETWEEN = 8


def neighbours(
    tokens: Sequence[str], candidates: Sequence[Candidate], language: Language
) -> Iterator[tuple[Candidate, Candidate]]:
    """Give the pairs in lists of three or more, and those that a conjunction joins."""
    longest = {
        c.start: c for c in sorted(candidates, key=lambda c: c.end) if c.form is not Form.WORDS
    }
    pairs = {}
    for candidate in longest.values():
        start, has_conjunction = _next_item(tokens, candidate.end, language)
        if start > candidate.end and (following := longest.get(start)):
            pairs[candidate] = following, has_conjunction
    followers = {following for following, _ in pairs.values()}
    for candidate, (following, has_conjunction) in pairs.items():
        is_long = candidate in followers or following in pairs
        if candidate.form is following.form and (has_conjunction or is_long):
            yield candidate, following


def _next_item(tokens: Sequence[str], end: int, language: Language) -> tuple[int, bool]:
    """Skip a remark in brackets, and then the marks and words that part a list's items."""
    ahead = list(tokens[end : end + _MOST_BETWEEN])
    remark = ahead.index(")") + 1 if ahead[:1] == ["("] and ")" in ahead else 0
    skipped = remark
    while skipped < len(ahead) and ahead[skipped] in _MARKS | language.conjunctions:
        skipped += 1
    has_conjunction = not language.conjunctions.isdisjoint(ahead[remark:skipped])
    return end + skipped * (skipped > remark), has_conjunction
