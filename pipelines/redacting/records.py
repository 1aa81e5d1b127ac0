"""A record without its entities, and without the fields in which tools repeat them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from corpora import Passage, Record, Sentence, Span
from corpora.formats import TAG_KEYS
from corpora.text import token_bounds
from pipelines.redacting.mentions import Mention, without

_OURS = ("type_set", "suspect", "undecided", "ner")
_OFFSET_KEYS = frozenset(("start", "start_offset", "char_interval"))
_NAMING_KEYS = frozenset(("label", "labels", "type", "text", "extraction_text"))


def redacted(record: Record, mentions: Mapping[str, Sequence[Mention]]) -> Record:
    """`mentions` are by column, in order."""
    fields = {key: value for key, value in record.fields.items() if not _is_annotation(key, value)}
    passages = list(record.passages)
    for number, (column, passage) in enumerate(zip(record.columns, passages, strict=False)):
        if not mentions[column]:
            continue
        fields[column] = without(passage.text, mentions[column])
        passages[number] = sentence = _sentence(passage, mentions[column])
        for key in [key for key, value in fields.items() if _are_tokens(value, passage)]:
            count, fields[key] = len(fields[key]), sentence.tokens
            for name in TAG_KEYS:
                if isinstance(fields.get(name), list) and len(fields[name]) == count:
                    del fields[name]
    return record._replace(fields=fields, passages=tuple(passages))


def other_texts(record: Record) -> Iterable[tuple[str, str]]:
    """Give the fields that were not redacted, as text."""
    return ((key, str(value)) for key, value in record.fields.items() if key not in record.columns)


def _is_annotation(key: str, value: Any) -> bool:
    """Spans quote the text, and their offsets no longer hold."""
    spans = (one for one in value if isinstance(one, dict)) if isinstance(value, list) else ()
    has_spans = any(_OFFSET_KEYS & span.keys() and _NAMING_KEYS & span.keys() for span in spans)
    return has_spans or (key in _OURS and isinstance(value, list | dict))


def _are_tokens(value: Any, passage: Passage) -> bool:
    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text))

    is_strings = isinstance(value, list) and all(isinstance(one, str) for one in value)
    return is_strings and letters("".join(value)) == letters(passage.text)


def _sentence(passage: Passage, mentions: Sequence[Mention]) -> Sentence:
    if not isinstance(passage, Sentence):
        starts, ends = zip(*token_bounds(passage.text), strict=True)
        words = tuple(passage.text[start:end] for start, end in zip(starts, ends, strict=True))
        passage = Sentence(passage.text, words, starts)
    tokens, spans, position = list[str](), [], 0
    for mention in mentions:
        first, stop = passage.tokens_at(mention.start, mention.end)
        tokens += passage.tokens[position:first]
        spans.append(Span(len(tokens), len(tokens) + 1, mention.label))
        tokens.append(f"[{mention.label}]")
        position = stop
    return Sentence.from_tokens([*tokens, *passage.tokens[position:]], spans)
