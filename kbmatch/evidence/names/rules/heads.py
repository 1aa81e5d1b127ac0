"""A type set's `heads` and `first_words`."""

from corpora.text import is_unspaced
from kbmatch.evidence.names.context import Clues, RuleContext
from kbmatch.evidence.names.reasons import Reason, by_rule
from kbmatch.evidence.source import Evidence, Parsed
from kbmatch.text.tagging import NOUN, PROPER

_MOST_CHARACTERS_AFTER = 6


def head_word(context: RuleContext, start: int, end: int) -> list[Evidence] | None:
    """The head is the word before "of", else the last; failing those, a telling first word."""
    language, clues = context.finder.language, context.clues
    start += context.line.words[start] in language.articles and end - start > 2
    words = context.line.words[start:end]
    if len(words) < 2:
        return None
    before_joiners = (words[i - 1] for i in range(1, len(words)) if words[i] in language.joiners)
    last = _head_ending("".join(words)[2:], clues) if is_unspaced(words[-1]) else words[-1]
    for word, types, reason in (
        (next(before_joiners, last), clues.heads, Reason.HEAD_WORD),
        (words[0], clues.first_words, Reason.FIRST_WORD),
    ):
        if word in types:
            return [by_rule(start, end, (types[word],), reason, word)]
    return None


def with_heads_that_follow(parsed: Parsed, clues: Clues) -> list[Evidence]:
    """No capital shows where an unspaced name ends: it goes on through nouns, to a head word."""
    tokens, pos, names = parsed.sentence.tokens, parsed.analysis.pos, parsed.names
    for name in parsed.names:
        if name not in names or not name.types or not is_unspaced(tokens[name.end - 1]):
            continue
        for end in range(min(len(tokens), name.end + _MOST_CHARACTERS_AFTER), name.end, -1):
            tail = "".join(tokens[name.end : end])
            is_nominal = {*pos[name.end : end]} <= {NOUN, PROPER}
            head = _head_ending(tail, clues)
            if not head or len(tail) > (_MOST_CHARACTERS_AFTER if is_nominal else len(head)):
                continue
            inside = [other for other in names if name.start < other.end and other.start < end]
            if all(other.end <= end and not other.trust for other in inside):
                whole = by_rule(name.start, end, [clues.heads[head]], Reason.HEAD_WORD, head)
                names = [*(other for other in names if other not in inside), whole]
                break
    return sorted(names, key=lambda name: name.start)


def _head_ending(text: str, clues: Clues) -> str:
    """With no spaces, the head is the longest ending that is one."""
    return next((text[at:] for at in range(len(text)) if text[at:] in clues.heads), "")
