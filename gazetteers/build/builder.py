"""Building a gazetteer from any mix of sources."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from corpora import BondnerError
from corpora.io import STANDARD_INPUT, StrPath, replacing
from corpora.outputs import writing
from corpora.runtime import batched, log
from gazetteers.build.sorted_copy import write_sorted_copy
from gazetteers.build.work_file import WorkFile
from gazetteers.kinds import with_kinds
from gazetteers.lookup.coverage import own_types, usable_layers
from gazetteers.options import WikidataOptions
from gazetteers.sources.builtin import builtin_path
from gazetteers.sources.specs import SourceSpec, check_language, own_term_lists
from gazetteers.store.database import Store
from gazetteers.store.rows import INSTANCE_OF, OCCUPATION, SUBCLASS_OF
from gazetteers.typesets import TypeSet


def build_gazetteer(
    output: StrPath,
    sources: Sequence[StrPath],
    types: TypeSet | None = None,
    *,
    language: str = "en",
    wikidata: WikidataOptions | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> Path:
    """Build a gazetteer, and give its path. A killed build resumes.

    Args:
        output: The file, which is replaced only by a finished one.
        sources: Dumps, gazetteers, term lists, `builtin` or `wikidata`.
        types: Keep only what this type set needs; by default, every named item.
        language: The language's code, such as en or pt-br.
        wikidata: How to reach Wikidata.
        jobs: The processes to use; by default, one for each core.
        force: Replace a file that no build wrote.
    """
    check_language(language)
    path, options = Path(output), wikidata or WikidataOptions()
    specs = [*(own_term_lists(types) if types else ()), *map(SourceSpec.parse, sources)]
    if not specs:
        raise BondnerError("a gazetteer needs at least one source; give one with --from")
    inputs = [spec.location for spec in specs]
    read = [*inputs, options.cache_path, (types and types.path) or ""]
    if types is None and SourceSpec("wikidata") in specs:
        raise BondnerError("building from wikidata needs --types, to say what to list")
    if tagger := next((spec for spec in specs if spec.kind == "tagger"), None):
        raise BondnerError(f"{tagger.location} is a tagger, and has no names to store")
    types = with_kinds(types, language) if types else own_types(specs)
    # What comes through a pipe may differ each time, so such a build never resumes.
    nonce = os.urandom(8).hex() if STANDARD_INPUT in inputs else ""
    plan = repr(([spec.fingerprint() for spec in specs], types, language, options.endpoint, nonce))
    work = path.with_name(f"{path.name}.building")
    with (
        writing(path, "gazetteer build", read, force=force) as staged,
        replacing(staged or path) as partial,
    ):
        work_file = WorkFile(work, plan, language)
        with closing(work_file):
            filler = _Filler(work_file, types, language, options, jobs)
            for step, spec in enumerate(specs):
                if not work_file.is_done(step):
                    filler.add(step, spec)
            # One dump may bring only the classes for another's items.
            dumps = [spec.name for spec in specs if spec.kind == "dump"]
            if dumps and not work_file.has_items():
                raise BondnerError(
                    f"{dumps[0]} gives no name in the language {language}. "
                    "Is it a dump of Wikidata's items?"
                )
        log.info("Sorting the names.")
        write_sorted_copy(work, partial, types)
    work_file.delete()
    return path


class _Filler:
    def __init__(
        self,
        work_file: WorkFile,
        types: TypeSet | None,
        language: str,
        options: WikidataOptions,
        jobs: int | None,
    ) -> None:
        self._work_file = work_file
        self._types = types or TypeSet()
        self._language = language
        self._options = options
        self._jobs = jobs

    def add(self, step: int, spec: SourceSpec) -> None:
        if spec.kind == "terms":
            self._work_file.add_terms(step, spec, spec.terms(self._types, self._language))
        elif spec.kind == "dump":
            self._add_dump(step, spec)
        elif spec.kind == "wikidata":
            self._add_wikidata(step)
        else:
            path = builtin_path(self._language) if spec.kind == "builtin" else Path(spec.location)
            with closing(Store(path)) as other:
                layers = usable_layers(other, self._types, self._language)
                self._work_file.add_store(step, other, [layer.source for layer in layers])

    def _add_dump(self, step: int, spec: SourceSpec) -> None:
        path = spec.location
        if spec.is_url:
            from gazetteers.sources.dumps.download import download

            path = str(download(spec.location, self._options))
        properties = {INSTANCE_OF, SUBCLASS_OF, OCCUPATION, *self._types.properties}
        self._work_file.add_dump(step, spec, path, properties, self._jobs)

    def _add_wikidata(self, step: int) -> None:
        from gazetteers.sources.wikidata.cache import WikidataCache
        from gazetteers.sources.wikidata.listing import list_types
        from gazetteers.sources.wikidata.queries import can_ask

        cache = WikidataCache(self._options, self._language)
        with closing(cache.store):
            members = list_types(cache, self._types, list(self._types.types))
            names = {n.name for n in cache.store.all_names(cache.source) if n.item in members}
            # Asking for each member's names finds their rivals.
            for batch in batched(sorted(filter(can_ask, names)), 20_000):
                cache.resolve(batch, self._types)
            self._work_file.add_store(
                step, cache.store, [cache.source._replace(coverage="everything")]
            )
