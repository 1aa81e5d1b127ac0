"""A gazetteer's names for other tools."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from corpora import Content, guard_output
from corpora.formats import tsv_line
from corpora.io import StrPath, format_suffix, text_output
from gazetteers import Gazetteer, TypeSet
from gazetteers.lookup import Entry
from gazetteers.store import MARKS, name_key


def export_gazetteer(
    gazetteer: StrPath,
    output: StrPath | None = None,
    format: Literal["tsv", "spacy"] | None = None,
    *,
    types: TypeSet | None = None,
) -> None:
    """Write a TSV that serves as a term list, or patterns for spaCy's EntityRuler (`.jsonl`)."""
    format = format or ("spacy" if format_suffix(output or "") == ".jsonl" else "tsv")
    guard_output(output, Content.PATTERNS if format == "spacy" else Content.TERMS, [gazetteer])
    with Gazetteer(gazetteer, types) as opened, text_output(output) as out:
        out.writelines((_patterns if format == "spacy" else _rows)(opened.entries()))


def _rows(entries: Iterable[Entry]) -> Iterator[str]:
    yield tsv_line(["term", "type", "qid", "source"])
    for _, namesakes in groupby(entries, key=lambda entry: name_key(entry.name)):
        yield from map(
            tsv_line, sorted({(e.name, e.type, e.qid or "", e.source) for e in namesakes})
        )


def _patterns(entries: Iterable[Entry]) -> Iterator[str]:
    for _, group in groupby(entries, key=lambda entry: name_key(entry.name)):
        namesakes = sorted(group, key=lambda entry: entry.sitelinks)
        if all(entry.type not in MARKS for entry in namesakes):
            for entry in {(entry.name, entry.type): entry for entry in namesakes}.values():
                pattern = {"label": entry.type, "pattern": entry.name}
                identified = pattern | {"id": entry.qid} if entry.qid else pattern
                yield json.dumps(identified, ensure_ascii=False) + "\n"
