"""GLiNER's training data: tokens, and spans that name their first and last token."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

import msgspec

from corpora.formats.source import Source
from corpora.sentences import Sentence, Span


def translated(record: dict[str, Any], source: Source) -> dict[str, Any]:
    if "tokenized_text" not in record:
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
    out.write("[")
    for index, sentence in enumerate(sentences):
        spans = [[span.start, span.end - 1, span.label] for span in sentence.spans]
        record = {"tokenized_text": sentence.tokens, "ner": spans}
        out.write(("," if index else "") + "\n" + json.dumps(record, ensure_ascii=False))
    out.write("\n]\n")
