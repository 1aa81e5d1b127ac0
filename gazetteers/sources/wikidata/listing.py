"""Listing every member of a type into the cache, class by class."""

from collections.abc import Iterable, Sequence
from functools import partial

from corpora import BondnerError
from corpora.runtime import batched, log, progress
from gazetteers.sources.wikidata import queries
from gazetteers.sources.wikidata.cache import ITEMS_A_QUERY, WikidataCache, name_rows
from gazetteers.sources.wikidata.client import RequestsSpentError, Row
from gazetteers.sources.wikidata.service import DUMP
from gazetteers.store.rows import HUMAN, INSTANCE_OF, SUBCLASS_OF, Fact, Rows, number
from gazetteers.typesets import EntityType, TypeSet

MAX_MEMBERS = 1_000_000
MAX_CLASSES = 300_000
PAGE_ROWS = 50_000
_CLASSES_A_QUERY = 100
_ITEMS_AT_ONCE = 20_000
_NAMES_QUESTION = "names of"
_TOO_LARGE_QUESTION = "too large"
_WORTH_LISTING = 50_000


class _TooLargeError(BondnerError):
    def __init__(self, type_name: str) -> None:
        super().__init__(
            f"the type {type_name} is too large to list through SPARQL (over {MAX_MEMBERS:,} "
            f"members or {MAX_CLASSES:,} classes). Narrow it, or build from a dump: "
            f"bondner gazetteer build OUT.db --from {DUMP}"
        )


def list_small_types(cache: WikidataCache, types: TypeSet, names: Sequence[str]) -> list[str]:
    """List the types that take less asking than a corpus's phrases would, and name the others."""
    unlisted = []
    for name in names:
        identity = repr(types.types[name].classes)
        try:
            if not cache.unasked(_TOO_LARGE_QUESTION, [identity]):
                raise _TooLargeError(name)
            list_types(cache, types, [name], most=_WORTH_LISTING)
        except _TooLargeError:
            log.info("%s is too large to list; asking for the corpus's own phrases.", name)
            cache.record(Rows(), [_TOO_LARGE_QUESTION], [identity])
            unlisted.append(name)
        except RequestsSpentError:
            log.warning("--max-requests leaves the list of %s unfinished.", name)
    return unlisted


def list_types(
    cache: WikidataCache, types: TypeSet, names: Sequence[str], most: int | None = None
) -> set[int]:
    """Fetch the members of the named types, with their names and facts, and give their ids."""
    chosen = {name: types.types[name] for name in names if types.types[name].selects_items}
    for name, kind in chosen.items():
        if f"Q{HUMAN}" in kind.instance_of and not kind.where:
            raise _TooLargeError(name)
    members: set[int] = set()
    for name, kind in chosen.items():
        members |= _Listing(cache, name, most or MAX_MEMBERS).members(kind)
    if cache.offline:
        return members
    query = partial(queries.names_of, language=cache.language)
    with progress("Listing types", "items", len(members)) as advance:
        for items in batched(sorted(members), _ITEMS_AT_ONCE):
            unnamed = cache.unasked(cache.in_every_tag(_NAMES_QUESTION)[-1], items)
            for batch, rows in cache.client.in_batches(unnamed, ITEMS_A_QUERY, query):
                cache.record(name_rows(rows), cache.in_every_tag(_NAMES_QUESTION), batch)
            cache.describe(items, types)
            advance(len(items))
    return members


class _Listing:
    def __init__(self, cache: WikidataCache, type_name: str, most: int) -> None:
        self._cache = cache
        self._most = most
        self._type_name = type_name
        self._warned = False

    def members(self, kind: EntityType) -> set[int]:
        """Give a superset of the type: the taxonomy applies the remaining conditions."""
        if kind.where:
            key, values = next(iter(kind.where.items()))
            return self._holders(number(key), self._descendants(values))
        instances = self._holders(INSTANCE_OF, self._descendants(kind.instance_of))
        return instances | self._descendants(kind.subclass_of)

    def _descendants(self, roots: Iterable[str]) -> set[int]:
        found = set(map(number, roots))
        frontier = set(found)
        while frontier := self._holders(SUBCLASS_OF, frontier - {HUMAN}) - found:
            found |= frontier
            if len(found) > MAX_CLASSES:
                raise _TooLargeError(self._type_name)
        return found

    def _holders(self, property_id: int, values: set[int]) -> set[int]:
        cache, question = self._cache, f"holders of P{property_id}"
        missing = cache.unasked(question, values)
        if cache.offline and missing and not self._warned:
            self._warned = True
            log.warning("The cache lacks the full list of %s.", self._type_name)
        first_page = partial(queries.holders, property_id, paging=f"LIMIT {PAGE_ROWS}")
        fetched = 0
        batches = cache.client.in_batches(missing, _CLASSES_A_QUERY, first_page)
        for batch, rows in () if cache.offline else batches:
            if len(rows) < PAGE_ROWS:
                cache.record(_facts(property_id, rows), [question], batch)
                fetched += len(rows)
            else:
                fetched += self._page_through(property_id, batch, self._most - fetched)
                cache.record(Rows(), [question], batch)
            if fetched > self._most:
                raise _TooLargeError(self._type_name)
        sql = """SELECT item FROM facts WHERE property = ? AND source = ?
            AND value IN (SELECT value FROM json_each(?))"""
        rows_found = cache.store.query(sql, property_id, cache.source.id, values) if values else ()
        return {item for (item,) in rows_found}

    def _page_through(self, property_id: int, values: Sequence[int], most: int) -> int:
        cache = self._cache
        beyond = queries.holders(property_id, values, f"LIMIT 1 OFFSET {most}")
        if most <= PAGE_ROWS or cache.client.select(beyond):
            raise _TooLargeError(self._type_name)
        question, offset = f"page of P{property_id} for {list(values)}", 0
        while True:
            if cache.unasked(question, [offset]):
                paging = f"ORDER BY ?item ?value LIMIT {PAGE_ROWS} OFFSET {offset}"
                rows = cache.client.select(queries.holders(property_id, values, paging))
                is_last = len(rows) < PAGE_ROWS
                cache.record(_facts(property_id, rows), [question], [] if is_last else [offset])
                if is_last:
                    return offset + len(rows)
            offset += PAGE_ROWS


def _facts(property_id: int, rows: list[Row]) -> Rows:
    pairs = ([queries.item_number(row.get(name)) for name in ("item", "value")] for row in rows)
    return Rows(facts=[Fact(item, property_id, value) for item, value in pairs if item and value])
