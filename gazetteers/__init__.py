"""Type sets, the SQLite store of names, and the sources that fill it."""

from typing import TYPE_CHECKING

from corpora.runtime import lazy_names

if TYPE_CHECKING:
    from gazetteers.build.builder import build_gazetteer
    from gazetteers.kinds import kinds_called, with_kinds
    from gazetteers.knowledge import Knowledge, types_for
    from gazetteers.lookup.gazetteer import Contents, Entry, Gazetteer
    from gazetteers.options import WikidataOptions
    from gazetteers.sources.wikidata.checking import query_checks
    from gazetteers.sources.wikidata.search import sample_members, search_wikidata
    from gazetteers.store import Item, Source
    from gazetteers.typesets import NAME_KINDS, EntityType, TypeSet, spaced, type_name_fault

__all__ = [
    "Contents",
    "EntityType",
    "Entry",
    "Gazetteer",
    "Item",
    "Source",
    "TypeSet",
    "WikidataOptions",
    "build_gazetteer",
    "search_wikidata",
]

__getattr__ = lazy_names(
    __name__,
    Contents="lookup.gazetteer",
    EntityType="typesets",
    Entry="lookup.gazetteer",
    Gazetteer="lookup.gazetteer",
    Item="store",
    Knowledge="knowledge",
    NAME_KINDS="typesets",
    Source="store",
    TypeSet="typesets",
    WikidataOptions="options",
    build_gazetteer="build.builder",
    kinds_called="kinds",
    query_checks="sources.wikidata.checking",
    sample_members="sources.wikidata.search",
    search_wikidata="sources.wikidata.search",
    spaced="typesets",
    type_name_fault="typesets",
    types_for="knowledge",
    with_kinds="kinds",
)
