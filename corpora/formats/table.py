"""Tables with a header and a column of text: CSV, TSV, and the sheets of a workbook."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from corpora.formats import delimited, label_studio
from corpora.formats.delimited import TEXT_COLUMNS, Row, is_filled
from corpora.formats.documents import is_entity_table
from corpora.formats.records import to_record
from corpora.formats.source import Fit, Format, Source
from corpora.formats.text_fields import text_keys
from corpora.sentences import Record

HEADER_SEARCH_ROWS = 20


def fit(source: Source, delimiter: str) -> Fit:
    """Any lines are a table of one column, so only its name or an option makes a file one."""
    is_asked_for = (
        delimiter == "," and source.options.text_columns and source.suffix not in (".txt", ".tsv")
    )
    if source.suffix != (".csv" if delimiter == "," else ".tsv") and not is_asked_for:
        return Fit.NO
    head = delimited.first_rows(source, delimiter)
    if source.wants_labels:
        return Fit.YES if any(label_studio.is_cell(c) for _, row in head for c in row) else Fit.NO
    is_sure = header_place(source, head) is not None and not source.opens_with(r"[\[{<]")
    return Fit.YES if is_sure else Fit.BY_NAME if is_asked_for else Fit.MAYBE


def read(source: Source, delimiter: str) -> Iterator[Record]:
    return records(source, delimited.rows(source, delimiter))


def records(source: Source, rows: Iterator[Row]) -> Iterator[Record]:
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if (place := header_place(source, head)) is None:
        line, cells = max(head, key=_width, default=(1, []))
        found = ", ".join(repr(cell[:30]) for cell in cells[:20])
        wanted = " and ".join(map(repr, source.options.text_columns or ["text"]))
        cause = f"no column is named {wanted} among {found}. Name one with --text-column"
        raise source.error(line, cause)
    if any(map(is_filled, head[:place])):
        source.notes.assume(f"the header is on line {head[place][0]}")
    names = _field_names(source, *head[place])
    source.layout = source.layout._replace(head=tuple(cells for _, cells in head[: place + 1]))
    blank_lines, is_ours = 0, is_entity_table(names)
    for line, written in chain(head[place + 1 :], rows):
        cells = list(map(delimited.unguarded, written)) if is_ours else written
        if not cells:  # With one column, a blank line between rows is an empty row.
            blank_lines += len(names) == 1
            continue
        for own in (*[[""]] * blank_lines, cells):
            if record := _record(source, names, own, line):
                yield record
        blank_lines = 0


def header_place(source: Source, head: list[Row]) -> int | None:
    """Only titles, which are narrower, may stand above the header."""
    chosen, widest = {name.strip().lower() for name in source.options.text_columns}, 0
    for place, row in enumerate(head[:HEADER_SEARCH_ROWS]):
        names = {cell.strip().lower() for cell in row[1]}
        if _width(row) > widest and (chosen <= names if chosen else names & {*TEXT_COLUMNS}):
            return place
        widest = max(widest, _width(row))
    return None


def _record(source: Source, names: list[str], cells: list[str], line: int) -> Record | None:
    fields = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    lacks_text = any(key in names[len(cells) :] for key in text_keys(fields, source))
    if (lacks_text and is_filled((line, cells))) or is_filled((line, cells[len(names) :])):
        cause = f"the row has {len(cells)} cells but the header has {len(names)}"
        raise source.error(line, f"{cause}. Quote text that holds the separator")
    return to_record(fields, source, line, is_row=True)


def _field_names(source: Source, line: int, cells: list[str]) -> list[str]:
    names, lower = list[str](), [cell.strip().lower() for cell in cells]
    for wanted in text_keys(dict.fromkeys(lower, ""), source):
        if lower.count(wanted) > 1:
            raise source.error(line, f"several columns are named {wanted!r}; rename all but one")
    for number, name in enumerate(map(str.strip, cells), 1):
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    return names


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


CSV = Format("csv", (".csv",), partial(fit, delimiter=","), partial(read, delimiter=","), True)
TSV = Format("tsv", (".tsv",), partial(fit, delimiter="\t"), partial(read, delimiter="\t"), True)
