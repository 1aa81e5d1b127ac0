"""What every format is given, and what it supplies."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import chain, count
from typing import Literal, NamedTuple

from corpora.formats.notes import Notes
from corpora.io.decoding import decode_lines, without_end
from corpora.io.streams import StrPath, display_name, format_suffix, read_blocks
from corpora.runtime.errors import BondnerError, input_error
from corpora.sentences import Layout, Record

InputFormat = Literal[
    "text", "conll", "conllu", "brat", "pubtator", "jsonl", "json", "csv", "tsv",
    "html", "markdown", "parquet", "xlsx", "docx", "pdf", "hipe", "webanno", "bioc",
]  # fmt: skip
Split = Literal["auto", "line", "paragraph", "file"]
TagRule = Literal["ignore", "conlleval", "strict", "gold"]
"""`gold` is as `conlleval`, but takes no task that nobody finished."""

HEAD_LINES, _HEAD_CHARACTERS = 2_000, 200_000
MAX_WHOLE_BYTES = 1_000_000_000
"""Of a file that is read whole."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read input files. The defaults work each choice out from the file.

    Args:
        format: The input's format.
        split: What makes a document in a text file: a line, a paragraph or the file.
        text_column: The columns or JSON keys that hold the text.
        encoding: The text's encoding.
        token_column: In a file of columns, that of the tokens, from 1.
        tag_column: Likewise, that of the tags.
        tag_names: The tags that numbers stand for, from 0.
        skip_unreadable: Go on without the files that cannot be read.
    """

    format: InputFormat | None = None
    split: Split = "auto"
    text_column: str | Sequence[str] | None = None
    encoding: str | None = None
    token_column: int | None = None
    tag_column: int | None = None
    tag_names: Sequence[str] | None = None
    skip_unreadable: bool = False

    @property
    def text_columns(self) -> list[str]:
        chosen = self.text_column or ()
        return list(dict.fromkeys([chosen] if isinstance(chosen, str) else chosen))


@dataclass
class Source:
    """An open file. `doc_numbers` and `notes` run on across the files of a corpus."""

    path: StrPath
    options: ReadOptions = field(default_factory=ReadOptions)
    tags: TagRule = "ignore"
    doc_numbers: Iterator[int] = field(default_factory=count)
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        self.name = self.notes.file = display_name(self.path)
        self.suffix = format_suffix(self.path)
        self.wants_labels = self.tags != "ignore"
        self.tag_names = dict(enumerate(self.options.tag_names or ()))
        blocks = read_blocks(self.path)
        self.opening = next(blocks, b"")
        newline = "\r\n" if b"\r\n" in self.opening.replace(b"\0", b"") else "\n"
        has_mark = self.opening.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE))
        self.layout = Layout(suffix=self.suffix, newline=newline, has_mark=has_mark)
        self._blocks = chain([self.opening], blocks)
        self._lines = decode_lines(self._blocks, self.name, self.options.encoding, self.notes.count)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, by which a format is judged."""
        return list(map(without_end, self._ended_head))

    @property
    def lines(self) -> Iterator[str]:
        return map(without_end, self.ended_lines)

    @property
    def ended_lines(self) -> Iterator[str]:
        """The lines with their own ends, which inside a table's cell are part of the text."""
        return chain(self._ended_head, self._lines)

    @cached_property
    def _ended_head(self) -> list[str]:
        head, size = list[str](), 0
        while len(head) < HEAD_LINES and size < _HEAD_CHARACTERS:
            if (line := next(self._lines, None)) is None:
                break
            head.append(line)
            size += len(line)
        return head

    def opens_with(self, pattern: str) -> bool:
        return bool(re.match(pattern, "\n".join(line[:500] for line in self.head[:50]).lstrip()))

    def whole(self) -> io.BytesIO:
        content = io.BytesIO()
        for block in self._blocks:
            if content.tell() + content.write(block) > MAX_WHOLE_BYTES:
                raise self.error(None, f"it is larger than the limit of {MAX_WHOLE_BYTES:,} bytes")
        content.seek(0)
        return content

    def error(self, line: int | None, cause: object) -> BondnerError:
        return input_error(self.name, line, str(cause))


class Fit(IntEnum):
    """How well a file's start suits a format. The right extension adds `BY_NAME`."""

    NO = 0
    MAYBE = 1
    BY_NAME = 2
    YES = 4


class Format(NamedTuple):
    """A format that `is_binary` is judged by `Source.opening`, before any text is decoded."""

    name: InputFormat
    suffixes: tuple[str, ...]
    fit: Callable[[Source], Fit]
    read: Callable[[Source], Iterator[Record]]
    has_labels: bool = False
    is_binary: bool = False
