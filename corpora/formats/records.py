"""A record's fields as documents or a labelled sentence. JSON, tables and Parquet share this."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora.formats import doccano, gliner, label_studio, langextract, prodigy, standoff
from corpora.formats.source import Source
from corpora.formats.tag_names import named_tags
from corpora.formats.text_fields import field_cut_by, text_keys
from corpora.runtime.errors import quoted
from corpora.sentences import Document, Passage, Record, Sentence, Span, Undecided
from corpora.tags import in_scheme, spans_from_tags, usual_tags
from corpora.text.tokens import LANGUAGE_CODE

Fields = dict[str, Any]

# Each gives a record of its tool in our own layout, any other unchanged, and None for no record.
_DIALECTS = (
    label_studio.translated,
    prodigy.translated,
    gliner.translated,
    langextract.translated,
    doccano.translated,
)
_TOKEN_KEYS = ("tokens", "str_words", "words")
TAG_KEYS = ("ner_tags", "tags", "labels")
_BETWEEN_COLUMNS = 2


class _Quoted(Struct):
    text: str | None = None


class _Labels(Struct):
    """Spans as a file holds them, in characters."""

    spans: list[Span] | None = None
    undecided: list[Undecided] = []
    suspect: list[Span] = []
    language: Any = None
    exhaustive: Any = None
    teacher: Any = None
    type_set: dict[str, Any] | None = None


def to_record(raw: object, source: Source, line: int, is_row: bool = False) -> Record | None:
    try:
        return _record(raw, source, line, is_row)
    except (ValueError, OverflowError, msgspec.MsgspecError) as error:
        raise source.error(line, error) from None


def _record(raw: object, source: Source, line: int, is_row: bool) -> Record | None:
    if not isinstance(raw, dict):
        raise ValueError('a record must be an object with "text" or "tokens"')
    fields = label_studio.from_cells(raw) if is_row and source.wants_labels else raw
    for translated in _DIALECTS if source.wants_labels or not is_row else ():
        if (own := translated(fields, source)) is None:
            return None
        fields = own
    lower = {key.lower(): value for key, value in fields.items() if value is not None}
    keys = text_keys(fields, source)
    if source.wants_labels and not keys:
        keys = _labelled_key(fields)
    texts = [_text(fields, key) for key in keys]
    sentence = _given_tokens(lower, texts, source) if len(keys) < 2 else None
    if sentence is None and not keys:
        found = quoted(list(fields), 200)
        raise ValueError(f'the record needs "text" or "tokens", or a --text-column; it has {found}')
    if sentence is None and not source.options.text_columns and keys[0].lower() != "text":
        source.notes.assume(f"reading the column {keys[0]!r} (--text-column overrules)")
    doc, offset = _place(lower, source, is_row)
    if source.wants_labels:
        if len(keys) > 1:
            raise ValueError("labels are of one text; give one --text-column")
        sentence = _labelled(sentence, "".join(texts), _of_column(lower, keys), source)
    passages: list[Passage] = (
        [replace(sentence, doc=doc, offset=offset, lines=(line,))] if sentence else []
    )
    for text in () if sentence else texts:
        passages.append(Document(text, doc, offset))
        offset += len(text) + _BETWEEN_COLUMNS
    shown = label_studio.fields_of(raw, source)
    if sentence and (not keys or sentence.text != texts[0] or keys[0] not in shown):
        keys = ["text" if "text" not in shown else "joined_tokens"]
        shown = {**shown, keys[0]: sentence.text}
    return Record(shown, tuple(passages), tuple(keys))


def _text(fields: Fields, key: str) -> str:
    """A null is how exports write an empty cell."""
    if key not in fields or not isinstance(fields[key], str | None):
        raise ValueError(f"the record needs a string {key!r}; it has {quoted(list(fields), 200)}")
    return fields[key] or ""


def _labelled_key(fields: Fields) -> list[str]:
    """`predict` keeps the input's own keys, so its spans must tell which holds the text."""
    texts = [key for key, value in fields.items() if isinstance(value, str) and " " in value]
    keys = field_cut_by(fields.get("spans"), fields) or texts
    return keys if len(keys) == 1 and fields.keys().isdisjoint(_TOKEN_KEYS) else []


def _of_column(lower: Fields, keys: list[str]) -> Fields:
    """Where several columns were tagged, each entity names its own."""
    if not keys or not isinstance(spans := lower.get("spans"), list):
        return lower
    kept = [s for s in spans if not isinstance(s, dict) or s.get("column", keys[0]) == keys[0]]
    return lower | {"spans": kept}


