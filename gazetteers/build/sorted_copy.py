"""The second half of a build: the staged rows sorted, and cut down to the type set."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gazetteers.lookup.coverage import UNCLASSED_SHARE
from gazetteers.lookup.taxonomy import Role, Taxonomy
from gazetteers.sources.dumps.parsing import REDIRECT
from gazetteers.store.database import Store
from gazetteers.store.rows import HUMAN, INSTANCE_OF, SCHOLARLY_ARTICLE, SUBCLASS_OF, NameKind
from gazetteers.typesets import TypeSet

_CLASS = f"(SELECT item FROM facts WHERE property = {SUBCLASS_OF} UNION SELECT value FROM facts)"
_COPY_FACTS = f"""
    INSERT OR IGNORE INTO facts SELECT fact.item, property, coalesce(target, value), source
    FROM staged.raw_facts AS fact LEFT JOIN redirects ON redirects.item = value
    WHERE property != {REDIRECT} ORDER BY 1, 2, 3"""
_COPY_ITEMS = """
    INSERT INTO items SELECT id, max(sitelinks), max(label),
        CASE WHEN id IN (SELECT item FROM facts WHERE property = 279) THEN max(description) END,
        source
    FROM (SELECT * FROM staged.raw_items UNION ALL
        SELECT item, NULL, name, NULL, source FROM staged.raw_names
        WHERE kind = 0 AND item IN classes)
    GROUP BY id, source HAVING max(sitelinks) OR id < 0 OR id IN classes"""
_COPY_NAMES = "INSERT OR IGNORE INTO names SELECT * FROM staged.raw_names {} ORDER BY 1, 2, 3"
_NO_ARTICLES = f"""AS own WHERE NOT EXISTS (SELECT 1 FROM facts
    WHERE facts.item = own.item AND property = {INSTANCE_OF} AND value = {SCHOLARLY_ARTICLE})"""
_WANTED_NAMES = f"""
    WHERE kind IN ({NameKind.TERM:d}, {NameKind.DEMONYM:d})
    OR item IN (SELECT id FROM roles WHERE wanted)"""
# One rival for each spelling and kind: which of those counts depends on the text to be labelled.
_COPY_RIVALS = """
    INSERT OR IGNORE INTO names SELECT key, name, item, kind, type, source FROM (
        SELECT rival.*, row_number() OVER (
            PARTITION BY key, name, kind, rival.source ORDER BY sitelinks DESC, item) AS place
        FROM staged.raw_names AS rival JOIN roles ON roles.id = item AND NOT wanted
        LEFT JOIN items ON items.id = item AND items.source = rival.source
        WHERE EXISTS (SELECT 1 FROM names WHERE names.key = rival.key))
    WHERE place = 1"""
_UNCLASSED_SHARE = f"""
    SELECT avg(NOT EXISTS (SELECT 1 FROM facts WHERE item = class)) FROM (SELECT value AS class
        FROM facts WHERE property = {INSTANCE_OF} AND item > 0 AND value != {HUMAN} LIMIT 100000)"""
_DROP_UNUSED = (
    "CREATE TEMP TABLE named AS SELECT DISTINCT item FROM names",
    f"DELETE FROM facts WHERE property != {SUBCLASS_OF} AND item NOT IN named",
    "DELETE FROM items WHERE id NOT IN named AND id NOT IN classes",
)


def write_sorted_copy(work_file: Path, output: Path, types: TypeSet | None) -> None:
    """Write the gazetteer. With no type set it keeps all but scholarly articles."""
    store = Store(output, writable=True)
    run = store.connection.execute
    try:
        with store.guarded():
            # The file is renamed into place only when whole, so it needs no journal.
            run("PRAGMA journal_mode = OFF")
            run("PRAGMA synchronous = OFF")
            run("PRAGMA cache_size = -100000")
            run("ATTACH ? AS staged", [str(work_file)])
        with store.transaction():
            _copy_graph(store)
            if types is None:
                run(_COPY_NAMES.format(_NO_ARTICLES))
            else:
                _copy_wanted(store, types)
        if types is not None:
            with store.guarded():
                run("VACUUM main")
    finally:
        store.close()


def _copy_graph(store: Store) -> None:
    run = store.connection.execute
    run("INSERT INTO sources SELECT * FROM staged.sources")
    run("INSERT OR IGNORE INTO asked SELECT * FROM staged.raw_asked")
    run("CREATE TEMP TABLE redirects (item INTEGER PRIMARY KEY, target INTEGER)")
    run(f"REPLACE INTO redirects SELECT item, value FROM raw_facts WHERE property = {REDIRECT}")
    run(_COPY_FACTS)
    run("CREATE TEMP TABLE classes (id INTEGER PRIMARY KEY)")
    run(f"INSERT INTO classes SELECT * FROM {_CLASS}")
    run(_COPY_ITEMS)
    store.set_meta(UNCLASSED_SHARE, str(run(_UNCLASSED_SHARE).fetchone()[0] or 0))


def _copy_wanted(store: Store, types: TypeSet) -> None:
    run = store.connection.execute
    run("CREATE TEMP TABLE roles (id INTEGER PRIMARY KEY, wanted INTEGER)")
    store.connection.executemany("REPLACE INTO roles VALUES (?, ?)", _roles(store, types))
    run(_COPY_NAMES.format(_WANTED_NAMES))
    run(_COPY_RIVALS)
    for statement in _DROP_UNUSED:
        run(statement)
    run("UPDATE sources SET coverage = 'types' WHERE coverage = 'everything' AND term_types = '[]'")
    run("DELETE FROM asked WHERE source NOT IN (SELECT id FROM sources WHERE coverage = 'asked')")
    # The lists themselves are in the file now.
    kept = {name: replace(kind, terms=()) for name, kind in types.types.items()}
    store.set_meta("types", msgspec.json.encode(replace(types, types=kept, path=None)).decode())


def _roles(store: Store, types: TypeSet) -> Iterator[tuple[int, bool]]:
    """Say of each item that can be a meaning of its names whether it is wanted, or a rival."""
    sql = f"SELECT value FROM facts WHERE item = ? AND property = {SUBCLASS_OF}"
    taxonomy = Taxonomy(types, lambda class_id: [row[0] for row in store.query(sql, class_id)])
    has_people = any(kind.person for kind in types.types.values())

    @lru_cache(maxsize=100_000)
    def is_wanted(claims: str) -> bool | None:
        numbers = list(map(int, claims.split(",")))
        typing = taxonomy.classify(0, zip(numbers[::2], numbers[1::2], strict=True))
        if typing.role is Role.NOTHING:
            return None
        return bool(typing.type) or (
            has_people and typing.role in (Role.GIVEN_NAME, Role.FAMILY_NAME)
        )

    # Most items share their claims with many others, so these come as one string, to be cached.
    grouped = "SELECT item, group_concat(property || ',' || value) FROM facts GROUP BY item"
    for item, claims in store.query(grouped):
        if (wanted := is_wanted(claims)) is not None:
            yield item, wanted
    for kind in types.types.values():
        yield from ((int(root[1:]), True) for root in kind.subclass_of)
