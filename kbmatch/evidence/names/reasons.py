"""Why a stretch of words was read as it was. The label model has a weight for each reason."""

from collections.abc import Sequence
from enum import StrEnum

from kbmatch.evidence.source import Evidence, shared_by

RULE = "rule"


class Reason(StrEnum):
    LISTED = "listed term"
    LISTED_AS_UNDECIDED = "listed as undecided"
    BLOCKED = "blocked"
    PATTERN = "pattern"
    CHECKED = "valid value"
    ORDINARY_WORD = "an ordinary word"

    KNOWN = "known name"
    AMBIGUOUS = "ambiguous"
    OUTRANKED = "outranked by a thing of no wanted type"
    UNWANTED = "known, but of no wanted type"
    UNKNOWN = "unknown name"
    NOT_ASKED = "not in the cache"
    FRAGMENT = "only part of it is known"

    HEAD_WORD = "head word"
    FIRST_WORD = "first word"
    IS_TITLE = "a title"
    AFTER_TITLE = "title"
    GIVEN_NAME = "given name and surname"
    INITIAL = "initial and surname"
    KNOWN_SURNAME = "known surname"
    TEAM = "a place that stands for its team"
    ALSO_ORDINARY = "also an ordinary word"


def by_rule(
    start: int, end: int, types: Sequence[str], reason: Reason, clue: str | None = None
) -> Evidence:
    return Evidence(start, end, RULE, shared_by(types), reason, clue=clue)


def unknown(start: int, end: int, reason: Reason = Reason.UNKNOWN) -> Evidence:
    return Evidence(start, end, RULE, {}, reason)
