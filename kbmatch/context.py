"""The document as evidence: what nearby sentences say of a name."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from corpora import Sentence
from gazetteers.keys import name_key
from gazetteers.typesets import TypeSet
from kbmatch.mentions import Mention, Outcome
from kbmatch.rules import TEAM, ruled

Settled = tuple[Sentence, list[Mention]]
_Clue = tuple[str, str, str]
"""A name's key, the kind of evidence, and the type that it suggests."""
_Clues = defaultdict[str, dict[tuple[str, str], int]]
"""For each key, how often each kind of evidence suggests each type."""

WINDOW = 30
_SHORT_NAME = 3
DOCUMENT = "document"
SURNAME, ABBREVIATION, SAME_NAME = "surname of a full name", "abbreviation", "same name nearby"
SHORT_FORM = "first word of a full name"
_STRONG, _WEAK = (ABBREVIATION, SURNAME, TEAM), (SAME_NAME, SHORT_FORM)


class Context:
    def __init__(self, types: TypeSet) -> None:
        self._types = types
        self._heads = {w.lower() for kind in types.types.values() if kind.teams for w in kind.heads}
        self._blocked = {
            (name_key(n), own) for own, kind in types.types.items() for n in kind.block
        }

    def apply(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        """Revise each sentence by the `WINDOW` sentences on either side, within its document."""
        for _, document in groupby(settled, key=lambda pair: pair[0].doc):
            clues = _Clues(dict)
            behind: deque[list[_Clue]] = deque()
            waiting: deque[Settled] = deque()
            for sentence, mentions in document:
                waiting.append((sentence, mentions))
                behind.append(list(self._clues(sentence, mentions)))
                for key, kind, label in behind[-1]:
                    clues[key][kind, label] = clues[key].get((kind, label), 0) + 1
                for key, kind, label in behind.popleft() if len(behind) > 2 * WINDOW + 1 else ():
                    if remaining := clues[key].pop((kind, label)) - 1:
                        clues[key][kind, label] = remaining
                    if not clues[key]:
                        del clues[key]
                if len(waiting) > WINDOW:
                    yield self._revised(*waiting.popleft(), clues)
            yield from (self._revised(sentence, mentions, clues) for sentence, mentions in waiting)

    def _clues(self, sentence: Sentence, mentions: list[Mention]) -> Iterator[_Clue]:
        tokens = sentence.tokens
        for mention in mentions:
            name = tokens[mention.start : mention.end]
            if (label := mention.label) is None:
                continue
            if self._types.types[label].person:
                yield name_key(name[-1]), SURNAME if len(name) > 1 else SAME_NAME, label
            elif len(name) > 1 and name[-1].lower().removesuffix(".") in self._heads:
                yield name_key(" ".join(name[:-1])), SHORT_FORM, label
            yield name_key(" ".join(name)), TEAM if mention.reason == TEAM else SAME_NAME, label
            opening, short, closing = [*tokens[mention.end : mention.end + 3], "", "", ""][:3]
            if (opening, closing) == ("(", ")") and _abbreviates(short, name):
                yield name_key(short), ABBREVIATION, label

    def _revised(self, sentence: Sentence, mentions: list[Mention], clues: _Clues) -> Settled:
        revised = []
        for mention in mentions:
            if mention.outcome is Outcome.UNDECIDED or mention.length <= _SHORT_NAME:
                key = name_key(" ".join(sentence.tokens[mention.start : mention.end]))
                if key in clues and (better := _best_reading(mention, clues[key])):
                    mention = mention if (key, better.types[0]) in self._blocked else better
            revised.append(mention)
        return sentence, revised


def _best_reading(mention: Mention, clues: Collection[tuple[str, str]]) -> Mention | None:
    """Strong clues overrule a source; weaker ones only settle what is open."""
    if mention.outcome is Outcome.SUSPECT or mention.is_final:
        return None
    for kind in (*_STRONG, *(_WEAK if mention.outcome is Outcome.UNDECIDED else ())):
        labels = [label for found, label in clues if found == kind]
        if len(labels) == 1:
            fits = kind in _STRONG or not mention.types or labels[0] in mention.types
            if fits and labels[0] != mention.label:
                return ruled(mention.start, mention.end, (labels[0],), kind, DOCUMENT)
            return None
    return None


def _abbreviates(short: str, name: tuple[str, ...]) -> bool:
    """The letters of an abbreviation come in order in the name, the first at its start."""
    letters = [letter for letter in short.lower() if letter.isalpha()]
    full = " ".join(name).lower()
    remaining = iter(full)
    is_short_form = 1 < len(letters) <= 10 and sum(map(str.isupper, short)) > 1
    return (
        is_short_form and full[0] == letters[0] and all(letter in remaining for letter in letters)
    )
