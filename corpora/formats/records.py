"""A JSON record as a document or a sentence: shared by JSONL and the JSON arrays."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora.formats.source import Source
from corpora.runtime.errors import quoted
from corpora.sentences import Document, Passage, Sentence, Span, Undecided
from corpora.tags import is_tag, spans_from_tags
from corpora.text.tokens import LANGUAGE_CODE, token_bounds

MAX_NESTING = 100
TOO_DEEP = f"JSON is nested deeper than the limit of {MAX_NESTING} levels"

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_TOKEN_KEYS = ("tokens", "str_words", "words")
_TAG_KEYS = ("ner_tags", "tags", "labels")


class _Place(Struct):
    doc: int | float | str | None = None
    offset: int = 0


class _Labels(Struct):
    """Spans as a file holds them, in characters."""

    spans: list[Span] | None = None
    undecided: list[Undecided] | None = None
    suspect: list[Span] | None = None
    language: Any = None
    exhaustive: Any = None

    @property
    def code(self) -> str | None:
        """Other tools have a `language` too, which need not be a code."""
        is_code = re.fullmatch(LANGUAGE_CODE, str(self.language))
        return str(self.language) if is_code else None


def check_nesting(json_text: str) -> None:
    if json_text.count("[") + json_text.count("{") > MAX_NESTING:
        brackets = re.findall(r"[][{}]", _STRING.sub("", json_text))
        if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > MAX_NESTING:
            raise ValueError(TOO_DEEP)


def to_passage(record: object, source: Source, line: int) -> Passage:
    """Read one record. A malformed one raises `ValueError` or `msgspec.ValidationError`."""
    if not isinstance(record, dict):
        raise ValueError('a record must be an object with "text" or "tokens"')
    fields = {key.lower(): value for key, value in record.items() if value is not None}
    text_key = (source.options.text_column or "text").lower()
    text, tokens = fields.get(text_key), _first(fields, _TOKEN_KEYS)
    if text is None and tokens is None and text_key in map(str.lower, record):
        text = ""  # A null is how exports write an empty cell.
    if not isinstance(text, str) and (tokens is None or text is not None):
        keys = quoted(list(record), 200)
        raise ValueError(f'the record needs a string "text" or a list "tokens"; it has {keys}')
    if isinstance(fields.get("id"), int | str):
        fields.setdefault("doc", fields["id"])
    place = msgspec.convert(fields, _Place, strict=False)
    doc = next(source.doc_numbers) if place.doc is None else place.doc
    if isinstance(doc, float):
        doc = int(doc) if doc.is_integer() else str(doc)
    if tokens is None and source.tags == "ignore":
        return Document(str(text), doc, place.offset)
    labels = (
        _Labels() if source.tags == "ignore" else msgspec.convert(fields, _Labels, strict=False)
    )
    if tokens is None:
        sentence = _tokenised_at(str(text), labels)
    else:
        sentence = _aligned(text, msgspec.convert(tokens, list[str]))
    if source.tags != "ignore":
        sentence = _labelled(sentence, labels, _first(fields, _TAG_KEYS), source.tags == "strict")
    return replace(sentence, doc=doc, offset=place.offset, lines=(line,))


def _first(fields: dict[str, Any], keys: Iterable[str]) -> Any:
    return next((fields[key] for key in keys if key in fields), None)


def _aligned(text: str | None, tokens: list[str]) -> Sentence:
    """Find the tokens in the text. Where they are not in it, the tokens make the text."""
    if text is None:
        return Sentence.from_tokens(tokens)
    joined = Sentence.from_tokens(tokens)
    if joined.text == text:
        return joined
    starts, position = [], 0
    for token in tokens:
        if (start := text.find(token, position)) < 0:
            return joined
        starts.append(start)
        position = start + len(token)
    return Sentence(text, joined.tokens, tuple(starts))


def _tokenised_at(text: str, labels: _Labels) -> Sentence:
    """Tokenise so that no token crosses the edge of a span."""
    spans: list[Span | Undecided] = [*(labels.spans or ()), *(labels.undecided or ())]
    edges = {edge for span in spans for edge in (span.start, span.end) if 0 < edge < len(text)}
    bounds = [
        (left + start, left + end)
        for left, right in pairwise([0, *sorted(edges), len(text)])
        for start, end in token_bounds(text[left:right], labels.code)
    ]
    return Sentence(text, tuple(text[a:b] for a, b in bounds), tuple(a for a, _ in bounds))


def _labelled(sentence: Sentence, labels: _Labels, tags: object, strict: bool) -> Sentence:
    if tags is None and labels.spans is None:
        raise ValueError('the record has no labels: it needs "ner_tags" or "spans"')
    spans = tuple(sorted((_in_tokens(sentence, s) for s in labels.spans or ()), key=_extent))
    if any(a.end > b.start for a, b in pairwise(spans)):
        raise ValueError("two spans overlap, which BIO tags cannot express")
    if bad := [span.label for span in spans if not is_tag(f"B-{span.label}")]:
        raise ValueError(f"{quoted(bad[0])} cannot be the name of a type")
    if tags is not None:
        if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
            raise ValueError('tags must be a list of strings such as "B-PER", not of numbers')
        if len(tags) != len(sentence.tokens):
            raise ValueError(f"the record has {len(sentence.tokens)} tokens but {len(tags)} tags")
        tagged = spans_from_tags(tags, strict=strict)
        if labels.spans is None:
            spans = tagged
        elif list(map(_extent, tagged)) != list(map(_extent, spans)):
            raise ValueError('"spans" and "ner_tags" disagree; mend one, or remove it')
    undecided = tuple(_in_tokens(sentence, span) for span in labels.undecided or ())
    suspect = tuple(_in_tokens(sentence, span) for span in labels.suspect or ())
    exhaustive = labels.exhaustive if isinstance(labels.exhaustive, bool) else None
    sentence = replace(sentence, language=labels.code, exhaustive=exhaustive)
    return replace(sentence, spans=spans, undecided=undecided, suspect=suspect)


def _extent(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label


def _in_tokens(sentence: Sentence, span: Any) -> Any:
    """Turn character offsets into token positions. Spaces at a span's edges are forgiven."""
    first = bisect_left(sentence.starts, span.start)
    end = bisect_left(sentence.starts, span.end)
    if end < len(sentence.tokens) and not sentence.tokens[end] and sentence.starts[end] == span.end:
        end += sentence.text[span.end - 1 : span.end] == " " or first == end
    moved = replace(span, start=first, end=end)
    if span.start >= 0 and first < end and span.end <= len(sentence.text):
        covered = sentence.text[span.start : span.end]
        if sentence.text_of(moved).strip() == covered.strip():
            return moved
    cause = f"the span {span.start}-{span.end} does not lie on whole tokens of the text"
    if not unicodedata.is_normalized("NFC", sentence.text):
        cause += ". Its accents are decomposed; were the offsets counted before that?"
    raise ValueError(cause)
