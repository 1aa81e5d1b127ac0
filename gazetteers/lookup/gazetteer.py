"""Looking inside a gazetteer."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge, nlargest
from itertools import groupby
from pathlib import Path
from typing import Self

from corpora.io import StrPath
from corpora.runtime import Reservoir, batched
from gazetteers.lookup.coverage import stored_types
from gazetteers.lookup.lexicon import Lexicon, Sense
from gazetteers.lookup.members import Members, members_of
from gazetteers.lookup.taxonomy import Role
from gazetteers.store.database import Source, Store
from gazetteers.store.keys import name_key, pieces
from gazetteers.store.layers import layers_of
from gazetteers.store.rows import Item, Name
from gazetteers.typesets import DEFAULT, TypeSet


@dataclass(frozen=True)
class Entry:
    """One meaning of a name.

    Args:
        name: The name as it is stored.
        type: Its type, or None for a thing of no wanted type.
        kind: Whether it is a label, an alias, a term and so on.
        qid: Its Wikidata item, or a term list's own id.
        sitelinks: How many Wikimedia pages the item has.
        source: The name of the source that has it.
        path: The classes from the item's own to the one that types it.
    """

    name: str
    type: str | None
    kind: str
    qid: str | None
    sitelinks: int
    source: str
    path: tuple[str, ...]


@dataclass(frozen=True)
class Contents:
    """What a gazetteer holds.

    Args:
        sources: Where its rows came from.
        names: The count of names, by type and source.
        ambiguous_count: How many names have several types.
        ambiguous: Examples of those, with their types.
        members: A random few of each type's names.
    """

    sources: tuple[Source, ...]
    names: dict[tuple[str, str], int]
    ambiguous_count: int
    ambiguous: dict[str, tuple[str, ...]]
    members: dict[str, list[str]] = field(default_factory=dict)


def entry_of(sense: Sense, lexicon: Lexicon) -> Entry:
    route = [class_id for class_id in sense.route if class_id > 0]
    classes = lexicon.store.items(route, lexicon.layer.peers)
    path = tuple(f"Q{c} {classes.get(c, Item(c)).label or ''}".strip() for c in route)
    kind = (sense.kind if sense.role is Role.THING else sense.role).name.lower().replace("_", " ")
    source = lexicon.layer.source.name
    return Entry(sense.name, sense.type, kind, sense.id, sense.sitelinks, source, path)


class Gazetteer:
    """An open gazetteer or cache. Use it in a `with` block.

    Args:
        path: Its file.
        types: The types to read it under; by default those that it was built for, else conll.
    """

    def __init__(self, path: StrPath, types: TypeSet | None = None) -> None:
        self._store = Store(Path(path))
        layers = layers_of(self._store)
        self.types = (types or stored_types(self._store) or TypeSet.load(DEFAULT)).including(
            name for layer in layers for name in layer.source.term_types
        )
        self.lexicons = [Lexicon(layer, self.types, self._store) for layer in layers]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def lookup(self, name: str) -> list[Entry]:
        """Give a name's meanings.

        Args:
            name: A name, whatever its case, accents or spacing.
        """
        key = name_key(name)
        return [
            entry_of(sense, lexicon)
            for lexicon in self.lexicons
            for sense in sorted(lexicon.senses([key]).get(key, []), key=lambda s: -s.sitelinks)
        ]

    def entries(self) -> Iterator[Entry]:
        """Stream every name of a wanted type, in order of its key and without class paths."""
        for _, sense, source in self._typed_senses():
            kind = sense.kind.name.lower().replace("_", " ")
            yield Entry(sense.name, sense.type, kind, sense.id, sense.sitelinks, source, ())

    def contents(self, examples: int = 10) -> Contents:
        """Count what it holds.

        Args:
            examples: How many names to show of each kind.
        """
        counts = Counter[tuple[str, str]]()
        samples = defaultdict[str, Reservoir[str]](lambda: Reservoir(examples))
        ambiguous_count = 0

        def ambiguous() -> Iterator[tuple[int, str, tuple[str, ...]]]:
            nonlocal ambiguous_count
            for _, group in groupby(self._typed_senses(), key=lambda row: row[0].key):
                rows = list(group)
                for kind, name in {str(sense.type): sense.name for _, sense, _ in rows}.items():
                    samples[kind].offer(name)
                counts.update({(str(sense.type), source) for _, sense, source in rows})
                if len(types := {str(sense.type) for _, sense, _ in rows}) > 1:
                    ambiguous_count += 1
                    yield len(rows), rows[0][1].name, tuple(sorted(types))

        worst = {name: types for _, name, types in nlargest(max(examples, 1), ambiguous())}
        members = {name: own.values for name, own in samples.items()}
        return Contents(tuple(self._store.sources()), dict(counts), ambiguous_count, worst, members)

    def classes(self, ids: list[int]) -> dict[int, Item]:
        return self._store.items(ids, [source.id for source in self._store.sources()])

    def search_classes(self, words: str, limit: int) -> list[Item]:
        """Find the classes whose label holds all the words, the shortest labels first."""
        wanted = set(pieces(words))
        sql = "SELECT DISTINCT id, label FROM items WHERE label IS NOT NULL AND id > 0"
        hits = [(len(text), i) for i, text in self._store.query(sql) if wanted <= set(pieces(text))]
        ids = list(dict.fromkeys(item for _, item in sorted(hits)))[:limit]
        classes = self.classes(ids)
        return [classes[item] for item in ids]

    def members(self, class_id: int, most: int) -> Members:
        return members_of(self._store, class_id, most)

    def _typed_senses(self) -> Iterator[tuple[Name, Sense, str]]:
        def of(lexicon: Lexicon) -> Iterator[tuple[Name, Sense, str]]:
            for batch in batched(self._store.all_names(lexicon.layer.source), 5_000):
                senses = lexicon.senses_of(batch)
                yield from ((n, s, lexicon.layer.source.name) for n, s in senses if s.type)

        return merge(*map(of, self.lexicons), key=lambda row: row[0].key)
