"""What every reader is given."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Literal

from corpora.runtime.errors import BondnerError, input_error

InputFormat = Literal["text", "conll", "jsonl", "json", "csv", "tsv"]
Split = Literal["auto", "line", "paragraph", "file"]
TagRule = Literal["ignore", "conlleval", "strict", "gold"]
"""`gold` is as `conlleval`, but takes no task that nobody finished."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read input files. The defaults work each choice out from the file."""

    format: InputFormat | None = None
    split: Split = "auto"
    text_column: str | None = None
    encoding: str | None = None


@dataclass
class Source:
    """An open file. `doc_numbers` runs on across the files of a corpus."""

    name: str
    lines: Iterator[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    tags: TagRule = "ignore"
    doc_numbers: Iterator[int] = field(default_factory=count)

    def peek(self, most: int = 300) -> list[str]:
        """Give the first lines, and leave them to be read again."""
        head = list(islice(self.lines, most))
        self.lines = chain(head, self.lines)
        return head

    def error(self, line: int | None, cause: object) -> BondnerError:
        return input_error(self.name, line, str(cause))
