"""Names of people, for the types with `person` or `titles`."""

from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.scene import Scene
from kbmatch.text.language import PARTICLES

_MAX_PERSON_WORDS = 4


def after_title(scene: Scene, start: int, end: int) -> list[Mention] | None:
    if not start or not scene.is_title(start - 1):
        return None
    title, clues = scene.line.words[start - 1], scene.clues
    types = (clues.titles[title],) if title in clues.titles else clues.people
    if types and _could_be_person(scene, start, end):
        return [Mention.of_types(start, end, types, Step.RULE, Reason.AFTER_TITLE, title)]
    return None


def personal_name(scene: Scene, start: int, end: int) -> list[Mention] | None:
    people = scene.clues.people
    if not people or end - start < 2 or scene.is_title(start):
        return None
    if not _could_be_person(scene, start + 1, end):
        return None
    first, last = scene.meaning(start, start + 1), scene.meaning(end - 1, end)
    is_place = first.verdict and first.verdict.outcome is Outcome.LABELLED
    if first.is_given_name and (last.is_family_name or not is_place):
        reason = Reason.GIVEN_NAME
    elif len(scene.line.words[start]) == 1 and scene.line.sentence.tokens[start].endswith("."):
        reason = Reason.INITIAL
    elif last.is_family_name and not is_place and not scene.is_common(start):
        reason = Reason.KNOWN_SURNAME
    else:
        return None
    return [Mention.of_types(start, end, people, Step.RULE, reason)]


def _could_be_person(scene: Scene, start: int, end: int) -> bool:
    words = scene.line.words
    named = [index for index in range(start, end) if words[index] not in PARTICLES]
    if len(named) > _MAX_PERSON_WORDS or "&" in words[start:end]:
        return False
    for index in named:
        meaning = scene.meaning(index, index + 1)
        is_personal = meaning.is_family_name or meaning.is_given_name or len(words[index]) == 1
        if not is_personal and (scene.is_common(index) or words[index] in scene.clues.heads):
            return False
    return True
