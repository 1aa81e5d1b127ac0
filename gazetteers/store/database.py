"""The SQLite file that is both a gazetteer and a Wikidata cache."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from weakref import WeakSet

from corpora import BondnerError
from gazetteers.store.rows import Item, Name, Rows

if TYPE_CHECKING:
    from sqlite_utils import Database

FORMAT_VERSION = 1
_PATIENCE_SECONDS = 60
_APPLICATION_ID = int.from_bytes(b"bNER")

NAME_QUESTION = "name"
"""In the table `asked`: which items bear this spelling?"""

Coverage = Literal["everything", "types", "asked"]
"""What a source is complete for: all its names, the file's type set, or the rows of `asked`."""

COLUMNS = {
    "names": "key, name, item, kind, type, source",
    "facts": "item, property, value, source",
    "items": "id, sitelinks, label, description, source",
    "asked": "question, subject, source",
}
# Each of these is its own index, which halves the file.
_LARGE_TABLES = (
    """CREATE TABLE names (key TEXT, name TEXT, item INTEGER, kind INTEGER, type TEXT,
        source INTEGER, PRIMARY KEY (key, name, item, kind, type, source)) WITHOUT ROWID""",
    """CREATE TABLE facts (item INTEGER, property INTEGER, value INTEGER, source INTEGER,
        PRIMARY KEY (item, property, value, source)) WITHOUT ROWID""",
    """CREATE TABLE items (id INTEGER, sitelinks INTEGER, label TEXT, description TEXT,
        source INTEGER, PRIMARY KEY (id, source)) WITHOUT ROWID""",
    """CREATE TABLE asked (question TEXT, subject TEXT, source INTEGER,
        PRIMARY KEY (question, subject, source)) WITHOUT ROWID""",
)
_ANY_OF = "IN (SELECT value FROM json_each(?))"


class Source(NamedTuple):
    """Where some of a gazetteer's rows came from.

    Args:
        id: Its number in the file.
        name: What labels show as their source.
        origin: An endpoint, or a file's name.
        language: The language of its names, or `mul` for any.
        date: When it was added.
        coverage: Whether it has everything, some types, or only what was asked for.
        properties: The Wikidata properties that it has.
        term_types: For a term list, its types.
    """

    id: int
    name: str
    origin: str
    language: str
    date: str
    coverage: Coverage
    properties: tuple[int, ...] = ()
    term_types: tuple[str, ...] = ()

    @classmethod
    def new(cls, name: str, origin: str, language: str, coverage: Coverage) -> "Source":
        return cls(0, name, origin, language, date.today().isoformat(), coverage)


