"""Asking for a corpus's names: the commonest first, so that stopping early loses the least."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing

from corpora.runtime import log, progress
from gazetteers.sources.wikidata.cache import NAMES_A_QUERY, WikidataCache
from gazetteers.sources.wikidata.client import RequestsSpentError
from gazetteers.sources.wikidata.service import DUMP
from gazetteers.store.database import NAME_QUESTION
from gazetteers.typesets import TypeSet

_LARGEST_WAVE = 20_000
# For an estimate only. A query of names brings others, for facts and classes.
_REQUESTS_A_BATCH, _FASTEST_SECONDS, _SLOWEST_SECONDS = 2, 1, 5


def ask_for(
    cache: WikidataCache,
    tallies: Iterable[Mapping[str, int]],
    types: TypeSet,
    is_frequent: Callable[[str], bool],
) -> None:
    """Fill the cache for counted spellings, and for the common nouns that rival them."""
    # A database with no name is a temporary file, so the counts need not fit in memory.
    with closing(sqlite3.connect("")) as counts:
        counts.execute("CREATE TABLE counts (name TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID")
        for tally in tallies:
            sql = "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n"
            counts.executemany(sql, tally.items())
        sizes = [(len(w), len(cache.unasked(NAME_QUESTION, w))) for w in _waves(counts)]
        missing = sum(unasked for _, unasked in sizes)
        if missing and not cache.offline:
            _announce(missing)
        try:
            with progress("Asking Wikidata", "names", sum(size for size, _ in sizes)) as advance:
                for wave in _waves(counts):
                    cache.resolve(wave, types)
                    if not cache.offline:  # A rival that is not cached is no name lacking.
                        cache.resolve(set(filter(is_frequent, _in_lower_case(cache, wave))), types)
                    advance(len(wave))
        except RequestsSpentError:
            cache.use.lacking = sum(len(cache.unasked(NAME_QUESTION, w)) for w in _waves(counts))
            log.warning(
                "Stopping at --max-requests, with %s spellings not asked for. A rerun goes on.",
                f"{cache.use.lacking:,}",
            )
    if cache.offline and cache.use.lacking:
        log.warning("Offline: the cache lacks %s names.", f"{cache.use.lacking:,}")


def _in_lower_case(cache: WikidataCache, names: list[str]) -> set[str]:
    known = {own.name for own in cache.known(names) if own.name.istitle()}
    return {name.lower() for name in known.intersection(names)} - {*names}


def _waves(counts: sqlite3.Connection) -> Iterator[list[str]]:
    """Each wave is finished, classes and all, before the next. So the first ones are small."""
    rows, size = counts.execute("SELECT name FROM counts ORDER BY n DESC, name"), NAMES_A_QUERY
    while wave := rows.fetchmany(size):
        yield [name for (name,) in wave]
        size = min(4 * size, _LARGEST_WAVE)


def _announce(spellings: int) -> None:
    requests = _REQUESTS_A_BATCH * math.ceil(spellings / NAMES_A_QUERY) + 10
    least, most = (math.ceil(requests * own / 60) for own in (_FASTEST_SECONDS, _SLOWEST_SECONDS))
    plan = f"Asking Wikidata for {spellings:,} spellings: about {requests:,} requests"
    if most <= 120:
        log.info("%s, in %s.", plan, f"{least} to {most} minutes" if most > 1 else "a minute")
    else:
        log.warning(
            "%s, in %.1f to %.0f hours. --max-requests stops sooner, and a gazetteer serves every "
            "later run: bondner gazetteer build all.db --from %s",
            *(plan, least / 60, most / 60, DUMP),
        )
