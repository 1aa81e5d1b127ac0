"""Entities under a key of their own: doccano's exports, and our `documents`."""

from typing import Any

from corpora.formats.source import Source
from corpora.formats.text_fields import has_text

_KEYS = ("entities", "label", "labels", "annotations")


def translated(record: dict[str, Any], source: Source) -> dict[str, Any]:
    if isinstance(record.get("data"), str) and not has_text(record, source):
        record = {**record, "text": record["data"]}
    if not source.wants_labels or "spans" in record:
        return record
    lists = {key: record[key] for key in _KEYS if isinstance(record.get(key), list)}
    own = {k: v for k, v in lists.items() if all(isinstance(span, list | dict) for span in v)}
    has_tags = any(
        isinstance(record.get(key), list) and record[key] for key in ("ner_tags", "tags")
    )
    if not own or (has_tags and "tokens" in record):
        return record
    spans = [_span(span, source) for span in max(own.values(), key=len)]
    return {**{key: value for key, value in record.items() if key not in own}, "spans": spans}


def _span(span: list[Any] | dict[str, Any], source: Source) -> dict[str, Any]:
    if isinstance(span, list):
        span = dict(zip(("start", "end", "label"), span, strict=False))
    edges = {edge: span.get(edge, span.get(f"{edge}_offset")) for edge in ("start", "end")}
    if isinstance(label := span.get("label", span.get("type")), int):
        if label not in source.tag_names:
            raise ValueError(f"the label {label} is a number. Name the labels, from 0, with --tags")
        label = source.tag_names[label]
    return {**span, **edges, "label": label}