def _place(lower: Fields, source: Source, is_row: bool) -> tuple[int | str, int]:
    """An `offset` is ours only beside a `doc`. Others use that word for time zones and pages."""
    ids = (lower.get(key) for key in ("doc", "id"))
    doc = next((one for one in ids if isinstance(one, int | float | str) and one != ""), None)
    if isinstance(doc, float):
        doc = int(doc) if doc.is_integer() else str(doc)
    offset = "" if is_row or "doc" not in lower else str(lower.get("offset")).removesuffix(".0")
    return next(source.doc_numbers) if doc is None else doc, int(
        offset
    ) if offset.isdecimal() else 0


def _first(fields: Fields, keys: Iterable[str]) -> Any:
    return next((fields[key] for key in keys if key in fields), None)


def _given_tokens(lower: Fields, texts: list[str], source: Source) -> Sentence | None:
    """Beside a text, a field of that name counts only if it spells the text, or has tags."""
    tokens, text = _first(lower, _TOKEN_KEYS), "".join(texts)
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        if tokens is not None and not texts:
            key = next(key for key in _TOKEN_KEYS if key in lower)
            raise ValueError(f"{key!r} must be a list of strings, not {quoted(tokens)}")
        return None
    joined, tags = Sentence.from_tokens(tokens), _first(lower, TAG_KEYS)
    if joined.text == text or not (text or (texts and source.options.text_columns)):
        return joined
    is_tagged = isinstance(tags, list) and len(tags) == len(tokens) > 0
    is_tagged = is_tagged and (source.wants_labels or all(in_scheme(str(tag)) for tag in tags))
    has_tags = ("ner_tags" in lower or is_tagged) and (
        source.wants_labels or not source.options.text_columns
    )
    starts, position = [], 0
    for token in tokens:
        if (start := text.find(token, position)) < 0:
            return joined if has_tags else None
        if not has_tags and re.search(r"\w", text[position:start]):
            return None
        starts.append(start)
        position = start + len(token)
    is_whole = has_tags or not re.search(r"\w", text[position:])
    return Sentence(text, joined.tokens, tuple(starts)) if is_whole else None


def _labelled(given: Sentence | None, text: str, lower: Fields, source: Source) -> Sentence:
    labels, tags = msgspec.convert(lower, _Labels, strict=False), _first(lower, TAG_KEYS)
    if labels.spans is not None and "ner_tags" not in lower and not given:
        tags = None  # With no tokens, these are the document's own tags.
    if tags is None and labels.spans is None:
        raise ValueError('the record has no labels: it needs "ner_tags" or "spans"')
    # Other tools have a `language` too, which need not be a code.
    language = labels.language if re.fullmatch(LANGUAGE_CODE, str(labels.language)) else None
    sentence = given or standoff.tokenised(text, language)
    said = [own.text for own in msgspec.convert(lower.get("spans", []), list[_Quoted])]
    spans = standoff.checked(sentence.text, labels.spans or [], said, source.notes)
    sentence = standoff.labelled(sentence, spans, labels.undecided, source.notes)
    if tags is not None:
        tagged = _tagged(sentence, tags, source)
        if labels.spans is None:
            sentence = tagged
        elif list(map(_extent, tagged.spans)) != list(map(_extent, sentence.spans)):
            raise ValueError('"spans" and "ner_tags" disagree; mend one, or remove it')
    exhaustive = labels.exhaustive if isinstance(labels.exhaustive, bool) else None
    suspect = standoff.in_tokens(sentence, labels.suspect)
    sentence = replace(sentence, suspect=suspect, type_set=labels.type_set)
    teacher = labels.teacher if labels.teacher in ("taught", "held out") else None
    return replace(sentence, language=language, exhaustive=exhaustive, teacher=teacher)


def _tagged(sentence: Sentence, tags: object, source: Source) -> Sentence:
    if not isinstance(tags, list) or not all(isinstance(tag, str | int) for tag in tags):
        raise ValueError('tags must be a list of strings such as "B-PER"')
    if len(tags) != len(sentence.tokens):
        raise ValueError(f"the record has {len(sentence.tokens)} tokens but {len(tags)} tags")
    usual, missing = usual_tags(named_tags(tags, source))
    spans = spans_from_tags(usual, strict=source.tags == "strict")
    return replace(sentence, spans=spans, undecided=sentence.undecided or missing)


def _extent(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label
