"""The table of decisions. It is a term list, and may hold rows that were written by hand."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from corpora.formats import tsv_line, unguarded
from corpora.io import text_output
from gazetteers import TypeSet
from gazetteers.sources import FOUND_AS, OPEN, open_term_table, read_term_table
from pipelines.names import key_of


class Decision(NamedTuple):
    term: str
    type: str
    qid: str = ""
    found_as: str = ""


class _Row(NamedTuple):
    key: str
    decision: Decision
    line: str


class Decisions:
    """Every change is on disk before it returns."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._history: list[tuple[str, list[_Row]]] = []
        self._rows: list[_Row] = []
        self._read()

    def current(self) -> dict[str, Decision]:
        """Give each name's decision, by its key."""
        self._notice_edits()
        return {row.key: row.decision for row in self._rows if row.decision.type != OPEN}

    def decide(self, decision: Decision) -> None:
        self._notice_edits()
        cells = [""] * len(self._header)
        for column, value in zip(self._columns, decision, strict=True):
            cells[column] = value
        key = key_of(decision.found_as)
        earlier = self._replace(key, [_Row(key, decision, tsv_line(cells))])
        self._history.append((key, earlier))

    def add_rows(self, rows: Iterable[Mapping[str, object]]) -> int:
        """Append the rows, keyed by column, whose term is not there yet. Give how many."""
        self._notice_edits()
        known = {key for row in self._rows for key in (row.key, key_of(row.decision.term))}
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

    def undo(self) -> str | None:
        """Take back the last decision, even one from before a restart, and give its key."""
        self._notice_edits()
        ours = [(row.key, list[_Row]()) for row in self._rows if row.decision.found_as]
        if not (steps := self._history or ours):
            return None
        self._replace(*steps[-1])
        return steps.pop()[0]

    def _replace(self, key: str, new: list[_Row]) -> list[_Row]:
        earlier = [row for row in self._rows if row.key == key]
        self._save([*(row for row in self._rows if row.key != key), *new])
        return earlier

    def _save(self, rows: list[_Row]) -> None:
        with text_output(self._path) as out:
            out.writelines([*self._titles, tsv_line(self._header), *(row.line for row in rows)])
        self._rows, self._stamp = rows, self._file_stamp()

    def _notice_edits(self) -> None:
        if self._file_stamp() != self._stamp:
            self._history.clear()
            self._read()

    def _file_stamp(self) -> tuple[int, int] | None:
        state = self._path.stat() if self._path.exists() else None
        return state and (state.st_mtime_ns, state.st_size)

    def _read(self) -> None:
        stamp = self._file_stamp()
        self._titles, self._header, self._columns = list[str](), ["term", "type"], [0, 1]
        body: list[list[str]] = []
        if stamp:
            layout, head, rest = open_term_table(self._path, TypeSet())
            list(read_term_table(self._path, TypeSet()))  # Any other table is not ours to change.
            table = [list(map(unguarded, cells)) for _, cells in (*head, *rest)]
            above, body = table[: layout.first_row], table[layout.first_row :]
            self._columns = [layout.term_column, layout.type_column]
            self._header = above.pop() if layout.header else [""] * layout.width
            if not layout.header:
                self._header[layout.term_column], self._header[layout.type_column] = "term", "type"
            self._titles = list(map(tsv_line, above))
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
        decision = Decision(*(padded[column].strip() for column in self._columns))
        return _Row(key_of(decision.found_as or decision.term), decision, tsv_line(cells))
