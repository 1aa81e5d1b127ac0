"""Writing records back in the layout that they came in."""

import csv
from collections.abc import Iterable
from typing import TextIO

from corpora.formats import conll
from corpora.formats.documents import cell, is_entity_table
from corpora.formats.json_text import json_line
from corpora.io.streams import StrPath, format_suffix
from corpora.runtime.errors import BondnerError
from corpora.runtime.spooling import DiskQueue
from corpora.sentences import Layout, Record, Sentence

_WRITTEN = ("csv", "tsv", "jsonl", "json", "conll")
_WRITTEN_AS = {name: name for name in _WRITTEN} | {
    "xlsx": "csv",
    "parquet": "jsonl",
    **dict.fromkeys(("conllu", "hipe", "webanno"), "conll"),
    "bioc": "jsonl",
}
_BY_SUFFIX = {f".{name}": name for name in _WRITTEN} | {".txt": "text", ".ndjson": "jsonl"}
_NOT_WRITTEN = (
    ".xlsx",
    ".xlsm",
    ".docx",
    ".pdf",
    ".parquet",
    ".pq",
    ".html",
    ".htm",
    ".xml",
    ".spacy",
)


def layout_for(first: Record | None, path: StrPath | None) -> Layout:
    """Give the first record's own layout, unless the path's extension names another format."""
    given, suffix = first.layout if first else Layout(), format_suffix(path or "")
    nearest = _WRITTEN_AS.get(given.format, "text")
    if suffix in _NOT_WRITTEN:
        fitting = next(suffix for suffix, name in _BY_SUFFIX.items() if name == nearest)
        raise BondnerError(f"cannot write {path}: bondner writes no {suffix} files. Use {fitting}")
    is_same_kind = first and first.layout.suffix == suffix
    wanted = nearest if is_same_kind else _BY_SUFFIX.get(suffix, nearest)
    return (
        given
        if wanted == given.format
        else Layout(wanted, delimiter="\t" if wanted == "tsv" else ",")
    )


def write_like(records: Iterable[Record], layout: Layout, out: TextIO) -> None:
    out.write("\ufeff" * layout.has_mark)
    if layout.format in ("csv", "tsv"):
        _write_table(records, layout, out)
    elif layout.format == "conll":
        conll.write(map(_sentence_of, records), out)
    elif layout.format == "json":
        out.write("[")
        for number, record in enumerate(records):
            out.write(("," if number else "") + layout.newline + json_line(record.fields).rstrip())
        out.write(f"{layout.newline}]{layout.newline}")
    else:
        for record in records:
            lines = json_line(record.fields) if layout.format == "jsonl" else _text_of(record)
            out.write(lines.replace("\r\n", "\n").replace("\n", layout.newline))


def _text_of(record: Record) -> str:
    if record.fields.keys() - {*record.columns, "id"}:
        raise BondnerError("plain text has no place for the other fields; write .jsonl or .csv")
    return "".join(f"{record.fields[column] or ''}\n" for column in record.columns)


def _sentence_of(record: Record) -> Sentence:
    if not (record.passages and isinstance(sentence := record.passages[0], Sentence)):
        raise BondnerError("only tokenised input can be written as CoNLL; write .txt or .jsonl")
    return sentence


def _write_table(records: Iterable[Record], layout: Layout, out: TextIO) -> None:
    """A table's own cells stay as they were. Any others must not become formulas."""
    names: dict[str, None] = {}
    with DiskQueue[Record]() as waiting:
        for record in records:
            names |= dict.fromkeys(record.fields)
            waiting.put(record._replace(passages=()))
        table = csv.writer(out, delimiter=layout.delimiter, lineterminator=layout.newline)
        is_as_read = layout.head and len(layout.head[-1]) == len(names)
        table.writerows(layout.head if is_as_read else [map(cell, names)])
        for record in waiting:
            values = [record.fields.get(name) for name in names]
            is_table = record.layout.format in ("csv", "tsv") and not is_entity_table(names)
            table.writerow(values if is_table else map(cell, values))
