"""Names of people, for the types with `person` or `titles`."""

from kbmatch.evidence.names.context import RuleContext
from kbmatch.evidence.names.reasons import Reason, by_rule
from kbmatch.evidence.source import Evidence
from kbmatch.text.language import PARTICLES

_MAX_PERSON_WORDS = 4


def after_title(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    if not start or not context.is_title(start - 1):
        return None
    title, clues = context.line.words[start - 1], context.clues
    types = (clues.titles[title],) if title in clues.titles else clues.people
    if types and _could_be_person(context, start, end):
        return [by_rule(start, end, types, Reason.AFTER_TITLE, title)]
    return None


def personal_name(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    people = context.clues.people
    if not people or end - start < 2 or context.is_title(start):
        return None
    is_one_word = " " not in context.line.name(start, end) and "-" in context.line.words[start:end]
    if is_one_word or not _could_be_person(context, start + 1, end):
        return None
    first, last = context.meaning(start, start + 1), context.meaning(end - 1, end)
    is_place = first.verdict and first.verdict.label
    if first.is_given_name and (last.is_family_name or not is_place):
        reason = Reason.GIVEN_NAME
    elif len(context.line.words[start]) == 1 and context.line.sentence.tokens[start].endswith("."):
        reason = Reason.INITIAL
    elif last.is_family_name and not is_place and not context.is_common(start):
        reason = Reason.KNOWN_SURNAME
    else:
        return None
    return [by_rule(start, end, people, reason)]


def _could_be_person(context: RuleContext, start: int, end: int) -> bool:
    words = context.line.words
    named = [index for index in range(start, end) if words[index] not in PARTICLES]
    if len(named) > _MAX_PERSON_WORDS or "&" in words[start:end]:
        return False
    for index in named:
        meaning = context.meaning(index, index + 1)
        is_personal = meaning.is_family_name or meaning.is_given_name or len(words[index]) == 1
        is_ordinary = context.is_common(index) or context.finder.is_frequent(words[index])
        if not is_personal and (is_ordinary or words[index] in context.clues.heads):
            return False
    return True
