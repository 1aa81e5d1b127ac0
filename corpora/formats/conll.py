"""Column files: a token a line with its tag, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from msgspec.structs import replace

from corpora.formats.columns import MARKER, AmbiguousError, Layout, cells
from corpora.formats.source import Fit, Format, ReadOptions, Source
from corpora.formats.tag_names import is_number, named_tags
from corpora.runtime.errors import quoted
from corpora.sentences import Record, Sentence
from corpora.tags import TagError, spans_from_tags, tags_from_spans, usual_tags

_MARKER_ROW = "-DOCSTART- -X- O O"
_LONGEST_ROW = 1_000
_PREFIX = re.compile(r"^[a-z]{2,6}(-[a-z]+)*:(?=.)")
_END = "\n"
"""No line of a file is this."""

Row = tuple[int, str, str | None]
"""A line's number, token and tag."""


def fit(source: Source) -> Fit:
    options = source.options
    is_told = source.wants_labels and (options.token_column or options.tag_column)
    if is_told or source.opens_with("-DOCSTART-"):
        return Fit.YES
    if source.opens_with(r'[\[{]\s*["{]|(#.*\n)*1(\t.*){9}') or (
        options.text_columns and not source.wants_labels
    ):
        return Fit.NO
    return fit_of_lines(source.head, options, source.wants_labels)


def fit_of_lines(head: list[str], options: ReadOptions, wants_labels: bool = False) -> Fit:
    head = [line[:_LONGEST_ROW] for line in head]
    layout = Layout.of(head, options, wants_labels=False)
    lines = [
        line
        for line in head
        if line.strip() and not layout.is_comment(line) and not MARKER.match(line)
    ]
    rows = [layout.pair(line) for line in lines[layout.has_header :]]
    good = sum(layout.is_tag(tag) and " " not in token for token, tag in rows)
    if rows and good > 0.8 * len(rows) and not all(is_number(tag or "") for _, tag in rows):
        return Fit.YES
    return Fit.MAYBE if wants_labels and (good or layout.tag is not None) else Fit.NO


def read(source: Source) -> Iterator[Record]:
    layout = _layout(source)
    prefix = _has_language_prefixes(source, layout)
    rows: list[Row] = []
    doc, after_marker, awaits_header, numbered = None, False, layout.has_header, ""
    for number, line in enumerate(chain(source.lines, [_END]), 1):
        is_marker = MARKER.match(line)
        is_row = bool(line.strip() and any(cells(line, layout.separator))) and not is_marker
        if is_row and (layout.is_comment(line) or awaits_header):
            awaits_header &= layout.is_comment(line)
            continue
        own = layout.sentence_number(line) if is_row else ""
        is_gap = not is_row and (layout.sentence is None or is_marker or line == _END)
        if rows and (is_gap or own not in ("", numbered)):
            doc = next(source.doc_numbers) if doc is None else doc
            sentence = _sentence(source, rows, bool(layout.bare_types))
            yield Record.of(replace(sentence, doc=doc, after_marker=after_marker))
            rows, after_marker = [], False
        if is_row:
            token, tag = layout.pair(line)
            rows.append((number, _PREFIX.sub("", token) if prefix else token, tag))
            numbered = own or numbered
        elif is_marker:
            doc, after_marker = None, True


def write(sentences: Iterable[Sentence], out: TextIO, *, markers: bool = False) -> None:
    """Write IOB2 rows. With `markers`, every document opens with one."""
    doc = None
    for sentence in sentences:
        if sentence.after_marker or (markers and sentence.doc != doc):
            out.write(f"{_MARKER_ROW}\n\n")
        doc = sentence.doc
        if rows := "".join(_rows(sentence)):
            out.write(f"{rows}\n")


def _rows(sentence: Sentence) -> Iterator[str]:
    """Split tokens at whitespace, which would displace the columns."""
    opens = False
    tags = tags_from_spans(len(sentence.tokens), sentence.spans)
    for token, tag in zip(sentence.tokens, tags, strict=True):
        opens = opens or tag[0] == "B"
        for word in token.split():
            yield f"{word}\tO\n" if tag == "O" else f"{word}\t{'B' if opens else 'I'}{tag[1:]}\n"
            opens = False


def _has_language_prefixes(source: Source, layout: Layout) -> bool:
    """WikiANN writes "en:" before every token."""
    tokens = [layout.pair(line)[0] for line in source.head if line.strip()]
    if has_them := len(tokens) > 1 and all(map(_PREFIX.match, tokens)):
        source.notes.assume("each token opens with its language's code, which is left out")
    return has_them


def _layout(source: Source) -> Layout:
    try:
        layout = Layout.of(source.head, source.options, source.wants_labels)
    except AmbiguousError as error:
        raise source.error(None, error) from None
    if max(layout.token, layout.tag or 0) >= layout.width:
        raise source.error(None, f"it has only {layout.width} columns")
    if source.wants_labels and any(re.search(r"\[\d+\]$", tag) for tag in layout.bare_types):
        cause = "these are WebAnno's tags. Keep its #FORMAT line, and pass no --input-format"
        raise source.error(None, cause)
    if layout.width > 2 or layout.token:
        tags = (
            f", and tags in column {layout.tag + 1}"
            if source.wants_labels and layout.tag is not None
            else ""
        )
        source.notes.assume(f"tokens are in column {layout.token + 1}{tags}")
    return layout


def _sentence(source: Source, rows: list[Row], bare: bool) -> Sentence:
    lines, tokens, tags = zip(*rows, strict=True)
    sentence = replace(Sentence.from_tokens(tokens), lines=(*lines, lines[-1] + 1))
    if not source.wants_labels:
        return sentence
    for number, token, tag in rows:
        if tag is None:
            cause = f"the token {quoted(token)} has no tag. --tag-column says where tags are"
            raise source.error(number, cause)
    try:
        usual, missing = usual_tags(named_tags(tags, source) if bare else list(tags), bare)
        spans = spans_from_tags(usual, strict=source.tags == "strict")
    except ValueError as error:
        raise source.error(
            lines[error.index if isinstance(error, TagError) else 0], error
        ) from None
    return replace(sentence, spans=spans, undecided=missing)


_SUFFIXES = (".conll", ".bio", ".iob", ".iob2", ".bioes", ".tsv", ".csv")
FORMAT = Format("conll", _SUFFIXES, fit, read, has_labels=True)
