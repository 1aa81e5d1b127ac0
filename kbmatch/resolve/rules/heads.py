"""A type set's `heads` and `first_words`."""

from corpora.text import is_unspaced
from kbmatch.candidates.names import Line
from kbmatch.mentions import Mention, Reason, Step
from kbmatch.resolve.scene import Clues, Scene
from kbmatch.text.tagging import NOUN, PROPER

_MOST_CHARACTERS_AFTER = 6


def head_word(scene: Scene, start: int, end: int) -> list[Mention] | None:
    """The head is the word before "of", else the last; failing those, a telling first word."""
    language, clues = scene.finder.language, scene.clues
    start += scene.line.words[start] in language.articles and end - start > 2
    words = scene.line.words[start:end]
    if len(words) < 2:
        return None
    before_joiners = (words[i - 1] for i in range(1, len(words)) if words[i] in language.joiners)
    last = _head_ending("".join(words)[2:], clues) if is_unspaced(words[-1]) else words[-1]
    for word, types, reason in (
        (next(before_joiners, last), clues.heads, Reason.HEAD_WORD),
        (words[0], clues.first_words, Reason.FIRST_WORD),
    ):
        if word in types:
            return [Mention.of_types(start, end, (types[word],), Step.RULE, reason, word)]
    return None


def with_heads_that_follow(line: Line, mentions: list[Mention], clues: Clues) -> list[Mention]:
    """No capital shows where an unspaced name ends: it goes on through nouns, to a head word."""
    for old in mentions:
        if old not in mentions or not old.types or not is_unspaced(line.words[old.end - 1]):
            continue
        for end in range(min(len(line.words), old.end + _MOST_CHARACTERS_AFTER), old.end, -1):
            tail = "".join(line.words[old.end : end])
            is_nominal = {*line.pos[old.end : end]} <= {NOUN, PROPER}
            head = _head_ending(tail, clues)
            if not head or len(tail) > (_MOST_CHARACTERS_AFTER if is_nominal else len(head)):
                continue
            why = Step.RULE, Reason.HEAD_WORD, head
            new = Mention.of_types(old.start, end, (clues.heads[head],), *why)
            beaten = [own for own in mentions if own.overlaps(new)]
            if all(own.end <= end and own.yields_to(new) for own in beaten):
                mentions = [*(own for own in mentions if own not in beaten), new]
                break
    return sorted(mentions, key=lambda mention: mention.start)


def _head_ending(text: str, clues: Clues) -> str:
    """With no spaces, the head is the longest ending that is one."""
    return next((text[at:] for at in range(len(text)) if text[at:] in clues.heads), "")
