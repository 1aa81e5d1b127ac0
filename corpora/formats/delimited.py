"""Rows of CSV and TSV, as spreadsheets save and open them."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from corpora.formats.source import Source
from corpora.io.decoding import MAX_LINE_CHARACTERS, without_end
from corpora.runtime.errors import BondnerError

Row = tuple[int, list[str]]

TEXT_COLUMNS = ("text", "sentence", "content", "body", "document")
_FORMULA = re.compile(r"'*[=+\-@]")
_INSIDE_QUOTES = re.compile(r'(?:[^"]|"")*+')
_SAMPLE_LINES = 300
_MOST_LINES_A_ROW = 100_000


def rows(source: Source, delimiter: str) -> Iterator[Row]:
    """Give each row with its line. `delimiter` is what the name suggests."""
    return _rows(source, source.ended_lines, delimiter)


def first_rows(source: Source, delimiter: str) -> list[Row]:
    """Look at the start of a file, which may end in mid-row, without using it up."""
    found: list[Row] = []
    with suppress(BondnerError):
        found += _rows(source, iter(source.head[:_SAMPLE_LINES]), delimiter)
    return found


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))


def tsv_line(cells: Iterable[object]) -> str:
    """Write a row in which a spreadsheet sees no formula. `unguarded` reads a cell back."""
    texts = (guarded(" ".join(str(cell).split())) for cell in cells)
    csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="\n").writerow(texts)
    return line.getvalue()


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell.lstrip()) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _rows(source: Source, lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    head, line = source.head[:_SAMPLE_LINES], 1
    if declared := re.fullmatch(r"sep=([^\"\r\n ])", head[0]) if head else None:
        line, _ = 2, next(lines)
    delimiter = declared[1] if declared else _find_delimiter(head, delimiter)
    source.layout = source.layout._replace(delimiter=delimiter)
    if delimiter == "\t":
        yield from _tab_rows(lines, line, _usual_tabs(head))
        return
    # Spaces after the separator are layout only if some row has them throughout, as a header would.
    is_spaced = any(0 < own.count(delimiter) == own.count(f"{delimiter} ") for own in head[:3])
    reader, first = _reader(lines, delimiter, is_spaced), line
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except (csv.Error, ValueError) as error:
        raise source.error(line, f"broken quoting in this row ({error})") from None


def _usual_tabs(head: list[str]) -> int:
    counts = Counter(line.count("\t") for line in head if "\t" in line and '"' not in line)
    return next((tabs for tabs, _ in counts.most_common(1)), head[0].count("\t") if head else 0)


def _tab_rows(lines: Iterator[str], number: int, tabs: int) -> Iterator[Row]:
    """TSV is as often written with no quoting at all, so each row is judged by itself."""
    ahead = deque[str]()

    def line_at(index: int) -> str | None:
        while len(ahead) <= index and (line := next(lines, None)) is not None:
            ahead.append(line)
        return without_end(ahead[index]) if index < len(ahead) else None

    while (first := line_at(0)) is not None:
        cells, length = _quoted_row([first]) if '"' in first else None, 1
        is_whole = tabs and first.count("\t") == (line_at(1) or "").count("\t") == tabs
        if cells is None and not is_whole and re.search(r'(^|\t)"', first):
            while length < _MOST_LINES_A_ROW and (line := line_at(length)) is not None:
                length += 1
                if not _INSIDE_QUOTES.fullmatch(line):
                    cells = _quoted_row([ahead[index] for index in range(length)])
                    if cells is not None or not re.search(r'"\t(.*\t)?"', line):
                        break
        if cells is None or (length == 1 and len(cells) <= tabs == first.count("\t")):
            cells, length = first.split("\t") if first else [], 1
        yield number, cells
        number += length
        for _ in range(length):
            ahead.popleft()


def _quoted_row(lines: list[str]) -> list[str] | None:
    try:
        (cells,) = _reader(lines, "\t")
    except (csv.Error, ValueError):
        return None
    return list(cells)


def _reader(lines: Iterable[str], delimiter: str, is_spaced: bool = False):  # type: ignore[no-untyped-def]
    ended = (line if line.endswith(("\n", "\r")) else f"{line}\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=is_spaced)


def _sample(head: list[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from _reader(head, delimiter, True)


def _find_delimiter(head: list[str], expected: str) -> str:
    """Choose the delimiter that cuts the most rows into the same number of cells."""
    if any(line.strip().lower() in TEXT_COLUMNS for line in head[:1]):
        return expected

    def regular_rows(delimiter: str) -> int:
        widths = Counter(len(cells) for cells in _sample(head, delimiter) if len(cells) > 1)
        return max(widths.values(), default=0)

    if expected == "\t" and any("\t" in line for line in head):
        return expected
    return max(dict.fromkeys([expected, "\t", ";", ","]), key=regular_rows)
