"""Prodigy's tasks. Only what the annotator accepted is a label."""

import re
from typing import Any

import msgspec

from corpora.formats.source import Source
from corpora.sentences import Span
from corpora.tags import NOT_LABELLED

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
    kept = [span for span in spans if span.get("answer") not in _REFUSED]
    record = {**record, "spans": kept}
    return record | {"undecided": _other_words(record)} if _is_binary(record, spans) else record


def _is_binary(record: dict[str, Any], spans: list[dict[str, Any]]) -> bool:
    """Such a task asked about its spans alone, and not about the rest of the text."""
    if "_view_id" in record:
        return bool(record["_view_id"] == "ner")
    is_suggested = len(spans) == 1 and not {"score", "rank", "priority"}.isdisjoint(spans[0])
    return "answer" in record and is_suggested and "tokens" not in record


def _other_words(record: dict[str, Any]) -> list[dict[str, object]]:
    text = list(str(record.get("text", "")))
    for span in msgspec.convert(record["spans"], list[Span]):
        text[span.start : span.end] = " " * len(text[span.start : span.end])
    words = re.finditer(r"\S+", "".join(text))
    return [{"start": word.start(), "end": word.end(), "reason": NOT_LABELLED} for word in words]
