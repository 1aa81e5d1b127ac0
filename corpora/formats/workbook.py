"""An Excel workbook, whose visible sheets are tables of what their cells show."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any
from zipfile import ZipFile

from corpora.formats import office, table
from corpora.formats.cells import shown
from corpora.formats.delimited import Row
from corpora.formats.extras import through_library
from corpora.formats.source import Format, Source
from corpora.sentences import Record

MAX_UNPACKED_BYTES = 500_000_000
_LONGEST_GAP = 100
_FORMULA = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}f"

SparseRow = tuple[int, dict[int, str]]
"""A row's number, and its filled cells by column."""


def read(source: Source) -> Iterator[Record]:
    with through_library(source, "a workbook"):
        tables = [(sheet.title, *_opened(source, sheet)) for sheet in _visible_sheets(source)]
        tables = [one for one in tables if one[1]]
        with_text = [
            one for one in tables if table.header_place(source, _dense(one[1])) is not None
        ]
        source.notes.count(
            "leaving out a sheet that has no column of text", len(tables) - len(with_text)
        )
        for title, head, rest in with_text or tables[:1]:
            for record in table.records(source, _under_header(source, head, rest)):
                place = (
                    {"sheet": title} if len(with_text) > 1 and "sheet" not in record.fields else {}
                )
                yield record._replace(fields=record.fields | place)


def _visible_sheets(source: Source) -> list[Any]:
    from openpyxl import load_workbook

    archive = ZipFile(content := source.whole())
    parts = [name for name in archive.namelist() if name.endswith(".xml")]
    office.refuse_if_large(source, archive, parts, MAX_UNPACKED_BYTES)
    with warnings.catch_warnings(action="ignore"):
        sheets = load_workbook(content, read_only=True, keep_links=False).worksheets
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    source.notes.count("leaving out a hidden sheet", len(sheets) - len(visible))
    return visible


def _opened(source: Source, sheet: Any) -> tuple[list[SparseRow], Iterator[SparseRow]]:
    rows = _filled_rows(source, sheet)
    return list(islice(rows, table.HEADER_SEARCH_ROWS)), rows


def _filled_rows(source: Source, sheet: Any) -> Iterator[SparseRow]:
    """openpyxl's own rows are filled out to the last formatted cell, so we use its parser."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    class Parser(WorkSheetParser):  # type: ignore[misc]
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            is_unsaved = cell["value"] is None and element.get("t") != "str"
            if is_unsaved and element.find(_FORMULA) is not None:
                source.notes.count("a formula has no value, until a spreadsheet saves the file")
            return cell

    book = sheet.parent
    times = book.epoch, book._date_formats, book._timedelta_formats
    with sheet._get_source() as xml:
        for number, parsed in Parser(xml, sheet._shared_strings, True, *times).parse():
            cells = (ReadOnlyCell(sheet, **cell) for cell in parsed if cell["value"] is not None)
            if filled := {cell.column: shown(cell.value, cell.number_format) for cell in cells}:
                yield number, filled


def _dense(head: list[SparseRow]) -> list[Row]:
    return [(number, list(cells.values())) for number, cells in head]


def _under_header(
    source: Source, head: list[SparseRow], rest: Iterator[SparseRow]
) -> Iterator[Row]:
    """The table ends at the header's last name. Any cell beyond is someone's note."""
    place = table.header_place(source, _dense(head))
    yield from _dense(head[:place])
    if place is None:
        return
    previous, names = head[place]
    columns = sorted({at for _, cells in head[place:] for at in cells if at <= max(names)})
    for number, cells in chain(head[place:], rest):
        if number - previous <= _LONGEST_GAP:
            yield from ((empty, [""] * len(columns)) for empty in range(previous + 1, number))
        source.notes.count(
            "leaving out a cell that is under no header", len(cells.keys() - columns)
        )
        yield number, [cells.get(column, "") for column in columns]
        previous = number


_SUFFIXES = (".xlsx", ".xlsm")
FORMAT = Format(
    "xlsx",
    _SUFFIXES,
    partial(office.fit, suffixes=_SUFFIXES, main_part=b"xl/workbook"),
    read,
    is_binary=True,
)
