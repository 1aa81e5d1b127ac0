"""A type set's `heads` and `first_words`."""

from kbmatch.mentions import Mention, Reason, Step
from kbmatch.resolve.scene import Scene


def head_word(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """The head is the word before "of", else the last; failing those, a telling first word."""
    language, clues = scene.finder.language, scene.clues
    start += scene.line.words[start] in language.articles and end - start > 2
    words = scene.line.words[start:end]
    if len(words) < 2:
        return None
    before_joiners = (words[i - 1] for i in range(1, len(words)) if words[i] in language.joiners)
    for word, types, reason in (
        (next(before_joiners, words[-1]), clues.heads, Reason.HEAD_WORD),
        (words[0], clues.first_words, Reason.FIRST_WORD),
    ):
        if word in types:
            return [Mention.of_types(start, end, (types[word],), Step.RULE, reason, word)]
    return None
