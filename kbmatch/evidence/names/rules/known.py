"""A stretch that the sources know whole, or not at all."""

from corpora import OUTSIDE
from kbmatch.evidence.names.context import RuleContext
from kbmatch.evidence.names.reasons import Reason, unknown
from kbmatch.evidence.names.rules.heads import head_word
from kbmatch.evidence.names.rules.people import after_title, personal_name
from kbmatch.evidence.source import Evidence
from kbmatch.text.tagging import ADJECTIVE


def listed_name(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """What the user listed or blocked, or wrote a pattern for, is read whole."""
    name = context.known_at(start, end)
    return [name.evidence] if name and name.verdict.is_term else None


def ambiguous_name(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """The words of a name may choose among the types that its namesakes have."""
    name = context.known_at(start, end)
    if name is None or not name.verdict.is_undecided:
        return None
    readings = (rule(context, start, end) for rule in (head_word, after_title, personal_name))
    ruled, scores = next(filter(None, readings), None), name.verdict.scores
    is_open = not scores or OUTSIDE in scores
    return ruled if ruled and (is_open or scores.keys() >= set(ruled[0].types)) else None


def known_name(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    name = context.known_at(start, end)
    return [name.evidence] if name else None


def unknown_name(context: RuleContext, start: int, end: int) -> list[Evidence]:
    """Leave a name undecided. A lone letter or an ordinary adjective is no name."""
    word = context.line.words[start]
    if end - start == 1 and (
        len(word) == 1
        or (context.line.pos[start] == ADJECTIVE and context.finder.is_usually_lower(word))
    ):
        return []
    reason = Reason.UNKNOWN if context.taken.isdisjoint(range(start, end)) else Reason.FRAGMENT
    return [unknown(start, end, reason)]
