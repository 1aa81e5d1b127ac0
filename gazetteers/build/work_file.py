"""The first half of a build: every source's rows, appended to a file that survives a kill."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path

from corpora.io import display_name, read_blocks
from corpora.runtime import batched, log, progress
from gazetteers.sources.dumps.reading import BLOCK_BYTES, Position, read_dump
from gazetteers.sources.specs import SourceSpec, shareable
from gazetteers.sources.terms import Term
from gazetteers.store.database import COLUMNS, Source, Store
from gazetteers.store.rows import Item, Name, NameKind, Rows, item_for

BLOCKS_A_COMMIT = 8
RAW = "raw_"
"""The prefix of the staged tables. They have no index, since appending is far faster."""


class WorkFile:
    def __init__(self, path: Path, plan: str, language: str) -> None:
        """Continue the build in `path` if it followed the same `plan`, else begin again."""
        self._language = language
        self.store = Store(path, writable=True)
        if self.store.meta("plan") != plan:
            with self.store.transaction():
                for table in ("meta", "sources"):
                    self.store.connection.execute(f"DELETE FROM {table}")
                for table, columns in COLUMNS.items():
                    self.store.connection.execute(f"DROP TABLE IF EXISTS {RAW}{table}")
                    self.store.connection.execute(f"CREATE TABLE {RAW}{table} ({columns})")
                self.store.set_meta("plan", plan)
        else:
            log.info("Resuming the build in %s.", path)

    def close(self) -> None:
        """Keep the file only if a later build could take something from it."""
        try:
            keys = self.store.query("SELECT 1 FROM meta WHERE key LIKE 'done%'")
            is_useful = any([*keys, *self.store.query(f"SELECT 1 FROM {RAW}names LIMIT 1")])
        finally:
            self.store.close()
        if not is_useful:
            self.delete()

    def delete(self) -> None:
        for suffix in ("", "-journal"):
            Path(f"{self.store.path}{suffix}").unlink(missing_ok=True)

    def is_done(self, step: int) -> bool:
        return self.store.meta(f"done {step}") is not None

    def has_items(self) -> bool:
        return any(self.store.query(f"SELECT 1 FROM {RAW}names WHERE item > 0 LIMIT 1"))

    def add_terms(self, step: int, spec: SourceSpec, terms: Iterable[Term]) -> None:
        with self.store.transaction():
            add_term_list(self.store, spec, terms, RAW)
            self.store.set_meta(f"done {step}", "")

    def add_dump(
        self, step: int, spec: SourceSpec, path: str, properties: set[int], jobs: int | None
    ) -> None:
        store, key = self.store, f"position {step}"
        if store.meta(key) is None:
            with store.transaction():
                new = Source.new(spec.name, spec.origin, self._language, "everything")
                added = store.put_source(new._replace(properties=tuple(sorted(properties))))
                store.set_meta(key, json.dumps([added.id, 0, 0]))
        source_id, *start = json.loads(store.meta(key) or "")
        source = next(source for source in store.sources() if source.id == source_id)
        last, blocks = Position(*start), read_blocks(path, BLOCK_BYTES)
        parsed = read_dump(blocks, display_name(path), self._language, properties, last, jobs)
        with progress(f"Reading {spec.name}", "lines") as advance:
            advance(last.lines)
            for group in batched(parsed, BLOCKS_A_COMMIT):
                position = group[-1][1]
                with store.transaction():
                    for rows, _ in group:
                        store.add(source, rows, RAW)
                    store.set_meta(key, json.dumps([source_id, *astuple(position)]))
                advance(position.lines - last.lines)
                last = position
        with store.transaction():
            store.set_meta(f"done {step}", "")

    def add_store(self, step: int, other: Store, sources: Sequence[Source]) -> None:
        with self.store.transaction():
            for source in sources:
                copy = self.store.put_source(source._replace(id=0, origin=shareable(source.origin)))
                for table, columns in COLUMNS.items():
                    sql = f"SELECT {columns.removesuffix(', source')} FROM {table} WHERE source = ?"
                    self.store.insert(table, copy, other.query(sql, source.id), RAW)
            self.store.set_meta(f"done {step}", "")


def add_term_list(
    store: Store, spec: SourceSpec, terms: Iterable[Term], prefix: str = ""
) -> Source:
    source = store.put_source(Source.new(spec.name, spec.origin, "mul", "everything"))
    types = {spec.type} if spec.type else set()
    count = 0
    for batch in batched(terms, 50_000):
        store.add(source, _rows(batch), prefix)
        types.update(term.type for term in batch)
        count += len(batch)
    if not count:
        log.warning("%s holds no terms, so it labels nothing.", spec.location)
    return store.put_source(source._replace(term_types=tuple(sorted(types))))


def _rows(terms: list[Term]) -> Rows:
    names = [Name(own.key, own.name, item_for(own.id), NameKind.TERM, own.type) for own in terms]
    labelled = (Item(name.item, label=own.id) for name, own in zip(names, terms, strict=True))
    return Rows(names, items=[item for item in labelled if item.id < 0])
