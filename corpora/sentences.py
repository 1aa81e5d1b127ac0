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
    """An entity in a sentence.

    Args:
        start: Its first token.
        end: The token after its last.
        label: Its type.
        qid: Its Wikidata item, or a term list's own id.
        source: The source that is credited with it.
        score: The chance that it is right.
        stand_ins: Other names of its type, which training puts in its place.
        scores: The labeller's distribution over the types and "O".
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
    """Tokens that may be an entity.

    Args:
        start: The first token.
        end: The token after the last.
        reason: Why they are undecided.
        types: The types that they may have; if none are named, any.
        score: The chance that they are an entity.
        scores: The labeller's distribution over the types and "O".
    """

    start: int
    end: int
    reason: str
    types: tuple[str, ...] = ()
    score: float | None = None
    scores: dict[str, float] | None = None


class Document(Struct, frozen=True):
    """Raw text, not yet cut into sentences.

    Args:
        text: The text.
        id: Its sentences' `doc`. Ids may repeat.
        offset: Where it begins, if it is a piece of a longer text.
        serial: A number that goes to each of its sentences, to find the way back by.
    """

    text: str
    id: int | str = 0
    offset: int = 0
    serial: int = 0


class Sentence(Struct, frozen=True):
    """Tokens, and the spans over them.

    Args:
        text: The sentence as it was written.
        tokens: Its words and marks.
        starts: Where each token starts in `text`.
        spans: Its entities.
        undecided: The spans that may be entities.
        suspect: Listed terms that were left unlabelled as ordinary words.
        doc: The id of its document.
        offset: Where `text` starts in that document.
        after_marker: Whether a CoNLL document marker came just before.
        lines: The file's lines that held it.
        language: The language's code, such as en or pt-br.
        exhaustive: Whether nearly every name is of one of the types.
        serial: That of its `Document`.
        type_set: On a corpus's first sentence, the type set as JSON, which training puts in the
            model.
        teacher: Set where a chat model labelled it.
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
        """Make a sentence whose text is the tokens with a space between them.

        Args:
            tokens: Its words and marks.
            spans: Its entities.
        """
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
        """Give the start and end of a span as offsets into `text`.

        Args:
            span: Anything with a `start` and an `end` in tokens.
        """
        last = span.end - 1
        return self.starts[span.start], self.starts[last] + len(self.tokens[last])

    def text_of(self, span: Stretch) -> str:
        """Give the words of a span as they were written.

        Args:
            span: Anything with a `start` and an `end` in tokens.
        """
        start, end = self.characters(span)
        return self.text[start:end]

    def words(self, start: int, end: int) -> str:
        """Give the text of some tokens on one line, as far as the sentence has them."""
        start, end = max(start, 0), min(end, len(self.tokens))
        return " ".join(self.text_of(Span(start, end, "")).split()) if start < end else ""

    def tokens_at(self, start: int, end: int) -> tuple[int, int]:
        """Give the first token and the one after the last that some characters of `text` touch.

        Args:
            start: The first character.
            end: The character after the last.
        """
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
