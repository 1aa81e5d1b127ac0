"""The document as evidence: what nearby sentences say of a name."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from corpora import Sentence
from gazetteers import TypeSet
from gazetteers.store import name_key
from kbmatch.mentions import Mention, Outcome, Reason, Settled, Step

_Clue = tuple[str, Reason, str]
"""A name's key, the kind of evidence, and the type that it suggests."""
_Clues = defaultdict[str, dict[tuple[Reason, str], int]]
"""For each key, how often each kind of evidence suggests each type."""

WINDOW = 30
_SHORT_NAME = 3
_STRONG = (Reason.ABBREVIATION, Reason.SURNAME, Reason.TEAM)
_WEAK = (Reason.SAME_NAME, Reason.SHORT_FORM)


class DocumentEvidence:
    def __init__(self, types: TypeSet) -> None:
        self._types = types
        self._heads = {w.lower() for kind in types.types.values() if kind.teams for w in kind.heads}
        self._blocked = {
            (name_key(n), own) for own, kind in types.types.items() for n in kind.block
        }

    def apply(self, settled: Iterable[Settled]) -> Iterator[Settled]:
        """Revise each sentence by the `WINDOW` sentences on either side, within its document."""
        for _, document in groupby(settled, key=lambda own: own.sentence.doc):
            clues = _Clues(dict)
            behind: deque[list[_Clue]] = deque()
            waiting: deque[Settled] = deque()
            for own in document:
                waiting.append(own)
                behind.append(list(self._clues(own.sentence, own.mentions)))
                for key, kind, label in behind[-1]:
                    clues[key][kind, label] = clues[key].get((kind, label), 0) + 1
                for key, kind, label in behind.popleft() if len(behind) > 2 * WINDOW + 1 else ():
                    if remaining := clues[key].pop((kind, label)) - 1:
                        clues[key][kind, label] = remaining
                    if not clues[key]:
                        del clues[key]
                if len(waiting) > WINDOW:
                    yield self._revised(waiting.popleft(), clues)
            yield from (self._revised(own, clues) for own in waiting)

    def _clues(self, sentence: Sentence, mentions: list[Mention]) -> Iterator[_Clue]:
        tokens = sentence.tokens
        for mention in mentions:
            name = tokens[mention.start : mention.end]
            if (label := mention.label) is None:
                continue
            if self._types.types[label].person:
                kind = Reason.SURNAME if len(name) > 1 else Reason.SAME_NAME
                yield name_key(name[-1]), kind, label
            elif len(name) > 1 and name[-1].lower().removesuffix(".") in self._heads:
                yield name_key(" ".join(name[:-1])), Reason.SHORT_FORM, label
            kind = Reason.TEAM if mention.reason is Reason.TEAM else Reason.SAME_NAME
            yield name_key(" ".join(name)), kind, label
            opening, short, closing = [*tokens[mention.end : mention.end + 3], "", "", ""][:3]
            if (opening, closing) == ("(", ")") and abbreviates(short, name):
                yield name_key(short), Reason.ABBREVIATION, label

    def _revised(self, settled: Settled, clues: _Clues) -> Settled:
        sentence, pos, mentions = settled
        revised = []
        for mention in mentions:
            if mention.outcome is Outcome.UNDECIDED or mention.length <= _SHORT_NAME:
                key = name_key(" ".join(sentence.tokens[mention.start : mention.end]))
                if key in clues and (better := _best_reading(mention, clues[key])):
                    is_blocked = (key, better.types[0]) in self._blocked
                    mention = better if mention.yields_to(better) and not is_blocked else mention
            revised.append(mention)
        return Settled(sentence, pos, revised)


def _best_reading(mention: Mention, clues: Collection[tuple[Reason, str]]) -> Mention | None:
    """Strong clues overrule a source; weaker ones only settle what is open."""
    if mention.outcome is Outcome.SUSPECT or mention.is_final:
        return None
    for kind in (*_STRONG, *(_WEAK if mention.outcome is Outcome.UNDECIDED else ())):
        labels = [label for found, label in clues if found is kind]
        if len(labels) == 1:
            fits = kind in _STRONG or not mention.types or labels[0] in mention.types
            if fits and labels[0] != mention.label:
                return Mention.of_types(mention.start, mention.end, (*labels,), Step.DOCUMENT, kind)
            return None
    return None


def abbreviates(short: str, name: tuple[str, ...]) -> bool:
    """The letters of an abbreviation come in order in the name, the first at its start."""
    letters = [letter for letter in short.lower() if letter.isalpha()]
    full = " ".join(name).lower()
    remaining = iter(full)
    is_short_form = 1 < len(letters) <= 10 and any(map(str.isupper, short))
    return (
        is_short_form and full[0] == letters[0] and all(letter in remaining for letter in letters)
    )
