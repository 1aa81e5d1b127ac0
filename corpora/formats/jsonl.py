"""JSON Lines: one record a line."""

from collections.abc import Iterable, Iterator
from typing import TextIO

import msgspec

from corpora.formats.json_text import check_nesting, json_line, standard
from corpora.formats.records import to_record
from corpora.formats.source import Fit, Format, Source
from corpora.formats.standoff import in_characters
from corpora.sentences import Record, Sentence
from corpora.tags import tags_from_spans


def fit(source: Source) -> Fit:
    first = next((line for line in source.head if line.strip()), "")
    is_whole = first.rstrip().endswith("}") and source.opens_with(r'\{\s*"[^"]*"\s*:')
    return Fit.YES if is_whole else Fit.NO


def read(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines, 1):
        if line.strip():
            try:
                check_nesting(line)
                fields = msgspec.json.decode(standard(line))
            except (ValueError, msgspec.MsgspecError) as error:
                raise source.error(number, error) from None
            if record := to_record(fields, source, number):
                yield record


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    for sentence in sentences:
        record: dict[str, object] = {
            "doc": sentence.doc,
            "offset": sentence.offset,
            "text": sentence.text,
            "tokens": sentence.tokens,
            "ner_tags": tags_from_spans(len(sentence.tokens), sentence.spans),
            "spans": [in_characters(sentence, span) for span in sentence.spans],
            "undecided": [in_characters(sentence, span) for span in sentence.undecided],
            "suspect": [in_characters(sentence, span) for span in sentence.suspect],
        }
        optional = ("language", "exhaustive", "type_set", "teacher")
        known = {key: getattr(sentence, key) for key in optional}
        record |= {key: value for key, value in known.items() if value is not None}
        out.write(json_line(record))


FORMAT = Format("jsonl", (".jsonl", ".ndjson"), fit, read, has_labels=True)
