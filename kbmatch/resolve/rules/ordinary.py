"""Names that are also ordinary words."""

from kbmatch.mentions import Mention, Outcome, Reason, Step
from kbmatch.resolve.scene import Known, Scene


def is_ordinary_use(scene: Scene, name: Known) -> bool:
    start, end, _ = name
    is_function_word = scene.line.words[start] in scene.finder.language.function_words
    return end - start == 1 and is_function_word and not scene.line.is_name(start)


def usually_lower_case(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """Doubt a gazetteer's name that is a lone letter, or is mostly in lower case in the corpus."""
    if end - start > 1 or not (name := scene.known_at(start, end)):
        return None
    verdict, word = name.verdict, scene.line.words[start]
    if verdict.outcome is not Outcome.LABELLED or verdict.is_common_noun or verdict.is_demonym:
        return None
    is_acronym = scene.line.sentence.tokens[start].isupper() and len(word) in (2, 3)
    if len(word) == 1 or (not is_acronym and scene.finder.is_usually_lower(word)):
        return [Mention(start, end, Outcome.UNDECIDED, Step.RULE, Reason.ALSO_ORDINARY)]
    return None
