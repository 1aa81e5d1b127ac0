"""Filling the cache: names to items, items to facts, classes to their superclasses.

Each answer is stored with the question that it settles, in one transaction. So a miss is known
to be a miss, a failure leaves no trace, and an interrupted run resumes.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from typing import TypeVar

from corpora.runtime import log
from corpora.text import language_tags
from gazetteers.options import WikidataOptions
from gazetteers.sources.wikidata import queries
from gazetteers.sources.wikidata.client import Client, Row
from gazetteers.store.database import NAME_QUESTION, Source, Store
from gazetteers.store.keys import name_key, tidy
from gazetteers.store.layers import Layer
from gazetteers.store.rows import SUBCLASS_OF, Fact, Item, Name, Rows
from gazetteers.typesets import TypeSet

T = TypeVar("T")

NAME = "wikidata"
ITEMS_A_QUERY = 400
NAMES_A_QUERY = 200
MOST_NAMESAKES = 12
_KINDS = ("0", "1", "2", "3")


@dataclass
class CacheUse:
    """Counts of spellings: found in the cache, fetched, and lacking because of `offline`."""

    cached: int = 0
    fetched: int = 0
    lacking: int = 0
    requests: int = 0


class WikidataCache:
    def __init__(self, options: WikidataOptions, language: str) -> None:
        self.offline = options.offline
        self.language = language
        self.client = Client(options)
        self.store = Store(options.cache_path, writable=True)
        self.source = self._own_source(options.endpoint)
        self._use = CacheUse()

    @property
    def layer(self) -> Layer:
        return Layer(self.store.path, self.source, (self.source.id,), live=True)

    @property
    def use(self) -> CacheUse:
        self._use.requests = self.client.requests
        return self._use

    def resolve(self, names: Collection[str], types: TypeSet) -> None:
        """Fetch whatever is still unknown about these exact spellings."""
        missing = self.unasked(self.in_every_tag(NAME_QUESTION)[-1], names)
        self._use.cached += len(names) - len(missing)
        if self.offline:
            self._use.lacking += len(missing)
            return
        query = partial(queries.items_named, language=self.language)
        for batch, rows in self.client.in_batches(missing, NAMES_A_QUERY, query):
            self.record(name_rows(_contenders(rows)), self.in_every_tag(NAME_QUESTION), batch)
            self._use.fetched += len(batch)
        self.describe({name.item for name in self.known(names)}, types)

    def in_every_tag(self, question: str) -> list[str]:
        """Earlier releases asked only under a regional tag. Their answers still serve offline."""
        is_regional = len(language_tags(self.language)) > 2 and not self.offline
        return [question, *[f"{question}, in the base language too"] * is_regional]

    def known(self, names: Collection[str]) -> list[Name]:
        return self.store.names({name_key(name) for name in names}, self.source)

    def describe(self, items: Collection[int], types: TypeSet) -> None:
        """Fetch the facts that the type set needs, and the class graph above them."""
        lacking = {p: self.unasked(f"P{p}", items) for p in types.properties}
        wanted = {p for p, unasked in lacking.items() if unasked}
        missing = sorted({item for unasked in lacking.values() for item in unasked})
        query = partial(queries.facts_of, properties=wanted)
        for batch, rows in self.client.in_batches(missing, ITEMS_A_QUERY, query):
            self.record(_fact_rows(rows), [f"P{p}" for p in wanted], batch)
        self._note_properties(wanted)
        self._climb(self._values(items, types.properties))

    def unasked(self, question: str, subjects: Collection[T]) -> list[T]:
        asked = self.store.asked(question, subjects, [self.source.id])
        return sorted((s for s in subjects if str(s) not in asked), key=str)

    def record(self, rows: Rows, questions: Iterable[str], subjects: Sequence[object]) -> None:
        with self.store.transaction():
            self.store.add(self.source, rows)
            asked = ((question, str(subject)) for question in questions for subject in subjects)
            self.store.insert("asked", self.source, asked)

    def _climb(self, classes: set[int]) -> None:
        seen: set[int] = set()
        question = f"P{SUBCLASS_OF}"
        while classes := classes - seen:
            seen |= classes
            missing = self.unasked(question, classes)
            for batch, rows in self.client.in_batches(missing, ITEMS_A_QUERY, queries.parents_of):
                self.record(_fact_rows(rows), [question], batch)
            classes = self._values(classes, {SUBCLASS_OF})

    def _values(self, items: Collection[int], properties: set[int]) -> set[int]:
        claims = self.store.facts(items, [self.source.id]).values()
        return {value for own in claims for key, value in own if key in properties}

    def _note_properties(self, properties: set[int]) -> None:
        if not properties <= set(self.source.properties):
            fetched = tuple(sorted({*self.source.properties, *properties}))
            with self.store.transaction():
                self.source = self.store.put_source(self.source._replace(properties=fetched))

    def _own_source(self, endpoint: str) -> Source:
        def stored() -> Source | None:
            scope = (endpoint, self.language, "asked")
            sources = self.store.sources()
            return next((s for s in sources if (s.origin, s.language, s.coverage) == scope), None)

        if source := stored():
            return source
        if self.offline and (others := self.store.sources()):
            held = ", ".join(f"{other.origin} ({other.language})" for other in others)
            log.warning("The cache has nothing for this --endpoint and --language, only %s.", held)
        with self.store.transaction():
            new = Source.new(NAME, endpoint, self.language, "asked")
            return stored() or self.store.put_source(new)


def _contenders(rows: list[Row]) -> Iterator[Row]:
    """Keep the best-known bearers of each label and alias. The others need no facts."""

    def group(row: Row) -> tuple[str, str]:
        return row.get("name", ""), row.get("via", "")

    def rank(row: Row) -> tuple[object, ...]:
        links = int(own) if (own := row.get("links", "")).isdecimal() and len(own) < 9 else 0
        return group(row), -links, queries.item_number(row.get("item")) or 0

    for _, namesakes in groupby(sorted(rows, key=rank), group):
        yield from islice(namesakes, MOST_NAMESAKES)


def name_rows(rows: Iterable[Row]) -> Rows:
    found = Rows()
    for row in rows:
        item, name = queries.item_number(row.get("item")), tidy(row.get("name", ""))
        if item and name and row.get("via") in _KINDS:
            found.names.append(Name(name_key(name), name, item, int(row["via"])))
    return found


def _fact_rows(rows: Iterable[Row]) -> Rows:
    found = Rows()
    for row in rows:
        item = queries.item_number(row.get("item"))
        via, value = row.get("via", ""), row.get("value")
        if item and via == queries.SITELINKS and value and value.isdecimal() and len(value) < 9:
            found.items.append(Item(item, int(value)))
        elif item and via.isdecimal() and (target := queries.item_number(value)):
            found.facts.append(Fact(item, int(via), target))
    return found
