"""CoNLL: a token a line, its tag in the last column, a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from msgspec.structs import replace

from corpora.formats.source import Source
from corpora.runtime.errors import quoted
from corpora.sentences import Sentence
from corpora.tags import TagError, is_tag, spans_from_tags, tags_from_spans

MARKER = "-DOCSTART- -X- O O"
_MARKER = re.compile(r"\s*(-*doc[-_]?start-*|#\s*newdoc)(\s|$)", re.IGNORECASE)
_HEADER = re.compile(r"(token|word)s?\s.*(tag|label|ner)s?\s*", re.IGNORECASE)


def looks_like(head: list[str]) -> bool:
    rows = [_columns(line) for line in head if line.strip() and not line.startswith("#")]
    tagged = sum(1 < len(row) <= 5 and is_tag(row[-1]) for row in rows)
    return tagged > 0.6 * len(rows) or any(line.startswith("-DOCSTART-") for line in head[:1])


def read(source: Source) -> Iterator[Sentence]:
    layout = _Layout.of(source.peek())
    rows: list[tuple[int, list[str]]] = []
    doc, after_marker = None, False
    for number, line in enumerate(_with_closing_blank(source.lines), 1):
        is_marker = _MARKER.match(line)
        if line.strip() and not is_marker:
            if not layout.is_comment(line) and not (number == 1 and _HEADER.fullmatch(line)):
                rows.append((number, _columns(line)[layout.token_column :] or [line]))
            continue
        if rows:
            doc = next(source.doc_numbers) if doc is None else doc
            yield replace(_sentence(source, rows), doc=doc, after_marker=after_marker)
            rows, after_marker = [], False
        if is_marker:
            doc, after_marker = None, True


def write(sentences: Iterable[Sentence], out: TextIO, *, markers: bool = False) -> None:
    """Write IOB2 rows. With `markers`, every document opens with one."""
    doc = None
    for sentence in sentences:
        if sentence.after_marker or (markers and sentence.doc != doc):
            out.write(f"{MARKER}\n\n")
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


@dataclass(frozen=True)
class _Layout:
    width: int
    token_column: int

    @classmethod
    def of(cls, head: list[str]) -> "_Layout":
        lines = [line for line in head if line.strip() and not _MARKER.match(line)]
        rows = [_columns(line) for line in lines if not line.startswith("#")]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 2
        numbered = width > 2 and rows[0][0] == "1" and all(row[0].isdigit() for row in rows)
        return cls(width, token_column=int(numbered))

    def is_comment(self, line: str) -> bool:
        """Tell `# a remark` from the rows of `#` and of hashtags."""
        if not line.startswith("#"):
            return False
        columns = _columns(line)
        if "\t" in line.strip():
            return line.startswith("# ") and not is_tag(columns[-1])
        return len(columns) != self.width or (self.width > 1 and not is_tag(columns[-1]))


def _columns(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" in line:
        return [column.strip(" ") for column in line.split("\t")]
    return [column for column in line.split(" ") if column]


def _with_closing_blank(lines: Iterable[str]) -> Iterator[str]:
    yield from lines
    yield ""


def _sentence(source: Source, rows: list[tuple[int, list[str]]]) -> Sentence:
    lines = tuple(number for number, _ in rows)
    sentence = Sentence.from_tokens([columns[0] for _, columns in rows])
    if source.tags != "ignore":
        for number, columns in rows:
            if len(columns) < 2:
                raise source.error(number, f"the token {quoted(columns[0])} has no tag")
        try:
            tags = [columns[-1] for _, columns in rows]
            spans = spans_from_tags(tags, strict=source.tags == "strict")
        except TagError as error:
            raise source.error(lines[error.index], error) from None
        sentence = replace(sentence, spans=spans)
    return replace(sentence, lines=(*lines, lines[-1] + 1))
