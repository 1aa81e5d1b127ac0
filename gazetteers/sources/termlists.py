"""Users' lists: a term a line, or a table of terms and types."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from corpora import BondnerError
from corpora.formats import Notes, Row, Source, is_filled, table_rows, unguarded
from corpora.io import StrPath, display_name, format_suffix, read_lines
from corpora.runtime import input_error, log, quoted
from gazetteers.sources.terms import Term, qid_in, term
from gazetteers.store.keys import name_key, tidy
from gazetteers.store.rows import BLOCK, SPLIT
from gazetteers.typesets import TypeSet, type_name_fault

EXAMPLES = "examples"
"""The source of the names that a type set gives as its examples."""
OPEN = "?"
"""The type of a row that the user has yet to decide."""
FOUND_AS = "found as"
"""The column for the phrase that a term was corrected from."""
WHY = "why"
"""The column for the reason of a suggestion."""
_TERM_HEADERS = ("term", "name", "phrase", "pattern", "text", "entity", "word", "terms", "names")
_TYPE_HEADERS = ("type", "label", "tag", "category", "class", "entity_type", "entity type")
_USUAL_TYPES = ("per", "org", "loc", "misc", "gpe", "person", "location", "o")
_ID_HEADERS = ("qid", "q-id", "wikidata", "id", "cui")
_SYNONYM_HEADER = re.compile(r"synonyms?|alias(es)?|.*altlabels?")
_SAMPLE_ROWS = 5_000


class Layout(NamedTuple):
    """`header` has the columns' names in lower case, if the table has them."""

    first_row: int
    term_column: int
    type_column: int
    width: int
    header: Sequence[str] = ()

    def cell(self, cells: Sequence[str], column: int | str) -> str:
        if isinstance(column, str):
            column = self.header.index(column) if column in self.header else len(cells)
        return unguarded(tidy(cells[column])) if column < len(cells) else ""


def read_term_lines(path: StrPath, type_name: str) -> Iterator[Term]:
    for line, text in enumerate(read_lines(path), 1):
        if tidy(text) and not text.startswith("# "):
            yield term(path, line, text, type_name)


def example_terms(types: TypeSet) -> Iterator[Term]:
    for type_name, kind in types.types.items():
        # The example 2 would cut "2 1/2" short, and the kind finds it anyway.
        for example in () if "number" in kind.kinds else filter(tidy, kind.examples):
            yield term(types.path or EXAMPLES, None, example, type_name)


def open_term_table(path: StrPath, types: TypeSet) -> tuple[Layout, list[Row], Iterator[Row]]:
    """Give a table's layout, its first rows with any title and header, and the other rows."""
    source, head, rows = _opened(path)
    if not head:
        return Layout(0, 0, 1, 2), head, rows
    if not (layout := _find_header(head)) and _untyped_header(head):
        raise source.error(head[0][0], f"no column holds types. Give one, as in TYPE={source.name}")
    return layout or _guess_columns(source, head, types), head, rows


def read_term_table(path: StrPath, types: TypeSet) -> Iterator[Term]:
    layout, head, rows = open_term_table(path, types)
    body, name, left_open = head[layout.first_row :], display_name(path), 0
    spellings = _type_spellings(body, layout.type_column, types)
    for line, cells in chain(body, rows):
        if _filled_width(cells) > layout.width:
            raise input_error(name, line, "too many cells. Quote a term that holds the separator")
        text, kind = (layout.cell(cells, c) for c in (layout.term_column, layout.type_column))
        if not text or not kind:
            raise input_error(name, line, f"the row needs a term and a type: {quoted(cells)}")
        if (kind := _type_cell(kind)) == OPEN:
            left_open += 1
            continue
        kind = spellings.setdefault(kind.casefold(), types.own_name(kind))
        if kind != SPLIT and (fault := type_name_fault(kind)):
            raise input_error(name, line, fault)
        yield from _terms_of(path, (line, cells), layout, kind)
        if kind != BLOCK and (phrase := _phrase_around(text, layout.cell(cells, FOUND_AS))):
            yield term(path, line, phrase, SPLIT)
    if left_open:
        log.warning("%s: leaving out %d rows whose type is still %s.", name, left_open, OPEN)


def holds_decisions(path: StrPath) -> bool:
    """Tell a table that `review` or `suggest` began, by their own columns."""
    if format_suffix(path) not in (".csv", ".tsv"):
        return False
    layout = _find_header(_opened(path, is_silent=True)[1])
    return layout is not None and not {FOUND_AS, WHY}.isdisjoint(layout.header)


def has_term_header(path: StrPath) -> bool:
    """Say whether a file is a table whose header says `term` and `type`."""
    try:
        layout = _find_header(_opened(path, is_silent=True)[1])
    except BondnerError:
        return False
    return layout is not None and {"term", "type"} <= set(layout.header)


def read_terms_of_type(path: StrPath, type_name: str) -> Iterator[Term]:
    """Read a table that has a column of names, as the query service gives, or else lines."""
    if format_suffix(path) in (".csv", ".tsv"):
        _, head, rows = _opened(path)
        if head and len(head[0][1]) > 1 and (layout := _untyped_header(head)):
            for row in chain(head[1:], rows):
                yield from _terms_of(path, row, layout, type_name)
            return
    yield from read_term_lines(path, type_name)


