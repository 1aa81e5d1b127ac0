"""From an item's facts, up the class graph, to its type."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from gazetteers.store.rows import (
    FAMILY_NAME,
    GIVEN_NAME,
    HUMAN,
    INSTANCE_OF,
    PERSON,
    SCHOLARLY_ARTICLE,
    SUBCLASS_OF,
    number,
)
from gazetteers.typesets import EntityType, TypeSet

Claims = frozenset[tuple[int, int]]
"""An item's pairs of property and value."""

Parents = Callable[[int], Collection[int] | None]
"""Gives a class's superclasses, or None where they were never fetched."""

Route = tuple[int, ...]

_GIVEN_NAMES = (GIVEN_NAME, 12308941, 11879590, 3409032)  # Any, male, female, unisex.
_WIKIMEDIA_PAGES = (4167410, 4167836, 13406463, 17442446)  # Disambiguation, category, list, any.
_COUNTRIES = (6256, 3624078)
_UNFETCHED = 0


class Role(Enum):
    THING = auto()
    GIVEN_NAME = auto()
    FAMILY_NAME = auto()
    CLASS = auto()
    """It is no instance of anything, as a common noun's item often is not."""
    NOTHING = auto()
    """A Wikimedia page, a scholarly article, or an item with no class: no meaning of its name."""
    UNKNOWN = auto()
    """The cache lacks some of the facts that would tell."""
    UNCLASSED = auto()
    """The source knows nothing of its classes, as a filtered dump may not."""


@dataclass(frozen=True)
class Typing:
    """An item's wanted type, if it has one, and the classes that lead to it."""

    role: Role
    type: str | None = None
    route: Route = ()
    is_country: bool = False


class Taxonomy:
    def __init__(self, types: TypeSet, parents: Parents) -> None:
        self._types = {name: kind for name, kind in types.types.items() if kind.selects_items}
        named = (number(class_id) for kind in self._types.values() for class_id in kind.classes)
        self._notable = {*named, *_GIVEN_NAMES, FAMILY_NAME, *_WIKIMEDIA_PAGES, *_COUNTRIES}
        self._notable |= {_UNFETCHED, SCHOLARLY_ARTICLE}
        self._no_meanings = {*_WIKIMEDIA_PAGES, *[SCHOLARLY_ARTICLE] * (not types.wants_articles)}
        self._properties = types.properties
        self._parents = lru_cache(maxsize=500_000)(parents)
        self._routes = lru_cache(maxsize=200_000)(self._find_routes)
        self._typing = lru_cache(maxsize=200_000)(self._find_typing)

    def classify(self, item: int, claims: Iterable[tuple[int, int]]) -> Typing:
        relevant = frozenset(claim for claim in claims if claim[0] in self._properties)
        return self._typing(relevant, item if item in self._notable else None)

    def reaches(self, class_id: int, root: int) -> bool:
        """Say whether a class is, or is under, one that the type set names."""
        return root in self._routes(class_id)

    def _find_typing(self, claims: Claims, notable_item: int | None) -> Typing:
        if (INSTANCE_OF, HUMAN) in claims:
            # One bad edge has put every human under "organisation"; being human wins.
            claims = frozenset(c for c in claims if c[0] != INSTANCE_OF or c[1] == HUMAN)
        instance = self._reached(claims, INSTANCE_OF)
        subclass = self._reached(claims, SUBCLASS_OF)
        if notable_item:
            subclass[notable_item] = ()
        if role := _special_role(instance, self._no_meanings):
            return Typing(role)
        best: Typing | None = None
        for name, kind in self._types.items():
            route = self._route_to(kind, claims, instance, subclass)
            if route is not None and (best is None or len(route) < len(best.route)):
                best = Typing(Role.THING, name, route, any(c in instance for c in _COUNTRIES))
        if any(_UNFETCHED in self._routes(value) for _, value in claims):
            return Typing(Role.UNKNOWN)
        classes = [value for property_id, value in claims if property_id == INSTANCE_OF]
        is_classed = any(c == HUMAN or c in self._notable or self._parents(c) for c in classes)
        return best or Typing(
            Role.THING
            if is_classed
            else Role.UNCLASSED
            if classes
            else Role.CLASS
            if claims
            else Role.NOTHING
        )

    def _route_to(
        self,
        kind: EntityType,
        claims: Claims,
        instance: dict[int, Route],
        subclass: dict[int, Route],
    ) -> Route | None:
        barred = {*instance, *(subclass if kind.subclass_of else ())}
        if any(number(root) in barred for root in kind.exclude):
            return None
        met: list[Route] = []
        for key, values in kind.where.items():
            reached = self._reached(claims, number(key))
            if not (met := [reached[n] for n in map(number, values) if n in reached]):
                return None
        routes = [instance[n] for n in map(number, kind.instance_of) if n in instance]
        routes += [subclass[n] for n in map(number, kind.subclass_of) if n in subclass]
        return min(routes if kind.instance_of or kind.subclass_of else met, key=len, default=None)

    def _reached(self, claims: Claims, property_id: int) -> dict[int, Route]:
        """Give the shortest route to each notable class, through one property and then P279."""
        routes = (self._routes(value) for key, value in claims if key == property_id)
        pairs = sorted((p for r in routes for p in r.items()), key=lambda p: (-len(p[1]), p[1]))
        return dict(pairs)

    def _find_routes(self, start: int) -> dict[int, Route]:
        """Breadth first, so routes are shortest and cycles end."""
        routes: dict[int, Route] = {start: (start,)}
        frontier = [start]
        for class_id in frontier:
            parents = [PERSON] if class_id == HUMAN else self._superclasses(class_id)
            for parent in parents:
                if parent not in routes:
                    routes[parent] = (*routes[class_id], parent)
                    if parent != _UNFETCHED and class_id != HUMAN:
                        frontier.append(parent)
        return {root: route for root, route in routes.items() if root in self._notable}

    def _superclasses(self, class_id: int) -> list[int]:
        parents = self._parents(class_id)
        return [_UNFETCHED] if parents is None else sorted(parents)


def _special_role(instance: dict[int, Route], no_meanings: set[int]) -> Role | None:
    # Only near classes count: far up the graph, stray edges lead to these from anywhere.
    near = {root for root, route in instance.items() if len(route) <= 2}
    if near.intersection(_GIVEN_NAMES):
        return Role.GIVEN_NAME
    if FAMILY_NAME in near:
        return Role.FAMILY_NAME
    return Role.NOTHING if near & no_meanings else None
