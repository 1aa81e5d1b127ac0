"""The meanings that one source gives to names, under a type set."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from corpora.runtime import batched
from gazetteers.lookup.taxonomy import Role, Route, Taxonomy, Typing
from gazetteers.store.database import NAME_QUESTION, Store
from gazetteers.store.layers import Layer
from gazetteers.store.rows import MARKS, SUBCLASS_OF, Item, Name, NameKind, qid
from gazetteers.typesets import TypeSet


@dataclass(frozen=True)
class Sense:
    """One meaning of a name. A `type` of None is a rival: a thing of no wanted type."""

    name: str
    kind: NameKind
    role: Role
    type: str | None
    item: int
    sitelinks: int
    route: Route
    is_country: bool
    id: str | None
    """A Q-id, or a listed term's own id."""


def has_names_for_anywhere(layer: Layer, types: TypeSet) -> bool:
    from_items = (kind for kind in types.types.values() if kind.selects_items)
    return bool(layer.source.term_types) or any(kind.match == "anywhere" for kind in from_items)


class Lexicon:
    def __init__(self, layer: Layer, types: TypeSet, store: Store | None = None) -> None:
        self.layer = layer
        self.store = store or Store(layer.path)
        self._types = types
        self._partial = layer.source.coverage == "asked"
        self._demonym_type = next((n for n, kind in types.types.items() if kind.demonyms), None)
        self.taxonomy = Taxonomy(types, self._parents)

    def senses(self, keys: Collection[str]) -> dict[str, list[Sense]]:
        found = defaultdict(list)
        for name, sense in self.senses_of(self.store.names(keys, self.layer.source)):
            found[name.key].append(sense)
        return found

    def senses_of(self, names: Sequence[Name]) -> Iterator[tuple[Name, Sense]]:
        ids = {name.item for name in names if name.item}
        facts = self.store.facts(ids, self.layer.peers)
        items = self.store.items(ids, self.layer.peers)
        unfetched = self._unfetched(ids)
        for name in names:
            if name.kind == NameKind.TERM:
                typing = Typing(Role.THING, self._types.own_name(name.type))
            elif name.kind == NameKind.DEMONYM:
                typing = Typing(Role.THING, self._demonym_type)
            elif name.item in unfetched:
                typing = Typing(Role.UNKNOWN)
            else:
                typing = self.taxonomy.classify(name.item, facts.get(name.item, ()))
            if typing.role is not Role.NOTHING and (
                typing.role is not Role.CLASS or name.name.islower()
            ):
                item, kind = items.get(name.item) or Item(name.item), NameKind(name.kind)
                is_term = kind is NameKind.TERM
                links, own_id = 0 if is_term else item.sitelinks or 0, qid(item.id)
                typed = typing.role, typing.type, item.id, links, typing.route, typing.is_country
                yield (
                    name,
                    Sense(name.name, kind, *typed, own_id or (item.label if is_term else None)),
                )

    def was_asked(self, name: str) -> bool:
        """Say whether silence about a name means that nothing bears it."""
        return not self._partial or bool(self.store.asked(NAME_QUESTION, [name], self.layer.peers))

    def matches_anywhere(self, sense: Sense) -> bool:
        if sense.type is None or sense.type in MARKS:
            return sense.type in MARKS
        usual = "anywhere" if sense.kind is NameKind.TERM else "candidates"
        return (self._types.types[sense.type].match or usual) == "anywhere"

    def anywhere_keys(self, may_occur: Callable[[str], bool]) -> Iterator[str]:
        """List the keys that need no candidate, among those that pass the filter."""
        names = (name for name in self.store.all_names(self.layer.source) if may_occur(name.key))
        for batch in batched(names, 5_000):
            yield from (n.key for n, sense in self.senses_of(batch) if self.matches_anywhere(sense))

    def _unfetched(self, ids: set[int]) -> set[int]:
        missing: set[int] = set()
        for property_id in self._types.properties if self._partial else ():
            known = self.store.asked(f"P{property_id}", ids, self.layer.peers)
            missing.update(item for item in ids if str(item) not in known)
        return missing

    def _parents(self, class_id: int) -> list[int] | None:
        peers = self.layer.peers
        claims = self.store.facts([class_id], peers).get(class_id, ())
        parents = [value for property_id, value in claims if property_id == SUBCLASS_OF]
        if self._partial and not parents:
            return [] if self.store.asked(f"P{SUBCLASS_OF}", [class_id], peers) else None
        return parents
