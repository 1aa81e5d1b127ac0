"""Titles and offices, which stay outside the names beside them."""

from kbmatch.evidence.names.context import RuleContext
from kbmatch.evidence.names.reasons import Reason, by_rule
from kbmatch.evidence.names.rules.people import after_title
from kbmatch.evidence.source import Evidence


def known_word_after_title(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """In "Mr. Lisbon", the title overrules the gazetteer."""
    if end - start > 1 or not (name := context.known_at(start, end)):
        return None
    titled = after_title(context, start, end)
    return titled if titled and name.verdict.label not in titled[0].types else None


def after_salutation(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """The first word of "Dear Ada Quill" or "Patient Ada Quill" is no part of the name."""
    is_salutation = context.line.words[start] in context.finder.language.salutations
    if is_salutation and end - start > 1 and _is_free(context, start):
        return context.read(start + 1, end)
    return None


def around_title(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """In "Norwegian Foreign Minister Ada Quill", the office stays outside both names."""
    if (title := _last_title(context, start, end)) is None:
        return None
    office = title
    while office > start and _is_free(context, office - 1):
        modifies = context.line.words[office - 1] in context.finder.language.title_modifiers
        if not (modifies or context.is_title(office - 1) or context.is_common(office - 1)):
            break
        office -= 1
    outside = by_rule(office, title + 1, context.clues.of_titles, Reason.IS_TITLE)
    return [*context.read(start, office), outside, *context.read(title + 1, end)]


def _last_title(context: RuleContext, start: int, end: int) -> int | None:
    if context.line.words[end - 1] in context.clues.heads:
        return None
    titles = [i for i in range(start, end) if context.is_title(i) and _is_free(context, i)]
    if titles[-1:] == [end - 1] and context.meaning(end - 2, end - 1).is_given_name:
        titles.pop()  # A surname, as in "Ada King".
    if titles == [start] and end - start > 1 and _may_open_name(context, start):
        return None
    return titles[-1] if titles else None


def _may_open_name(context: RuleContext, title: int) -> bool:
    """The word "General" is a title before a given name or a known person. Otherwise it is open."""
    word, follower = context.line.words[title], context.known.get(title + 1)
    if word in context.clues.titles or word not in context.finder.language.titles_in_names:
        return False
    is_person = follower and follower.verdict.label in context.clues.people
    return not (is_person or context.meaning(title + 1, title + 2).is_given_name)


def _is_free(context: RuleContext, index: int) -> bool:
    """Say whether a word is outside every longer known name, and no listed term itself."""
    if name := context.known.get(index):
        return name.end == index + 1 and not name.verdict.is_term
    return index not in context.taken
