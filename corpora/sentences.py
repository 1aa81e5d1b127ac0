"""The values that travel between packages: documents, sentences and spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct

OUTSIDE = "O"
"""No entity. No type has this name."""


class Stretch(Protocol):
    """Anything that covers some tokens."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Span(Struct, frozen=True):
    """An entity: the tokens `start` up to, but not including, `end`.

    `stand_ins` are other names of its type, which training puts in its place. `scores` is the
    labeller's distribution over the types and "O".
    """

    start: int
    end: int
    label: str
    qid: str | None = None
    source: str | None = None
    score: float | None = None
    stand_ins: tuple[str, ...] = ()
    scores: dict[str, float] | None = None


class Undecided(Struct, frozen=True):
    """Tokens that may be an entity, of one of `types` (empty: of any), with the chance `score`."""

    start: int
    end: int
    reason: str
    types: tuple[str, ...] = ()
    score: float | None = None
    scores: dict[str, float] | None = None


class Document(Struct, frozen=True):
    """Raw text, not yet cut into sentences. A piece of a longer text begins at `offset`.

    Ids may repeat. `serial` goes to each of its sentences, to find the way back by.
    """

    text: str
    id: int | str = 0
    offset: int = 0
    serial: int = 0


class Sentence(Struct, frozen=True):
    """Tokens, where each starts in `text`, and the spans over them.

    `offset` places `text` in the document `doc`. `suspect` marks listed terms that were left
    unlabelled as ordinary words. `after_marker` says that a CoNLL document marker came just
    before, and `lines` are the file's lines that held the sentence. The labeller adds the
    `language`, and whether its types are `exhaustive`: nearly every name is of one of them.
    To a corpus's first sentence it adds the `type_set`, as JSON, which training puts in the model.
    `teacher` marks a sentence that a chat model labelled.
    """

    text: str
    tokens: tuple[str, ...]
    starts: tuple[int, ...]
    spans: tuple[Span, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    suspect: tuple[Span, ...] = ()
    doc: int | str = 0
    offset: int = 0
    after_marker: bool = False
    lines: tuple[int, ...] = ()
    language: str | None = None
    exhaustive: bool | None = None
    serial: int = 0
    type_set: dict[str, Any] | None = None
    teacher: Literal["taught", "held out"] | None = None

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], spans: Iterable[Span] = ()) -> "Sentence":
        """Make a sentence whose text is the tokens with a space between them."""
        starts = []
        position = 0
        for token in tokens:
            starts.append(position)
            position += len(token) + 1
        return cls(" ".join(tokens), tuple(tokens), tuple(starts), tuple(spans))

    @property
    def line(self) -> str:
        """The text on one line, singly spaced."""
        return self.words(0, len(self.tokens))

    def characters(self, span: Stretch) -> tuple[int, int]:
        """Give the start and end of a span as offsets into `text`."""
        last = span.end - 1
        return self.starts[span.start], self.starts[last] + len(self.tokens[last])

    def text_of(self, span: Stretch) -> str:
        """Give the words of a span as they were written."""
        start, end = self.characters(span)
        return self.text[start:end]

    def words(self, start: int, end: int) -> str:
        """Give the text of some tokens on one line, as far as the sentence has them."""
        start, end = max(start, 0), min(end, len(self.tokens))
        return " ".join(self.text_of(Span(start, end, "")).split()) if start < end else ""

    def tokens_at(self, start: int, end: int) -> tuple[int, int]:
        """Give the first token and the one after the last that some characters of `text` touch."""
        return max(bisect_right(self.starts, start) - 1, 0), bisect_left(self.starts, end)

    def line_of(self, index: int) -> int | None:
        """Give the line of the file that held a token."""
        return self.lines[min(index, len(self.lines) - 1)] if self.lines else None


Passage = Document | Sentence


class Layout(NamedTuple):
    """How a file was written. `head` is a table's rows down to its header."""

    format: str = "text"
    suffix: str = ""
    newline: str = "\n"
    has_mark: bool = False
    delimiter: str = ","
    head: tuple[list[str], ...] = ()


class Record(NamedTuple):
    """A row, a line or a file of the input. `columns` name the fields that its passages are of."""

    fields: dict[str, Any]
    passages: tuple[Passage, ...]
    columns: tuple[str, ...] = ("text",)
    file: str | None = None
    layout: Layout = Layout()

    @property
    def document(self) -> tuple[str | None, int | str | None]:
        """Which document it is, or is part of."""
        ids = (one.id if isinstance(one, Document) else one.doc for one in self.passages)
        return self.file, next(ids, None)

    @classmethod
    def of(cls, passage: Passage) -> "Record":
        return cls({"text": passage.text}, (passage,))
