"""The input's own records with their entities: as JSON Lines, or a table's row for each entity."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from msgspec.structs import replace

from corpora.formats.delimited import guarded
from corpora.formats.json_text import json_line
from corpora.runtime.spooling import DiskQueue
from corpora.sentences import Passage, Record, Sentence

Fields = dict[str, Any]

ENTITY_COLUMNS = ("start", "end", "text", "label", "score", "qid")
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")


def is_entity_table(names: Iterable[str]) -> bool:
    """Tell our own tables, whose cells are guarded against being taken for formulas."""
    return {*ENTITY_COLUMNS[:4]} <= {*names}


class Join:
    """Sends records' passages on their way, and joins the sentences that come back to them."""

    def __init__(self, waiting: DiskQueue[Record]) -> None:
        self._waiting = waiting

    def passages(self, records: Iterable[Record]) -> Iterator[Passage]:
        serial = 0
        for record in records:
            own = [
                replace(passage, serial=serial + n) for n, passage in enumerate(record.passages, 1)
            ]
            serial += len(own)
            self._waiting.put(record._replace(passages=tuple(own)))
            yield from own

    def results(self, sentences: Iterable[Sentence]) -> Iterator[tuple[Record, list[Fields]]]:
        """`sentences` come in the passages' order, and some passages give none."""
        rest = iter(sentences)
        ahead = next(rest, None)
        for record in self._waiting:
            found: list[Fields] = []
            for column, passage in zip(record.columns, record.passages, strict=False):
                place = {"column": column} if len(record.columns) > 1 else {}
                while ahead is not None and ahead.serial == passage.serial:
                    found += [own | place for own in _entities(ahead, passage.offset)]
                    ahead = next(rest, None)
            yield record, found


def alone(sentences: Iterable[Sentence]) -> Iterator[tuple[Record, list[Fields]]]:
    """With no input to go back to, each sentence is a record."""
    for own in sentences:
        fields = {"doc": own.doc, "offset": own.offset, "text": own.text}
        yield Record(fields, ()), list(_entities(own, own.offset))


def write_jsonl(results: Iterable[tuple[Record, list[Fields]]], out: TextIO) -> None:
    for record, entities in results:
        out.write(json_line(_beside(record.fields, _file(record) | {"entities": entities})))


def write_table(
    results: Iterable[tuple[Record, list[Fields]]], out: TextIO, dialect: str = "excel"
) -> None:
    """Records may differ in their fields, so the header is known only at the end."""
    columns: dict[str, None] = {}
    with DiskQueue[Fields]() as rows:
        for number, (record, entities) in enumerate(results):
            others = {key: v for key, v in record.fields.items() if key not in record.columns}
            has_id = not {"id", "doc"}.isdisjoint(map(str.lower, others))
            place = _file(record) | ({} if has_id else {"doc": number})
            blank = dict.fromkeys(["column"] * (len(record.columns) > 1) + [*ENTITY_COLUMNS])
            shared = _beside(others, place | blank)
            columns |= dict.fromkeys(shared)
            for entity in entities:
                rows.put(shared | entity)
        header = [*(name for name in columns if name not in ENTITY_COLUMNS), *ENTITY_COLUMNS]
        table = csv.writer(out, dialect)
        table.writerow(map(cell, header))
        table.writerows([cell(row.get(name)) for name in header] for row in rows)


def _entities(sentence: Sentence, origin: int) -> Iterator[Fields]:
    for span in sentence.spans:
        start, end = (sentence.offset - origin + edge for edge in sentence.characters(span))
        values = (start, end, sentence.text_of(span), span.label, span.score, span.qid)
        yield {k: v for k, v in zip(ENTITY_COLUMNS, values, strict=True) if v is not None}


def _file(record: Record) -> Fields:
    return {"file": record.file} if record.file else {}


def _beside(fields: Fields, ours: Fields) -> Fields:
    """A field of the input that has one of our names is kept under another."""
    kept = {}
    for key, value in fields.items():
        name = key
        while name in ours or (name != key and name in fields):
            name = f"input_{name}"
        kept[name] = value
    return kept | ours


def cell(value: object) -> str:
    text = json_line(value).strip() if isinstance(value, list | dict) else str(value)
    return "" if value is None else text if _NUMBER.fullmatch(text) else guarded(text)
