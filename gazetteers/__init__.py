"""Type sets, the SQLite store of names, and the sources that fill it."""

from gazetteers.building import build_gazetteer
from gazetteers.inspecting import Gazetteer
from gazetteers.typesets import TypeSet
from gazetteers.wikidata.service import WikidataOptions

__all__ = ["Gazetteer", "TypeSet", "WikidataOptions", "build_gazetteer"]
