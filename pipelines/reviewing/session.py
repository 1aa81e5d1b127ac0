"""What the page asks for and does, apart from HTTP."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from corpora import BondnerError
from gazetteers import type_name_fault
from gazetteers.sources import OPEN
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key
from pipelines.names import Name, key_of
from pipelines.reviewing.decisions import Decision, Decisions

PAGE_ROWS = 25


class View(Struct):
    """The page of matching names that holds `place`, or the name `rank`, or the next open one."""

    search: str = ""
    type: str = ""
    place: int | None = None
    rank: int | None = None


class Choice(Struct):
    """The name of a rank gets a type, with the borders drawn in one of its contexts."""

    rank: int
    type: str
    borders: tuple[int, int, int] | None = None


class ReviewSession:
    def __init__(self, names: Sequence[Name], decisions: Decisions) -> None:
        self._names, self._decisions = names, decisions
        self._keys = [key_of(name.text) for name in names]
        self._searched = [name_key(name.text) for name in names]
        self._proposed = [name.proposal[0] or OPEN for name in names]
        self._types = sorted({own for name in names for own in name.types} - {BLOCK})

    def page(self, view: View) -> dict[str, Any]:
        decided, wanted = self._decisions.current(), name_key(view.search)
        self._types += sorted({own.type for own in decided.values()} - {BLOCK, *self._types})
        done = [decided.get(key) for key in self._keys]
        ranks = [
            rank
            for rank, (text, own) in enumerate(zip(self._searched, done, strict=True))
            if wanted in text and view.type in ("", self._proposed[rank], own and own.type)
        ]
        place = view.place
        if view.rank in ranks:
            place = ranks.index(view.rank)
        elif place is None:
            place = next((place for place, rank in enumerate(ranks) if not done[rank]), 0)
        place = max(0, min(place, len(ranks) - 1))
        first = place - place % PAGE_ROWS
        return {
            "rows": [self._row(rank, done[rank]) for rank in ranks[first : first + PAGE_ROWS]],
            "first": first,
            "place": place,
            "matches": len(ranks),
            "types": self._types,
            "settled": sum(name.count for name, own in zip(self._names, done, strict=True) if own),
            "mentions": sum(name.count for name in self._names),
        }

    def decide(self, choice: Choice) -> None:
        if not 0 <= choice.rank < len(self._names):
            raise BondnerError("there is no such name")
        name, label = self._names[choice.rank], "_".join(choice.type.split())
        label = next((own for own in self._types if own.casefold() == label.casefold()), label)
        if fault := type_name_fault(label):
            raise BondnerError(fault)
        term = name.text
        if choice.borders and label != BLOCK:
            number, start, end = choice.borders
            context = name.contexts[number] if 0 <= number < len(name.contexts) else None
            term = context.text(start, end) if context and start >= 0 else ""
        if not key_of(term) or len(term) > MAX_NAME_CHARACTERS:
            raise BondnerError("those borders hold no name")
        proposed, _, qid = name.proposal
        is_accepted = (term, label) == (name.text, proposed)
        self._decisions.decide(Decision(term, label, qid if qid and is_accepted else "", name.text))

    def undo(self) -> int | None:
        key = self._decisions.undo()
        return self._keys.index(key) if key in self._keys else None

    def _row(self, rank: int, decision: Decision | None) -> dict[str, Any]:
        name = self._names[rank]
        return {
            "rank": rank,
            "text": name.text,
            "count": name.count,
            "contexts": [context._asdict() for context in name.contexts],
            **dict(zip(("proposed", "why", "qid"), name.proposal, strict=True)),
            "decision": decision and decision._asdict(),
        }
