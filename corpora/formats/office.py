"""Excel workbooks, whose sheets are tables, and Word documents."""

import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any
from zipfile import ZipFile

from corpora.formats import table
from corpora.formats.extras import through_library
from corpora.formats.source import MAX_WHOLE_BYTES, Fit, Format, Source
from corpora.sentences import Document, Record

_ZIP = b"PK\x03\x04"


def read_workbook(source: Source) -> Iterator[Record]:
    with through_library(source, "a workbook"), warnings.catch_warnings(action="ignore"):
        from openpyxl import load_workbook

        sheets = load_workbook(_unpackable(source), read_only=True, data_only=True).worksheets
    heads = []
    with through_library(source, "a workbook"):
        for sheet in sheets:
            sheet.reset_dimensions()  # Some writers state them wrongly.
            rows = enumerate((list(map(_shown, row)) for row in sheet.values), 1)
            heads.append((list(islice(rows, 20)), rows))
        with_text = [own for own in heads if table.header_place(source, own[0]) is not None]
        others = sum(bool(head) for head, _ in heads) - len(with_text)
        source.notes.count("leaving out a sheet that has no column of text", others)
        for head, rest in with_text or heads[:1]:
            blank = [""] * max((len(row) for _, row in head), default=0)
            padded = ((number, row + blank[len(row) :]) for number, row in chain(head, rest))
            yield from table.records(source, padded)


def read_word(source: Source) -> Iterator[Record]:
    with through_library(source, "a Word document"):
        import docx

        # Tracked insertions, tables and text boxes have paragraphs and runs at any depth.
        body = docx.Document(_unpackable(source)).element.body
        own = "[not(ancestor::*[local-name() = 'Fallback'])]"
        paragraphs = [
            "".join(run.text for run in p.xpath("./w:r | ./*[not(self::w:r)]//w:r")).strip()
            for p in body.xpath(f".//w:p{own}")
        ]
    yield Record.of(Document("\n\n".join(filter(None, paragraphs)), next(source.doc_numbers)))


def _unpackable(source: Source) -> io.BytesIO:
    content = source.whole()
    if sum(member.file_size for member in ZipFile(content).infolist()) > MAX_WHOLE_BYTES:
        raise source.error(None, f"it unpacks to more than the limit of {MAX_WHOLE_BYTES:,} bytes")
    return content


def _shown(cell: Any) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return "" if cell is None else str(cell)


def _fit(source: Source, suffixes: tuple[str, ...], folder: bytes) -> Fit:
    is_named = source.suffix in suffixes or folder in source.opening
    return Fit.YES if source.opening.startswith(_ZIP) and is_named else Fit.NO


_WORKBOOKS, _DOCUMENTS = (".xlsx", ".xlsm"), (".docx",)
XLSX = Format(
    "xlsx", _WORKBOOKS, lambda s: _fit(s, _WORKBOOKS, b"xl/workbook"), read_workbook, is_binary=True
)
DOCX = Format(
    "docx", _DOCUMENTS, lambda s: _fit(s, _DOCUMENTS, b"word/document"), read_word, is_binary=True
)
