"""A type set's `teams`."""

from itertools import islice

from kbmatch.evidence.names.context import RuleContext
from kbmatch.evidence.names.reasons import Reason, by_rule
from kbmatch.evidence.source import Evidence


def town_before_score(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """In a line of results, "Oslo 2 Bergen 1", a town stands for its team."""
    teams, name = context.clues.teams, context.known_at(start, end)
    if not teams or not name or name.verdict.is_country or name.verdict.is_demonym:
        return None
    if name.verdict.label in (None, *teams, *context.clues.people):
        return None
    words = context.line.words
    score, after = [*words[end : end + 2], "", ""][:2]
    counts_something = after.isalpha() and context.line.sentence.tokens[end + 1].islower()
    scores = filter(_is_score, words)
    if _is_score(score) and not counts_something and any(islice(scores, 1, 2)):
        return [by_rule(start, end, teams, Reason.TEAM)]
    return None


def _is_score(word: str) -> bool:
    return word.isdigit() and len(word) <= 3
