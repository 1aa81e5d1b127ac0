"""What the page of names asks for and does, apart from HTTP."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from corpora import BondnerError
from gazetteers import type_name_fault
from gazetteers.sources import OPEN
from gazetteers.store import BLOCK, MAX_NAME_CHARACTERS, name_key
from pipelines.names import Name, key_of
from pipelines.reviewing.decisions import Change, Decision, Decisions, term_key

PAGE_ROWS = 25


class View(Struct):
    """The page of matching names that holds `place`, or the `name`, or else the next open one."""

    search: str = ""
    type: str = ""
    place: int | None = None
    name: str | None = None


class Choice(Struct):
    """A name gets a type, with the borders drawn in one of its contexts.

    `seen` is the decision that the page showed, as its term and type.
    """

    name: str
    type: str
    borders: tuple[int, int, int] | None = None
    seen: tuple[str, str] | None = None


class Undo(Struct):
    change: str


class ReviewSession:
    def __init__(self, decisions: Decisions) -> None:
        self._decisions, self._changes = decisions, dict[str, Change]()
        self._known: dict[str, Name] = {}
        self.show([], [])

    def show(self, names: Sequence[Name], types: Iterable[str]) -> None:
        """`types` come first among the buttons, so that their keys never change."""
        self._names = names
        self._known |= {name.text: name for name in names}
        self._searched = [name_key(name.text) for name in names]
        seen = sorted({label for name in names for label in name.types} - {BLOCK})
        self._types = list(dict.fromkeys([*types, *seen]))

    def page(self, view: View) -> dict[str, Any]:
        wanted, done = name_key(view.search), self._decided(self._names)
        ranks = [
            rank
            for rank, (name, decision) in enumerate(zip(self._names, done, strict=True))
            if wanted in self._searched[rank]
            and view.type in ("", name.proposal[0] or OPEN, decision and decision.type)
        ]
        ranks.sort(key=lambda rank: self._searched[rank] != wanted)
        texts, place = [self._names[rank].text for rank in ranks], view.place
        if view.name in texts:
            place = texts.index(view.name)
        elif place is None:
            place = 0 if wanted else next((n for n, r in enumerate(ranks) if not done[r]), 0)
        place = max(0, min(place, len(ranks) - 1))
        first = place - place % PAGE_ROWS
        return {
            "rows": [_row(self._names[r], done[r]) for r in ranks[first : first + PAGE_ROWS]],
            "first": first,
            "place": place,
            "matches": len(ranks),
            "types": self._all_types(),
            "settled": sum(name.count for name, one in zip(self._names, done, strict=True) if one),
            "mentions": sum(name.count for name in self._names),
        }

    def decide(self, choice: Choice) -> dict[str, str]:
        """Give the id by which the page may undo this."""
        if not (name := self._known.get(choice.name)):
            raise BondnerError("there is no such name; reload the page")
        label = "_".join(choice.type.split())
        label = next((t for t in self._all_types() if t.casefold() == label.casefold()), label)
        if fault := type_name_fault(label):
            raise BondnerError(fault)
        (earlier,) = self._decided([name])
        if earlier and (earlier.term, earlier.type) != choice.seen:
            raise BondnerError(
                f"{name.text} has meanwhile become {earlier.type}. Decide again to change that"
            )
        term = name.text if label == BLOCK else _term(name, choice.borders, earlier)
        proposed, _, qid = name.proposal
        is_accepted = (term, label) == (name.text, proposed)
        decision = Decision(term, label, qid if qid and is_accepted else "", name.text)
        self._changes[change := secrets.token_hex(8)] = self._decisions.decide(decision, earlier)
        return {"change": change}

    def undo(self, undo: Undo) -> dict[str, str]:
        if undo.change not in self._changes:
            raise BondnerError("that decision is from before the server's restart; decide it anew")
        self._decisions.undo(self._changes.pop(undo.change))
        return {}

    def _all_types(self) -> list[str]:
        decided = (decision.type for decision in self._decisions.current())
        return [label for label in dict.fromkeys([*self._types, *decided]) if label != BLOCK]

    def _decided(self, names: Sequence[Name]) -> list[Decision | None]:
        by_term, by_origin = {}, defaultdict(list)
        for decision in self._decisions.current():
            by_term[term_key(decision.term)] = decision
            by_origin[term_key(decision.found_as)].append(decision)

        def decided(name: Name) -> Decision | None:
            key = term_key(name.text)
            found = by_term.get(key)
            if found and not (found.is_suggested and found.type == name.proposal[0]):
                return found
            # A term that was made from this name settles it only if it covers these mentions.
            return next((one for one in by_origin.get(key, ()) if name.is_amid(one.term)), None)

        return list(map(decided, names))


def _term(name: Name, borders: tuple[int, int, int] | None, earlier: Decision | None) -> str:
    if not borders:
        return earlier.term if earlier and key_of(earlier.term) != key_of(name.text) else name.text
    number, start, end = borders
    is_there = 0 <= number < len(name.contexts) and start >= 0
    term = name.contexts[number].text(start, end) if is_there else ""
    if not key_of(term) or len(term) > MAX_NAME_CHARACTERS:
        raise BondnerError("those borders hold no name")
    return term


def _row(name: Name, decision: Decision | None) -> dict[str, Any]:
    return {
        "text": name.text,
        "count": name.count,
        "contexts": [context._asdict() for context in name.contexts],
        **dict(zip(("proposed", "why", "qid"), name.proposal, strict=True)),
        "decision": decision and decision._asdict(),
    }