class Store:
    def __init__(self, path: Path, *, writable: bool = False) -> None:
        """Open a file, creating it if `writable`."""
        self.path = path
        if writable:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise BondnerError(f"{path}: no such gazetteer")
        with self.guarded():
            # Even a reader asks for write access: it may have to roll back a killed writer.
            uri = f"{file_uri(path.resolve())}?mode={'rwc' if writable else 'rw'}"
            self.connection = sqlite3.connect(
                uri, timeout=_PATIENCE_SECONDS, isolation_level=None, uri=True
            )
            _opened.add(self)
            if writable and not self.db.table_names():
                self._create()
            self._check_format()

    @cached_property
    def db(self) -> "Database":
        """Only writers need sqlite-utils, which is slow to import where pandas is installed."""
        from sqlite_utils import Database

        return Database(self.connection, execute_plugins=False)

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn SQLite's errors into messages."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise BondnerError(
                    f"cannot write {self.path}: {error}. Is the disk full?"
                ) from None
            if "locked" in str(error) or "open" in str(error) or "readonly" in str(error):
                raise BondnerError(f"cannot use {self.path}: {error}") from None
            raise BondnerError(
                f"{self.path} is corrupt or is not a gazetteer ({error}). "
                "Build it again; a cache can simply be deleted"
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing. The lock is taken at once, so that two writers queue."""
        with self.guarded(), self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def query(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Run SQL. A collection among the parameters arrives as a JSON array."""
        bound = [
            json.dumps(list(value)) if isinstance(value, list | set | tuple | dict) else value
            for value in parameters
        ]
        with self.guarded():
            yield from self.connection.execute(sql, bound)

    def meta(self, key: str) -> str | None:
        return next(self.query("SELECT value FROM meta WHERE key = ?", key), [None])[0]

    def set_meta(self, key: str, value: str) -> None:
        self.db.table("meta").insert({"key": key, "value": value}, replace=True)

    def sources(self) -> list[Source]:
        return [
            Source._make([*row[:-2], *(tuple(json.loads(listed)) for listed in row[-2:])])
            for row in self.query("SELECT * FROM sources ORDER BY id")
        ]

    def put_source(self, source: Source) -> Source:
        """Add a source, or update the one with its id."""
        source = source._replace(id=source.id or 1 + len(self.sources()))
        self.db.table("sources").insert(source._asdict(), replace=True)
        return source

    def add(self, source: Source, rows: Rows, prefix: str = "") -> None:
        for table in ("names", "facts", "items"):
            self.insert(table, source, getattr(rows, table), prefix)

    def insert(
        self, table: str, source: Source, rows: Iterable[Sequence[object]], prefix: str = ""
    ) -> None:
        blanks = "?," * COLUMNS[table].count(",")
        sql = f"INSERT OR IGNORE INTO {prefix}{table} VALUES ({blanks} {source.id:d})"
        self.connection.executemany(sql, rows)

    def names(self, keys: Collection[str], source: Source) -> list[Name]:
        sql = f"SELECT key, name, item, kind, type FROM names WHERE key {_ANY_OF} AND source = ?"
        return list(map(Name._make, self.query(sql, list(keys), source.id)))

    def all_names(self, source: Source) -> Iterator[Name]:
        sql = "SELECT key, name, item, kind, type FROM names WHERE source = ? ORDER BY key"
        return map(Name._make, self.query(sql, source.id))

    def names_from(self, key: str, source: Source, most: int) -> list[Name]:
        sql = """SELECT key, name, item, kind, type FROM names
            WHERE key >= ? AND +source = ? ORDER BY key LIMIT ?"""
        return list(map(Name._make, self.query(sql, key, source.id, most)))

    def facts(
        self, items: Collection[int], sources: Sequence[int]
    ) -> dict[int, set[tuple[int, int]]]:
        """Give each item's pairs of property and value."""
        sql = f"SELECT item, property, value FROM facts WHERE item {_ANY_OF} AND +source {_ANY_OF}"
        found = defaultdict(set)
        for item, property_id, value in self.query(sql, list(items), list(sources)):
            found[item].add((property_id, value))
        return found

    def items(self, ids: Collection[int], sources: Sequence[int]) -> dict[int, Item]:
        sql = f"""SELECT id, max(sitelinks), max(label), max(description) FROM items
            WHERE id {_ANY_OF} AND +source {_ANY_OF} GROUP BY id"""
        return {row[0]: Item._make(row) for row in self.query(sql, list(ids), list(sources))}

    def asked(self, question: str, subjects: Iterable[object], sources: Sequence[int]) -> set[str]:
        """Give those of the subjects, as text, about which the question has been answered."""
        sql = f"""SELECT subject FROM asked
            WHERE question = ? AND subject {_ANY_OF} AND +source {_ANY_OF}"""
        return {
            row[0] for row in self.query(sql, question, list(map(str, subjects)), list(sources))
        }

    def _create(self) -> None:
        with self.transaction():
            if not self.db.table_names():  # Another process may have come first.
                self.db.table("meta").create({"key": str, "value": str}, pk="key")
                columns: dict[str, Any] = {**dict.fromkeys(Source._fields, str), "id": int}
                self.db.table("sources").create(columns, pk="id")
                for statement in _LARGE_TABLES:
                    self.connection.execute(statement)
                self.connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self.connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _check_format(self) -> None:
        if next(self.query("PRAGMA application_id"))[0] != _APPLICATION_ID:
            raise BondnerError(f"{self.path} is not a bondner gazetteer or cache")
        if (version := next(self.query("PRAGMA user_version"))[0]) > FORMAT_VERSION:
            raise BondnerError(
                f"{self.path} has format {version}, newer than {FORMAT_VERSION}. Upgrade bondner"
            )


_opened = WeakSet[Store]()


def close_stores_in(folder: Path) -> None:
    """Windows deletes no open file, and a lookup that was cut short never closed its own."""
    for store in [own for own in _opened if own.path.parent == folder]:
        with suppress(sqlite3.ProgrammingError):  # Another thread's.
            store.close()


def cache_state(path: Path) -> tuple[object, ...]:
    """Give a value that changes when a cache is added to, deleted or made anew."""
    if not path.is_file():
        return ()
    with closing(Store(path)) as store:
        counts = (next(store.query(f"SELECT count(*) FROM {table}")) for table in COLUMNS)
        return *store.sources(), *counts


def file_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a network share's goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
