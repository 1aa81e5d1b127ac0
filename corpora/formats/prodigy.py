"""Prodigy's tasks. Only what the annotator accepted is a label."""

from typing import Any

from corpora.formats.source import Source

_REFUSED = ("reject", "ignore")


def translated(record: dict[str, Any], source: Source) -> dict[str, Any] | None:
    tokens, spans = record.get("tokens"), record.get("spans")
    if isinstance(tokens, list) and tokens and all(isinstance(own, dict) for own in tokens):
        record = {**record, "tokens": [token.get("text") for token in tokens]}
    if not source.wants_labels:
        return record
    if record.get("answer") in _REFUSED:
        source.notes.count("leaving out a task that was rejected or ignored")
        return None
    if spans is None and record.get("answer") == "accept":
        return {**record, "spans": []}
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        return record
    refused = [span for span in spans if span.get("answer") in _REFUSED]
    source.notes.count("leaving out a span that was rejected or ignored", len(refused))
    return (
        {**record, "spans": [span for span in spans if span not in refused]} if refused else record
    )