def _opened(path: StrPath, is_silent: bool = False) -> tuple[Source, list[Row], Iterator[Row]]:
    source = Source(path, notes=Notes(is_silent))
    rows = filter(is_filled, table_rows(source, "\t" if format_suffix(path) == ".tsv" else ","))
    head = list(islice(rows, _SAMPLE_ROWS))
    source.notes.report()
    return source, head, rows


def _terms_of(path: StrPath, row: Row, layout: Layout, type_name: str) -> Iterator[Term]:
    line, cells = row
    ids = chain((layout.cell(cells, name) for name in _ID_HEADERS), map(qid_in, cells))
    own_id = next(filter(None, ids), "")
    others = (layout.cell(cells, name) for name in layout.header if _SYNONYM_HEADER.fullmatch(name))
    synonyms = (part for cell in others for part in re.split(r"\||;|, ", _literal(cell)))
    name = _literal(layout.cell(cells, layout.term_column))
    # MedCAT's lists have all of a concept's names in one cell.
    for text in (*(name.split("|") if "cui" in layout.header else [name]), *synonyms):
        found = term(path, line, text, type_name, own_id)
        # The query service gives an item with no label its Q-id for one.
        if found.name and not (found.name == found.id and re.fullmatch(r"Q[0-9]+", found.id)):
            yield found


def _literal(cell: str) -> str:
    """The query service's TSV has its names as RDF writes them."""
    found = re.fullmatch(r'"(.*)"@[\w-]+', cell)
    return found[1] if found else cell


def _untyped_header(head: list[Row]) -> Layout | None:
    names = [tidy(cell).lower().removeprefix("?") for cell in head[0][1]]
    columns = (
        at
        for at, name in enumerate(names)
        if (name in _TERM_HEADERS or name.endswith("label")) and not _SYNONYM_HEADER.fullmatch(name)
    )
    has_ids = any(name in _ID_HEADERS for name in names) or any(
        qid_in(c) for _, row in head[1:2] for c in row
    )
    column = next(columns, None)
    is_header = column is not None and (
        has_ids or any(map(_SYNONYM_HEADER.fullmatch, names)) or names[column] in _TERM_HEADERS[:2]
    )
    return (
        Layout(1, column, column, len(names), names)
        if column is not None and is_header and len(names) > 1
        else None
    )


def _phrase_around(term: str, found_as: str) -> str | None:
    """Give the phrase that a term was cut from: "MHz Intel 80286", from "MHz Intel"."""
    ours, theirs = (name_key(text).split() for text in (term, found_as))
    if f" {' '.join(theirs)} " in f" {' '.join(ours)} " or not theirs:
        return None
    if f" {' '.join(ours)} " in f" {' '.join(theirs)} ":
        return found_as
    for left, right in ((found_as.split(), term.split()), (term.split(), found_as.split())):
        for shared in range(min(len(left), len(right)), 0, -1):
            if left[-shared:] == right[:shared]:
                return " ".join(left + right[shared:])
    return None


def _type_cell(cell: str) -> str:
    return unicodedata.normalize("NFKC", tidy(cell)).rstrip(".")


def _filled_width(cells: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)


def _find_header(head: list[Row]) -> Layout | None:
    for position, (_, cells) in enumerate(head[:20]):
        names = [tidy(cell).lower() for cell in cells]
        text = next((names.index(name) for name in _TERM_HEADERS if name in names), None)
        kind = next((names.index(name) for name in _TYPE_HEADERS if name in names), None)
        if kind is not None and text is None and _filled_width(cells) == 2 and position == 0:
            text = None if any(qid_in(c) for _, row in head[1:2] for c in row) else 1 - kind
        if kind is not None and text is not None:
            return Layout(position + 1, text, kind, len(cells), names)
    return None


def _guess_columns(source: Source, head: list[Row], types: TypeSet) -> Layout:
    """With no header, the types are the column that repeats itself, or that reads like types."""
    widths = [_filled_width(cells) for _, cells in head]
    width = max(Counter(widths).items(), key=lambda pair: pair[::-1])[0]
    if width < 2:
        raise source.error(head[0][0], "expected a term and a type. For terms alone use TYPE=FILE")
    start = next(index for index, own in enumerate(widths) if own > 1)
    if width > 2:
        log.warning("%s has no header; reading only its first two columns.", source.name)
    for line, cells in head[:start]:
        log.warning("%s, line %d: skipping %s as a title.", source.name, line, quoted(cells[0]))
    known = {*_USUAL_TYPES, *(name.casefold() for name in types.types)}

    def likeness(column: int) -> tuple[int, ...]:
        values = [tidy(cells[column]) for _, cells in head[start:] if len(cells) > 1]
        return (
            -len({value.casefold() for value in values}),
            sum(value.casefold() in known for value in values),
            sum(value.isupper() and " " not in value for value in values),
        )

    if likeness(0) == likeness(1):
        cause = (
            "cannot tell which column holds the types. Add a header that names `term` and `type`"
        )
        raise source.error(head[start][0], cause)
    type_column = max((0, 1), key=likeness)
    return Layout(start, 1 - type_column, type_column, width)


def _type_spellings(rows: list[Row], column: int, types: TypeSet) -> dict[str, str]:
    """Types that differ only in case are one, spelt as in the type set or else most often."""
    counts = Counter(_type_cell(cells[column]) for _, cells in rows if column < len(cells))
    ranked = sorted(counts, key=lambda name: (counts[name], name.swapcase()))
    return {**{name.casefold(): types.own_name(name) for name in ranked}, "o": BLOCK}
