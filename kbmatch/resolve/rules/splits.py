"""A stretch that holds several names."""

import re
from itertools import pairwise

from kbmatch.candidates.names import MAX_NAME_TOKENS
from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.scene import Scene

_MAX_RUN_TOKENS = 3 * MAX_NAME_TOKENS
_ACRONYM = re.compile(r"(?![IVX]+$)[A-Z][A-Z0-9]{1,4}s?")  # But not the numeral of "Henry VIII".


def very_long_run(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """A very long run is a list or a heading: its known names stand, and the rest is open."""
    if end - start <= _MAX_RUN_TOKENS or scene.known_at(start, end):
        return None
    found, position = [], start
    for first, stop in [*(name[:2] for name in scene.known_within(start, end)), (end, end)]:
        if position < first:
            found.append(
                Mention(position, first, Outcome.UNDECIDED, Step.GAZETTEER, Reason.UNKNOWN)
            )
        found += scene.read(first, stop)
        position = stop
    return found


def at_joiner(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """Cut "Ada Quill of Oslo" in two, but not "Times of Oslo"."""
    line = scene.line
    for index in range(start + 1, end - 1):
        word = line.words[index]
        is_dash = word == "-" and " - " in line.name(index - 1, index + 2)
        if (is_dash or word in scene.finder.language.joiners) and index not in scene.taken:
            left = scene.read(start, index)
            is_name = index - start > 1 and not scene.is_common(index - 1)
            if is_dash or is_name or (left and left[-1].label):
                return left + scene.read(index + 1, end) or None
    return None


def at_edge(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """Part a demonym from the name after it, and a common-noun term from any name."""
    for name in scene.known_within(start, end):
        leads_name = name.verdict.is_demonym and name.start == start and name.end < end
        if name.verdict.is_common_noun or (leads_name and not scene.is_common(name.end)):
            return [*scene.read(start, name.start), name.mention, *scene.read(name.end, end)]
    return None


def listed_name_before_acronym(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """An acronym after a listed name is a noun that it describes: "a Python API"."""
    name, tokens = scene.known.get(start), scene.line.sentence.tokens
    if name is None or name.verdict.reason is not Reason.LISTED or name.end >= end:
        return None
    is_headline = tokens[start].isupper() and not name.verdict.is_acronym
    if is_headline or not all(map(_ACRONYM.fullmatch, tokens[name.end : end])):
        return None
    return [name.mention, *scene.read(name.end, end)]


def known_names_in_a_row(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """Known names that fill a run stand, unless each is a single word that might mislead."""
    names = scene.known_within(start, end)
    if not names or any(name.verdict.outcome is Outcome.UNDECIDED for name in names):
        return None
    if not all(_is_accounted_for(scene, index) for index in range(start, end)):
        return None
    all_listed = all(name.verdict.is_term for name in names)
    parted = all(a.end < b.start for a, b in pairwise(names))
    if all_listed or parted or names[-1].end - names[-1].start > 1:
        return [name.mention for name in names]
    return None


def _is_accounted_for(scene: Scene, index: int) -> bool:
    return index in scene.taken or index in scene.displaced or scene.line.words[index] in "-&"
