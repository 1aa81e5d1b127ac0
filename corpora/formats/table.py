"""CSV and TSV, as spreadsheets save and open them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from corpora.formats.source import Source
from corpora.io.decoding import MAX_LINE_CHARACTERS
from corpora.runtime.errors import log
from corpora.sentences import Document

Row = tuple[int, list[str]]

_TEXT_COLUMNS = ("text", "sentence", "content", "body", "document")
_HEADER_SEARCH_ROWS = 20
_FORMULA = re.compile(r"'*[=+\-@]")


def read(source: Source, delimiter: str) -> Iterator[Document]:
    table = rows(source, delimiter)
    head = list(islice(table, _HEADER_SEARCH_ROWS))
    if not head:
        return
    position, column = _find_text_column(source, head)
    width = len(head[position][1])
    for line, cells in chain(head[position + 1 :], table):
        if column >= len(cells) or any(cell.strip() for cell in cells[width:]):
            cause = f"the row has {len(cells)} cells but the header has {width}"
            raise source.error(line, f"{cause}. Quote text that holds the separator")
        if cells[column].strip():
            yield Document(cells[column], next(source.doc_numbers))


def rows(source: Source, delimiter: str) -> Iterator[Row]:
    """Give each row that is not empty, with its line. `delimiter` is what the name suggests."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    head = source.peek()
    declared = re.fullmatch(r"sep=(.)", head[0]) if head else None
    delimiter = declared[1] if declared else _find_delimiter(head, delimiter)
    # TSV is as often written with no quoting at all, so a quote there may be plain text.
    plain = delimiter == "\t" and not _parses(head, delimiter)
    reader = _reader(source.lines, delimiter, csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and not (declared and line == 1):
                yield line, cells
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise source.error(line, f"broken quoting in this row ({error})") from None


def tsv_line(cells: Iterable[object]) -> str:
    """Write a row in which a spreadsheet sees no formula. `unguarded` reads a cell back."""
    texts = (" ".join(str(cell).split()) for cell in cells)
    guarded = (f"'{text}" if _FORMULA.match(text) else text for text in texts)
    csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="\n").writerow(guarded)
    return line.getvalue()


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _reader(lines: Iterable[str], delimiter: str, quoting: int):  # type: ignore[no-untyped-def]
    return csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=delimiter,
        quoting=quoting,  # type: ignore[arg-type]
        strict=True,
        skipinitialspace=True,
    )


def _sample(head: list[str], delimiter: str) -> Iterator[list[str]]:
    try:
        yield from _reader(head, delimiter, csv.QUOTE_MINIMAL)
    except csv.Error:
        return


def _parses(head: list[str], delimiter: str) -> bool:
    try:
        list(_reader(head, delimiter, csv.QUOTE_MINIMAL))
    except csv.Error as error:
        # A full sample may simply end inside a quoted cell.
        return "end of data" in str(error) and len(head) >= 300
    return True


def _find_delimiter(head: list[str], expected: str) -> str:
    """Choose the delimiter that cuts the most rows into the same number of cells."""
    if any(line.strip().lower() in _TEXT_COLUMNS for line in head[:1]):
        return expected

    def regular_rows(delimiter: str) -> int:
        widths = Counter(len(cells) for cells in _sample(head, delimiter) if len(cells) > 1)
        return max(widths.values(), default=0)

    if expected == "\t" and any("\t" in line for line in head):
        return expected
    return max(dict.fromkeys([expected, "\t", ";", ","]), key=regular_rows)


def _find_text_column(source: Source, head: list[Row]) -> tuple[int, int]:
    chosen = source.options.text_column
    for wanted in [chosen.strip().lower()] if chosen else _TEXT_COLUMNS:
        for position, (line, cells) in enumerate(head):
            names = [cell.strip().lower() for cell in cells]
            if names.count(wanted) > 1:
                raise source.error(
                    line, f"several columns are named {wanted!r}; rename all but one"
                )
            if wanted in names:
                if position:
                    log.info("%s: the header is on line %d.", source.name, line)
                return position, names.index(wanted)
    line, cells = max(head, key=lambda row: len(row[1]))
    found = ", ".join(repr(cell[:30]) for cell in cells[:20])
    cause = f"no column is named {chosen or 'text'!r} among {found}. Name one with --text-column"
    raise source.error(line, cause)
