"""Spans that are given as offsets into a text: checking them, and placing them on tokens."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict, replace

from corpora.formats.notes import Notes
from corpora.runtime.errors import quoted
from corpora.sentences import Document, Sentence, Span, Undecided
from corpora.tags import is_tag
from corpora.text.segmenting import segment
from corpora.text.spelling import plain
from corpora.text.tokens import token_bounds

Marked = Span | Undecided

# How many units other tools count for a character.
_UNITS: dict[str, Callable[[str], int]] = {
    "UTF-16 units": lambda character: 1 + (character > "\uffff"),
    "characters, and two for a line end": lambda character: 1 + (character == "\n"),
    "UTF-16 units, and one for a line end": lambda character: (
        (character != "\r") + (character > "\uffff")
    ),
    "characters, and one for a line end": lambda character: character != "\r",
    "UTF-8 bytes": lambda character: len(character.encode(errors="replace")),
}
_START = attrgetter("start")
_INSIDE_WORD = re.compile("[0-9A-Za-zÀ-ԯ]{2}")


def checked(
    text: str, spans: Sequence[Span], said: Sequence[str | None], notes: Notes
) -> list[Span]:
    """Where spans come with their own text, find the way of counting that gives it."""

    def misfit(own: Sequence[Span]) -> tuple[Span, str] | None:
        pairs = ((span, words) for span, words in zip(own, said, strict=True) if words is not None)
        return next((p for p in pairs if _bare(text[p[0].start : p[0].end]) != _bare(p[1])), None)

    if not (wrong := misfit(spans)):
        return list(spans)
    for unit, size in _UNITS.items():
        at = {edge: index for index, edge in enumerate(accumulate(map(size, text), initial=0))}
        moved = [replace(s, start=at.get(s.start, 0), end=at.get(s.end, 0)) for s in spans]
        if not misfit(moved):
            notes.assume(f"its offsets count {unit}")
            return moved
    span, words = wrong
    found = quoted(text[span.start : span.end])
    raise ValueError(
        f"the span {span.start}-{span.end} should be {quoted(words)}, but the text there is "
        f"{found}. Was the text changed after it was labelled?"
    )


def tokenised(text: str, language: str | None) -> Sentence:
    bounds = token_bounds(text, language)
    return Sentence(text, tuple(text[a:b] for a, b in bounds), tuple(a for a, _ in bounds))


def labelled(
    sentence: Sentence, spans: Iterable[Span], doubts: Sequence[Undecided], notes: Notes
) -> Sentence:
    """Put spans in characters on a sentence. A token is split where a span ends inside it."""
    kept = longest(spans, notes)
    marked: list[Marked] = [*kept, *doubts]
    edges = sorted({edge for span in marked for edge in (span.start, span.end)})
    split = split_at(sentence, edges)
    cuts = {*split.starts} - {*sentence.starts}
    if inside := sum(bool(_INSIDE_WORD.match(sentence.text, cut - 1)) for cut in cuts):
        if not unicodedata.is_normalized("NFC", sentence.text):
            raise ValueError(
                "a span ends inside a word. The text's accents are decomposed; "
                "were the offsets counted before that?"
            )
        notes.count("a span starts or ends inside a word; check the offsets", inside)
    return replace(split, spans=in_tokens(split, kept), undecided=in_tokens(split, doubts))


def sentences_of(whole: Sentence) -> Iterator[Sentence]:
    """Cut a labelled document into sentences, though never inside a span."""
    marked: list[Marked] = [*whole.spans, *whole.undecided]
    inside = {index for span in marked for index in range(span.start + 1, span.end)}
    firsts = {bisect_left(whole.starts, own.offset) for own in segment([Document(whole.text)])}
    marked.sort(key=_START)
    for first, stop in pairwise(sorted({0, *(firsts - inside), len(whole.tokens)})):
        begin, end = whole.characters(Span(first, stop, ""))
        own = marked[bisect_left(marked, first, key=_START) : bisect_left(marked, stop, key=_START)]
        moved: list[Marked] = [replace(s, start=s.start - first, end=s.end - first) for s in own]
        yield replace(
            whole,
            text=whole.text[begin:end],
            tokens=whole.tokens[first:stop],
            starts=tuple(start - begin for start in whole.starts[first:stop]),
            spans=tuple(span for span in moved if isinstance(span, Span)),
            undecided=tuple(span for span in moved if isinstance(span, Undecided)),
            offset=whole.offset + begin,
        )


def longest(spans: Iterable[Span], notes: Notes) -> list[Span]:
    """Tags cannot nest, so of spans that overlap, the longest stays."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if not is_tag(f"B-{span.label}"):
            raise ValueError(f"{quoted(span.label)} cannot be the name of a type")
        place = bisect_left(kept, span.start, key=_START)
        if any(
            s.start < span.end and span.start < s.end for s in kept[max(0, place - 1) : place + 1]
        ):
            notes.count("leaving out a span that overlaps a longer one")
        else:
            kept.insert(place, span)
    return kept


def in_tokens(sentence: Sentence, spans: Iterable[Any]) -> tuple[Any, ...]:
    """Turn character offsets into token positions. Spaces at a span's edges are forgiven."""
    tokens, starts, text, placed = sentence.tokens, sentence.starts, sentence.text, []
    for span in spans:
        first, end = bisect_left(starts, span.start), bisect_left(starts, span.end)
        if end < len(tokens) and not tokens[end] and starts[end] == span.end:
            end += text[span.end - 1 : span.end] == " " or first == end
        placed.append(replace(span, start=first, end=end))
        is_inside = span.start >= 0 and first < end and span.end <= len(text)
        if not is_inside or _bare(sentence.text_of(placed[-1])) != _bare(
            text[span.start : span.end]
        ):
            raise ValueError(f"the span {span.start}-{span.end} does not lie on tokens of the text")
    return tuple(placed)


def in_characters(sentence: Sentence, span: Marked) -> dict[str, object]:
    fields = {key: value for key, value in asdict(span).items() if value is not None}
    if not fields.get("stand_ins"):
        fields.pop("stand_ins", None)
    fields["start"], fields["end"] = sentence.characters(span)
    return fields


def split_at(sentence: Sentence, edges: list[int]) -> Sentence:
    tokens, starts = [], []
    for start, token in zip(sentence.starts, sentence.tokens, strict=True) if edges else ():
        end = start + len(token)
        inner = edges[bisect_left(edges, start + 1) : bisect_left(edges, end)]
        for left, right in pairwise([start, *inner, end]):
            tokens.append(sentence.text[left:right])
            starts.append(left)
    return replace(sentence, tokens=tuple(tokens), starts=tuple(starts)) if edges else sentence


def _bare(text: str) -> str:
    """Label Studio writes a line break in a span's text as a backslash and an n."""
    return "".join(unicodedata.normalize("NFC", plain(text)).replace("\\n", "").split())
