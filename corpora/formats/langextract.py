"""LangExtract's documents. An extraction is a label where it was aligned with the text."""

from typing import Any

import msgspec
from msgspec import Struct

from corpora.formats.source import Source


class _Interval(Struct):
    start_pos: int | None = None
    end_pos: int | None = None


class _Extraction(Struct):
    extraction_class: str
    extraction_text: str | None = None
    char_interval: _Interval | None = None
    alignment_status: str | None = None


def translated(record: dict[str, Any], source: Source) -> dict[str, Any]:
    if "extractions" not in record or "text" not in record:
        return record
    record = {"id": record.get("document_id"), **record}
    if not source.wants_labels:
        return record
    spans = []
    for one in msgspec.convert(record["extractions"] or [], list[_Extraction]):
        if one.char_interval and one.char_interval.start_pos is not None:
            start, end = one.char_interval.start_pos, one.char_interval.end_pos
            spans.append({"start": start, "end": end, "label": one.extraction_class})
        else:
            source.notes.count("leaving out an extraction that has no place in the text")
    return {**record, "spans": spans}
