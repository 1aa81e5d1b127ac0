"""The table of decisions. It is a term list, and may hold rows that were written by hand."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from corpora import BondnerError
from corpora.formats import tsv_line, unguarded
from corpora.io import text_output
from gazetteers import TypeSet
from gazetteers.sources import FOUND_AS, OPEN, WHY, open_term_table, read_term_table
from pipelines.names import key_of


class Decision(NamedTuple):
    """`is_suggested` marks a row that `suggest` wrote."""

    term: str
    type: str
    qid: str = ""
    found_as: str = ""
    is_suggested: bool = False


class _Row(NamedTuple):
    decision: Decision
    cells: tuple[str, ...]


Change = list[tuple[_Row | None, _Row]]
"""Each row that a decision wrote, after the one that it replaced."""


def term_key(text: str) -> tuple[str, bool]:
    """The labeller tells "Apple" from "apple" where a list has both."""
    return key_of(text), text.islower()


class Decisions:
    """Every change is on disk before it returns, and starts from what is on disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rows: list[_Row] = []
        self._read()

    def current(self) -> list[Decision]:
        self._notice_edits()
        return [row.decision for row in self._rows if row.decision.type != OPEN]

    def decide(self, decision: Decision, instead_of: Decision | None = None) -> Change:
        """Rewrite the row of `instead_of`, or else the term's. A term's rows all get its type."""
        self._notice_edits()
        same = [row for row in self._rows if term_key(row.decision.term) == term_key(decision.term)]
        found_as = term_key(decision.term), term_key(decision.found_as)
        fitting = [row for row in self._rows if row.decision == instead_of]
        fitting += [r for r in same if term_key(r.decision.found_as or r.decision.term) in found_as]
        old = next(iter(fitting), None)
        if old and old in same:  # The term keeps the phrase that it was cut from, and its item.
            qid = old.decision.qid if old.decision.type == decision.type else ""
            origin = old.decision.found_as or decision.found_as
            decision = decision._replace(qid=qid or decision.qid, found_as=origin)
        change: Change = [(old, self._with(old, decision))]
        change += [
            (row, self._with(row, row.decision._replace(type=decision.type, qid="")))
            for row in same
            if row is not old and row.decision.type != decision.type
        ]
        rows = list(self._rows)
        for before, after in change:
            place = rows.index(before) if before else len(rows)
            rows[place : place + 1] = [after]
        self._save(rows)
        return change

    def undo(self, change: Change) -> None:
        self._notice_edits()
        rows = list(self._rows)
        for before, after in change:
            place = next((n for n, row in enumerate(rows) if row.decision == after.decision), None)
            if place is None or (not before and _filled(rows[place]) != _filled(after)):
                raise BondnerError(f"the row of {after.decision.term} has been changed since")
            rows[place : place + 1] = [self._with(rows[place], before.decision)] if before else []
        self._save(rows)

    def add_rows(self, rows: Iterable[Mapping[str, object]]) -> int:
        """Append the rows, keyed by column, whose term is not there yet. Give how many."""
        self._notice_edits()
        known = {
            key_of(text)
            for row in self._rows
            for text in (row.decision.term, row.decision.found_as)
        }
        new = [row for row in rows if key_of(str(row["term"])) not in known]
        for row in new:
            places = dict(zip(("term", "type"), self._columns, strict=False))
            places |= {name: self._column(name) for name in row if name not in places}
            cells = [""] * len(self._header)
            for name, value in row.items():
                cells[places[name]] = str(value)
            self._rows.append(self._row(cells))
        if new:
            self._save(self._rows)
        return len(new)

    def _with(self, row: _Row | None, decision: Decision) -> _Row:
        """A row's other columns stay as they are."""
        cells = [*(row.cells if row else ())]
        cells += [""] * (len(self._header) - len(cells))
        for column, value in zip(self._columns, decision[:4], strict=True):
            cells[column] = value
        return self._row(cells)

    def _save(self, rows: list[_Row]) -> None:
        with text_output(self._path) as out:
            out.writelines(map(tsv_line, [*self._titles, self._header, *(r.cells for r in rows)]))
        self._rows, self._stamp = rows, self._content()

    def _notice_edits(self) -> None:
        if self._content() != self._stamp:
            self._read()

    def _content(self) -> bytes | None:
        return self._path.read_bytes() if self._path.exists() else None

    def _read(self) -> None:
        stamp = self._content()
        self._titles, self._header, self._columns = list[list[str]](), ["term", "type"], [0, 1]
        body: list[list[str]] = []
        if stamp:
            layout, head, rest = open_term_table(self._path, TypeSet())
            list(read_term_table(self._path, TypeSet()))  # Any other table is not ours to change.
            table = [list(map(unguarded, cells)) for _, cells in (*head, *rest)]
            self._titles, body = table[: layout.first_row], table[layout.first_row :]
            self._columns = [layout.term_column, layout.type_column]
            self._header = self._titles.pop() if layout.header else [""] * layout.width
            if not layout.header:
                self._header[layout.term_column], self._header[layout.type_column] = "term", "type"
        self._columns += [self._column(name) for name in ("qid", FOUND_AS)]
        self._rows, self._stamp = list(map(self._row, body)), stamp

    def _column(self, name: str) -> int:
        """Find a column by its name, adding it if there is none."""
        names = [cell.strip().lower() for cell in self._header]
        if name not in names:
            self._header.append(name)
        return [*names, name].index(name)

    def _row(self, cells: list[str]) -> _Row:
        padded = [*cells, *[""] * len(self._header)]
        term, label, qid, found_as = (padded[column].strip() for column in self._columns)
        has_reason = any(
            name == WHY and cell for name, cell in zip(self._header, cells, strict=False)
        )
        return _Row(Decision(term, label, qid, found_as, has_reason and not found_as), tuple(cells))


def _filled(row: _Row) -> list[str]:
    return [cell for cell in row.cells if cell]
