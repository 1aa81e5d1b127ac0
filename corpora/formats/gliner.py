"""GLiNER's training data: tokens, and spans that name their first and last token."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

import msgspec

from corpora.formats.source import Source
from corpora.formats.text_fields import has_text
from corpora.runtime.spooling import DiskQueue
from corpora.sentences import Sentence, Span


def translated(record: dict[str, Any], source: Source) -> dict[str, Any]:
    if "tokenized_text" not in record or (has_text(record, source) and not source.wants_labels):
        return record
    sentence = Sentence.from_tokens(msgspec.convert(record["tokenized_text"], list[str]))
    spans = []
    found = record.get("ner") if source.wants_labels else []
    for first, last, label in msgspec.convert(found, list[tuple[int, int, str]]):
        if not 0 <= first <= last < len(sentence.tokens):
            raise ValueError(
                f"the span {first}-{last} is outside the {len(sentence.tokens)} tokens"
            )
        start, end = sentence.characters(Span(first, last + 1, label))
        spans.append({"start": start, "end": end, "label": label})
    return {"id": record.get("id"), "tokens": list(sentence.tokens), "spans": spans}


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    """Each record lists every type, or GLiNER would not learn where one is absent."""
    types: dict[str, None] = {}
    with DiskQueue[Sentence]() as waiting:
        for sentence in sentences:
            types |= dict.fromkeys(span.label for span in sentence.spans)
            waiting.put(sentence)
        out.write("[")
        for index, sentence in enumerate(waiting):
            spans = [[span.start, span.end - 1, span.label] for span in sentence.spans]
            record = {"tokenized_text": sentence.tokens, "ner": spans, "ner_labels": list(types)}
            out.write(("," if index else "") + "\n" + json.dumps(record, ensure_ascii=False))
        out.write("\n]\n")
