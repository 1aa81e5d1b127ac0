"""Cutting raw text into pieces, sentences and tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from corpora.sentences import Document, Passage, Sentence
from corpora.text.scripts import is_unspaced
from corpora.text.tokens import Bounds, token_bounds

PIECE_CHARACTERS = 20_000
CHUNK_CHARACTERS = 60_000
MAX_SENTENCE_TOKENS = 1_000
_UNSPACED_STOPS = "。！？｡"
STOPS = f".!?{_UNSPACED_STOPS}।॥؟۔։።။។"
_CLOSERS = ")]”’」』）》"

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*", re.MULTILINE)
_WIDE_LINE, _FULL_LINE = 50, 0.6
_BREAKS = (re.compile(r"[.!?][\"”’)]?\s+(?=[A-Z])|[。！？।؟]|\n\n"), re.compile(r"\s"))


def pieces(document: Document) -> Iterator[Document]:
    """Cut a long document, between sentences where it has them, else between words."""
    text, start = document.text, 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            middle = start + PIECE_CHARACTERS // 2
            breaks = (pattern.search(text, middle, end) for pattern in _BREAKS)
            end = next((found.end() for found in breaks if found), end)
        yield Document(text[start:end], document.id, document.offset + start, document.serial)
        start = end


def chunks(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Group passages by size alone, so that the number of workers changes no result."""
    chunk: list[Passage] = []
    size = 0
    for passage in passages:
        parts: Iterable[Passage] = pieces(passage) if isinstance(passage, Document) else [passage]
        for part in parts:
            chunk.append(part)
            size += len(part.text) + 1
            if size >= CHUNK_CHARACTERS:
                yield chunk
                chunk, size = [], 0
    if chunk:
        yield chunk


def _sentences_at(document: Document, bounds: Sequence[Bounds]) -> Iterator[Sentence]:
    """Group a document's tokens into sentences, which end at `.`, `!`, `?` or a line's end.

    The lines of hard-wrapped prose run on.
    """
    text, first, ended = document.text, 0, False
    breaks = set(_line_ends(text)) if "\n" in text else set()
    for index, (start, end) in enumerate(bounds):
        if index > first and (ended or breaks or index - first >= MAX_SENTENCE_TOKENS):
            gap = text[bounds[index - 1][1] : start]
            opens = ended and _may_open(text, start, bool(gap))
            is_parted = "\n" in gap and start - len(gap) + gap.index("\n") in breaks
            if opens or is_parted or index - first >= MAX_SENTENCE_TOKENS:
                yield _sentence_at(document, bounds[first:index])
                first, ended = index, False
        token = text[start:end]
        ended = not token.strip(STOPS) or (ended and token in f"\"'{_CLOSERS}")
    if bounds:
        yield _sentence_at(document, bounds[first:])


def _line_ends(text: str) -> Iterator[int]:
    """Give the line breaks that a writer meant, as in a list, an address or a signature."""
    for paragraph in _PARAGRAPH.finditer(text):
        lines, end = paragraph[0].split("\n"), paragraph.start()
        width = max(map(len, lines))
        is_prose = width >= _WIDE_LINE or any(
            line.rstrip(f"\"' \r{_CLOSERS}")[-1:] in STOPS for line in lines
        )
        for line, following in pairwise(lines):
            end += len(line) + 1
            if not _runs_on(line.rstrip(), following.split()[0], width, is_prose):
                yield end - 1
        yield paragraph.end()


def _runs_on(line: str, next_word: str, width: int, is_prose: bool) -> bool:
    is_full = len(line) + 1 + len(next_word) > _FULL_LINE * width
    plain_words = sum(map(str.islower, line.split()))
    if not is_prose:  # Only a clause that breaks off inside a name does.
        return is_full and plain_words > 1 and line.split()[-1].istitle() and next_word.istitle()
    is_text = width >= _WIDE_LINE or plain_words > 0 or is_unspaced(next_word)
    return next_word[0].islower() or (is_full and is_text)


def _may_open(text: str, start: int, after_space: bool) -> bool:
    before = text[max(0, start - 3) : start].rstrip(_CLOSERS)
    is_parted = after_space or before.endswith(tuple(_UNSPACED_STOPS))
    return is_parted and not text[start].islower() and text[start] not in STOPS + _CLOSERS


def _sentence_at(document: Document, bounds: Sequence[Bounds]) -> Sentence:
    text, begin = document.text, bounds[0][0]
    return Sentence(
        text=text[begin : bounds[-1][1]],
        tokens=tuple([text[start:end] for start, end in bounds]),
        starts=tuple([start - begin for start, _ in bounds]),
        doc=document.id,
        offset=document.offset + begin,
        serial=document.serial,
    )


def segment(passages: Iterable[Passage], language: str | None = None) -> Iterator[Sentence]:
    """Cut raw documents into sentences. Sentences pass through as they are."""
    for passage in passages:
        if isinstance(passage, Sentence):
            yield passage
        else:
            for piece in pieces(passage):
                yield from _sentences_at(piece, token_bounds(piece.text, language))
