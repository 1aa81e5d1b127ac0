"""A Word document as it reads with its tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from corpora.formats import office
from corpora.formats.extras import through_library
from corpora.formats.markup import raised
from corpora.formats.notes import Notes
from corpora.formats.source import Format, Source
from corpora.sentences import Document, Record

MAX_UNPACKED_BYTES = 100_000_000
_PARTS = ("header", "document", "footnotes", "endnotes", "footer")
_PART = re.compile(rf"word/({'|'.join(_PARTS)})(\d{{0,9}})\.xml")
_OBJECT = re.compile(r"word/(diagrams/data|charts/chart|embeddings/|afchunk)")
# Deleted and moved text, a ruby's reading, a text box's second copy, and earlier formatting.
_SKIPPED = frozenset(("del", "moveFrom", "rt", "Fallback", "pPr", "rPrChange"))
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEFT_OUT = {"commentReference": "a comment", "vanish": "some hidden text"}


def read(source: Source) -> Iterator[Record]:
    with through_library(source, "a Word document"), ZipFile(source.whole()) as archive:
        found = filter(None, map(_PART.fullmatch, archive.namelist()))
        parts = sorted((_PARTS.index(m[1]), int(m[2] or 0), m[0]) for m in found)
        if not any(_PARTS[kind] == "document" for kind, *_ in parts):
            raise ValueError("it has no word/document.xml")
        office.refuse_if_large(source, archive, [name for *_, name in parts], MAX_UNPACKED_BYTES)
        objects = sum(bool(_OBJECT.match(name)) for name in archive.namelist())
        source.notes.count("leaving out a chart, a diagram or an embedded file", objects)
        paragraphs, running = list[str](), set[str]()
        for kind, _, name in parts:
            read = _Reader(source.notes).paragraphs_in(archive.open(name))
            if _PARTS[kind] in ("header", "footer"):  # Each section may have its own copy.
                read = [text for text in read if text not in running]
                running.update(read)
            paragraphs += read
    yield Record.of(Document("\n\n".join(paragraphs), next(source.doc_numbers)))


class _Reader:
    """It keeps no tree, so memory follows the text and not its markup."""

    def __init__(self, notes: Notes) -> None:
        self._notes, self._done = notes, list[str]()
        self._open: list[list[str]] = [[]]  # A text box's paragraphs lie inside another.
        self._skipping = 0
        self._in_text = self._is_hidden = self._is_raised = False

    def paragraphs_in(self, part: IO[bytes]) -> list[str]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.ParseFile(part)
        return self._done

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if self._skipping or name in _SKIPPED:
            self._skipping += 1
        elif name == "t":
            self._in_text = True
        elif name == "r":
            self._is_hidden = self._is_raised = False
        elif name == "p":
            self._open.append([])
        elif name in _CHARACTERS:
            self._open[-1].append(_CHARACTERS[name])
        elif name == "vertAlign":
            self._is_raised = "superscript" in attributes.values()
        elif name in _LEFT_OUT and {"0", "false", "off"}.isdisjoint(
            attributes.values() if name == "vanish" else ()
        ):
            self._is_hidden = True
            self._notes.count(f"leaving out {_LEFT_OUT[name]}")

    def _end(self, tag: str) -> None:
        self._in_text = False
        if self._skipping:
            self._skipping -= 1
        elif tag.rpartition(":")[2] == "p" and (text := "".join(self._open.pop()).strip()):
            self._done.append(text)

    def _text(self, text: str) -> None:
        if self._in_text and not self._is_hidden:
            pieces = self._open[-1]
            pieces.append(raised(text, "".join(pieces[-1:])) if self._is_raised else text)


_SUFFIXES = (".docx", ".docm", ".dotx")
FORMAT = Format(
    "docx",
    _SUFFIXES,
    partial(office.fit, suffixes=_SUFFIXES, main_part=b"word/document"),
    read,
    is_binary=True,
)
