"""The sources of a labelling run, opened in order under one type set."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from corpora.io import STANDARD_INPUT, StrPath
from corpora.runtime import log
from corpora.text import language_tags
from gazetteers.build.builder import build_gazetteer
from gazetteers.build.work_file import add_term_list
from gazetteers.kinds import with_kinds
from gazetteers.lookup.coverage import own_types, usable_layers
from gazetteers.lookup.lexicon import Lexicon, has_names_for_anywhere
from gazetteers.options import WikidataOptions, cache_folder
from gazetteers.sources.builtin import builtin_path
from gazetteers.sources.specs import SourceSpec, check_language, own_term_lists
from gazetteers.sources.termlists import EXAMPLES, example_terms
from gazetteers.sources.terms import Term
from gazetteers.store.database import FORMAT_VERSION, Store, close_stores_in
from gazetteers.store.layers import Layer
from gazetteers.store.rows import OCCUPATION, NameKind
from gazetteers.typesets import DEFAULT, TypeSet

if TYPE_CHECKING:
    from gazetteers.sources.wikidata.cache import WikidataCache

_NAMES_A_KEY = 100


def types_for(sources: Sequence[StrPath], chosen: TypeSet | None) -> TypeSet:
    """Give the chosen type set, else the sources' own, else the default."""
    return chosen or own_types(list(map(SourceSpec.parse, sources))) or TypeSet.load(DEFAULT)


class Knowledge:
    """Term lists are loaded into a gazetteer in `scratch`, so that every source reads alike."""

    def __init__(
        self,
        sources: Sequence[StrPath],
        types: TypeSet | None,
        language: str,
        options: WikidataOptions,
        scratch: Path,
        *,
        with_builtin: bool = False,
    ) -> None:
        """`with_builtin` adds that source after the others, if it has names for these types."""
        check_language(language)
        specs = list(map(SourceSpec.parse, sources))
        self.types = with_kinds(types_for(sources, types), language).in_language(language)
        kinds = self.types.types.values()
        if with_builtin and any(k.selects_items or k.person or k.demonyms for k in kinds):
            specs.append(SourceSpec("builtin"))
        self.cache: WikidataCache | None = None
        self.layers: list[Layer] = []
        self._language, self._options, self._scratch = language, options, scratch
        self._dumps = [spec for spec in dict.fromkeys(specs) if spec.kind == "dump"]
        if examples := list(example_terms(self.types)):
            self.layers.append(self._listed(SourceSpec("terms", EXAMPLES), examples))
        for spec in dict.fromkeys([*own_term_lists(self.types), *specs]):
            for layer in self._open(spec):
                self.layers.append(layer)
                self.types = self.types.including(layer.source.term_types)
        # The user's own lists come before all evidence.
        self.layers.sort(key=lambda layer: not layer.source.term_types)

    def close(self) -> None:
        if self.cache:
            self.cache.store.close()
        close_stores_in(self._scratch)

    @property
    def listed_types(self) -> frozenset[str]:
        lists = (layer.source for layer in self.layers if layer.source.name != EXAMPLES)
        return frozenset(self.types.own_name(name) for own in lists for name in own.term_types)

    def list_anywhere_types(self) -> list[str]:
        """Fetch the names that match anywhere, and give the types that have too many."""
        if not self.cache:
            return []
        from gazetteers.sources.wikidata.listing import list_small_types

        anywhere = [name for name, kind in self.types.types.items() if kind.match == "anywhere"]
        return list_small_types(self.cache, self.types, anywhere)

    @property
    def scanned_layers(self) -> list[Layer]:
        """The layers that have names which need no candidate."""
        return [layer for layer in self.layers if has_names_for_anywhere(layer, self.types)]

    def anywhere_keys(self, may_occur: Callable[[str], bool]) -> set[str]:
        keys: set[str] = set()
        for layer in self.scanned_layers:
            with closing(Store(layer.path)) as store:
                keys.update(Lexicon(layer, self.types, store).anywhere_keys(may_occur))
        return keys

    def sample_names(self, near: Collection[str]) -> dict[str, set[str]]:
        """Give names of each type, from after these keys: a large gazetteer cannot be scanned."""
        found: dict[str, set[str]] = {name: set() for name in self.types.types}
        # What the cache happens to hold must not change the result.
        for layer in (layer for layer in self.layers if not layer.live):
            with closing(Store(layer.path)) as store:
                rows = {
                    n for key in near for n in store.names_from(key, layer.source, _NAMES_A_KEY)
                }
                main = [name for name in rows if name.kind in (NameKind.LABEL, NameKind.TERM)]
                for _, sense in Lexicon(layer, self.types, store).senses_of(main):
                    found.get(sense.type or "", set()).add(sense.name)
        return found

    def ask_wikidata(
        self, tallies: Iterable[Mapping[str, int]], is_frequent: Callable[[str], bool]
    ) -> dict[str, int]:
        """Fill the cache, if it is a source, for these counted spellings. Give its own counts."""
        if not self.cache:
            return {}
        from gazetteers.sources.wikidata.asking import ask_for

        ask_for(self.cache, tallies, self.types, is_frequent)
        return vars(self.cache.use)

    def _open(self, spec: SourceSpec) -> list[Layer]:
        if spec.kind == "tagger":
            return []
        if spec.kind == "wikidata":
            from gazetteers.sources.wikidata.cache import WikidataCache

            self.cache = WikidataCache(self._options, self._language)
            return [self.cache.layer]
        if spec.kind == "terms":
            return [self._listed(spec, spec.terms(self.types, self._language))]
        if spec.kind == "dump":
            return [self._dump_layers[self._dumps.index(spec)]]
        path = builtin_path(self._language) if spec.kind == "builtin" else Path(spec.location)
        with closing(Store(path)) as store:
            return usable_layers(store, self.types, self._language)

    def _listed(self, spec: SourceSpec, terms: Iterable[Term]) -> Layer:
        with closing(Store(self._scratch / "terms.db", writable=True)) as store:
            with store.transaction():
                source = add_term_list(store, spec, terms)
            return Layer(store.path, source, (source.id,))

    @cached_property
    def _dump_layers(self) -> list[Layer]:
        """Dumps go into one file, so that each one's items find the others' classes."""
        with closing(Store(self._built_once(self._dumps))) as store:
            return usable_layers(store, self.types, self._language)

    def _built_once(self, dumps: list[SourceSpec]) -> Path:
        # Without extra properties, one build of the whole dump serves every type set.
        has_extras = self.types.properties - TypeSet().properties - {OCCUPATION}
        types = self.types if has_extras or self.types.wants_articles else None
        if types:
            types = TypeSet({n: k for n, k in types.types.items() if k.selects_items})
        tags = "+".join(language_tags(self._language)[:-1])
        identity = repr((*(dump.fingerprint() for dump in dumps), types, tags, FORMAT_VERSION))
        path = cache_folder() / f"dump-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.db"
        locations = [dump.location for dump in dumps]
        if STANDARD_INPUT in locations:
            path = self._scratch / "dump.db"
        if not path.exists():
            log.info("Building a gazetteer from %s, once, in %s.", dumps[0].name, path.parent)
            build_gazetteer(path, locations, types, language=self._language, wikidata=self._options)
        return path
