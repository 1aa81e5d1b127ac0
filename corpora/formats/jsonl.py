"""JSON Lines: one record a line."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

import msgspec

from corpora.formats.records import check_nesting, to_passage
from corpora.formats.source import Source
from corpora.sentences import Passage, Sentence, Span, Undecided
from corpora.tags import tags_from_spans

# Some tools split lines at these, even inside a string.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def read(source: Source) -> Iterator[Passage]:
    for number, line in enumerate(source.lines, 1):
        if line.strip():
            try:
                check_nesting(line)
                yield to_passage(msgspec.json.decode(line), source, number)
            except (ValueError, msgspec.MsgspecError) as error:
                raise source.error(number, error) from None


def write(sentences: Iterable[Sentence], out: TextIO) -> None:
    for sentence in sentences:
        record: dict[str, object] = {
            "doc": sentence.doc,
            "offset": sentence.offset,
            "text": sentence.text,
            "tokens": sentence.tokens,
            "ner_tags": tags_from_spans(len(sentence.tokens), sentence.spans),
            "spans": [_in_characters(sentence, span) for span in sentence.spans],
            "undecided": [_in_characters(sentence, span) for span in sentence.undecided],
            "suspect": [_in_characters(sentence, span) for span in sentence.suspect],
        }
        known = {"language": sentence.language, "exhaustive": sentence.exhaustive}
        record |= {key: value for key, value in known.items() if value is not None}
        line = json.dumps(record, ensure_ascii=False)
        out.write((line if line.isascii() else line.translate(_LINE_SEPARATORS)) + "\n")


def _in_characters(sentence: Sentence, span: Span | Undecided) -> dict[str, object]:
    fields = {k: v for k, v in msgspec.structs.asdict(span).items() if v is not None}
    if not fields.get("stand_ins"):
        fields.pop("stand_ins", None)
    fields["start"], fields["end"] = sentence.characters(span)
    return fields
