"""A gazetteer's names for other tools."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from corpora.formats import tsv_line
from corpora.io import StrPath, format_suffix, text_output
from corpora.outputs import writing
from gazetteers import Gazetteer, TypeSet
from gazetteers.lookup import Entry
from gazetteers.store import name_key
from kbmatch import decided_names


def export_gazetteer(
    gazetteer: StrPath,
    output: StrPath | None = None,
    format: Literal["tsv", "spacy"] | None = None,
    *,
    types: TypeSet | None = None,
    force: bool = False,
) -> None:
    """Write a gazetteer's names as a term list, or as patterns for spaCy's EntityRuler.

    Args:
        gazetteer: Its file.
        output: The file to write, or None for standard output.
        format: By default `spacy` for a `.jsonl` file, and else `tsv`.
        types: The types to read it under; by default, its own.
        force: Replace a file that is not this command's own.
    """
    format = format or ("spacy" if format_suffix(output or "") == ".jsonl" else "tsv")
    with (
        writing(output, "gazetteer export", [gazetteer], force=force) as staged,
        Gazetteer(gazetteer, types) as opened,
        text_output(staged) as out,
    ):
        out.writelines(_patterns(opened) if format == "spacy" else _rows(opened.entries()))


def _rows(entries: Iterable[Entry]) -> Iterator[str]:
    yield tsv_line(["term", "type", "qid", "source"])
    for _, namesakes in groupby(entries, key=lambda entry: name_key(entry.name)):
        yield from map(
            tsv_line, sorted({(e.name, e.type, e.qid or "", e.source) for e in namesakes})
        )


def _patterns(gazetteer: Gazetteer) -> Iterator[str]:
    """spaCy picks any of a name's patterns, so each name gets the one that `label` would decide."""
    groups = groupby(gazetteer.entries(), key=lambda entry: name_key(entry.name))
    names = (name for _, own in groups for name in dict.fromkeys(entry.name for entry in own))
    for name, label, qid in decided_names(gazetteer, names):
        pattern = {"label": label, "pattern": name} | ({"id": qid} if qid else {})
        yield json.dumps(pattern, ensure_ascii=False) + "\n"
