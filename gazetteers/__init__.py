"""Type sets, the SQLite store of names, and the sources that fill it."""

from typing import TYPE_CHECKING

from corpora.lazy import lazy_names
from gazetteers.building import build_gazetteer
from gazetteers.inspecting import Gazetteer
from gazetteers.typesets import TypeSet
from gazetteers.wikidata.service import WikidataOptions

if TYPE_CHECKING:
    from gazetteers.wikidata.search import search_wikidata

__all__ = ["Gazetteer", "TypeSet", "WikidataOptions", "build_gazetteer", "search_wikidata"]

__getattr__ = lazy_names(__name__, search_wikidata="wikidata.search")
