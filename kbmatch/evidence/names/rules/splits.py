"""A stretch that holds several names."""

import re
from itertools import pairwise

from kbmatch.candidates.names import MAX_NAME_TOKENS
from kbmatch.evidence.names.context import RuleContext
from kbmatch.evidence.names.reasons import Reason, unknown
from kbmatch.evidence.source import Evidence

_MAX_RUN_TOKENS = 3 * MAX_NAME_TOKENS
_ACRONYM = re.compile(r"(?![IVX]+$)[A-Z][A-Z0-9]{1,4}s?")  # But not the numeral of "Henry VIII".


def very_long_run(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """A very long run is a list or a heading: its known names stand, and the rest is open."""
    if end - start <= _MAX_RUN_TOKENS or context.known_at(start, end):
        return None
    found, position = [], start
    for first, stop in [*(name[:2] for name in context.known_within(start, end)), (end, end)]:
        if position < first:
            found.append(unknown(position, first))
        found += context.read(first, stop)
        position = stop
    return found


def at_joiner(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """Cut "Ada Quill of Oslo" in two, but not "Times of Oslo"."""
    line = context.line
    for index in range(start + 1, end - 1):
        word = line.words[index]
        is_dash = word == "-" and " - " in line.name(index - 1, index + 2)
        if (is_dash or word in context.finder.language.joiners) and index not in context.taken:
            left = context.read(start, index)
            is_name = index - start > 1 and not context.is_common(index - 1)
            if is_dash or is_name or (left and left[-1].label):
                return left + context.read(index + 1, end) or None
    return None


def at_edge(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """Part a demonym from the name after it, and a common-noun term from any name."""
    for name in context.known_within(start, end):
        leads_name = name.verdict.is_demonym and name.start == start and name.end < end
        if name.verdict.is_common_noun or (leads_name and not context.is_common(name.end)):
            return [*context.read(start, name.start), name.evidence, *context.read(name.end, end)]
    return None


def listed_name_before_acronym(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """An acronym after a listed name is a noun that it describes: "a Python API"."""
    name, tokens = context.known.get(start), context.line.sentence.tokens
    if name is None or name.verdict.reason is not Reason.LISTED or name.end >= end:
        return None
    is_headline = tokens[start].isupper() and not name.verdict.is_acronym
    if is_headline or not all(map(_ACRONYM.fullmatch, tokens[name.end : end])):
        return None
    return [name.evidence, *context.read(name.end, end)]


def known_names_in_a_row(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """Known names that fill a run stand, unless each is a single word that might mislead."""
    names = context.known_within(start, end)
    if not names or any(name.verdict.is_undecided for name in names):
        return None
    if not all(_is_accounted_for(context, index) for index in range(start, end)):
        return None
    all_listed = all(name.verdict.is_term for name in names)
    parted = all(a.end < b.start for a, b in pairwise(names))
    if all_listed or parted or names[-1].end - names[-1].start > 1:
        return [name.evidence for name in names]
    return None


def _is_accounted_for(context: RuleContext, index: int) -> bool:
    return index in context.taken or index in context.displaced or context.line.words[index] in "-&"
