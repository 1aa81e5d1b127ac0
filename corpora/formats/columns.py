"""Which column of a file has the tokens and which the tags, by their content."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from corpora.formats.source import ReadOptions
from corpora.formats.tag_names import is_number
from corpora.tags import OUTSIDE, in_scheme, is_tag

MARKER = re.compile(
    r"\s*(-+doc[-_]?start-*([\s,;]|$)|doc[-_]?start(\s*$|\s+-X-)|#\s*newdoc(\s|$))", re.IGNORECASE
)
DECLARATION = re.compile(r"sep=.$")
_TOKEN_NAME = re.compile(r"(token|word|form|text)s?", re.IGNORECASE)
_TAG_NAME = re.compile(r".*(tag|label|ner|entity)s?|(ne|ner|bio|iob)([-_].*)?", re.IGNORECASE)
_CHUNKS = frozenset(("NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "NC", "VC", "PC"))
_WHITESPACE, _MOST_ODD = " ", 0.1

Column = Sequence[str]


class AmbiguousError(ValueError):
    """Several columns hold tags."""


@dataclass(frozen=True)
class Layout:
    """Columns count from 0. `bare_types` are the IO tags seen, where the tags have no prefixes."""

    separator: str
    width: int
    token: int = 0
    tag: int | None = None
    bare_types: frozenset[str] = frozenset()
    has_header: bool = False
    sentence: int | None = None
    """The column that numbers the sentences, in files with no blank lines."""

    @classmethod
    def of(cls, head: list[str], options: ReadOptions, wants_labels: bool) -> "Layout":
        rows = [line for line in head if not MARKER.match(line) and not DECLARATION.match(line)]
        lines = [line for line in rows if not line.startswith("#")]
        lines = lines if any(map(str.strip, lines)) else rows
        tried = [cls._with(own, lines, options, wants_labels) for own in (_WHITESPACE, ",", ";")]
        return max(tried, key=lambda layout: (layout.tag is not None, layout.has_header))

    @classmethod
    def _with(
        cls, separator: str, lines: list[str], options: ReadOptions, wants_labels: bool
    ) -> "Layout":
        rows = [row for line in lines if any(row := cells(line, separator))]
        header = rows.pop(0) if rows and _is_header(rows[0]) else []
        # A row that is tagged O is never widened by a type with a space in its name.
        widths = Counter(len(row) for row in rows if row[-1:] == [OUTSIDE]) or Counter(
            map(len, rows)
        )
        width = widths.most_common(1)[0][0] if rows else 2
        columns = list(zip(*(row[:width] for row in rows if len(row) >= width), strict=True))
        tag = options.tag_column - 1 if options.tag_column else None
        if tag is None:
            tag = _tag_column(columns, bool(options.tag_names), wants_labels)
        if width < 2 or (tag is not None and tag >= width and separator != _WHITESPACE):
            tag = None
        names = (at for at, name in enumerate(header) if name.lower().startswith("sent"))
        layout = cls(separator, width, 0, tag, has_header=bool(header), sentence=next(names, None))
        named = next((at for at, name in enumerate(header) if _TOKEN_NAME.fullmatch(name)), None)
        token = options.token_column - 1 if options.token_column else named
        tags = columns[tag] if tag is not None and tag < len(columns) else ()
        return replace(
            layout,
            token=layout._token_column(columns, lines) if token is None else token,
            bare_types=frozenset(tags if {*map(in_scheme, tags)} <= {None, OUTSIDE} else ()),
        )

    def pair(self, line: str) -> tuple[str, str | None]:
        """Give a row's token and tag. Spaces may part the columns, and also be inside one."""
        row, tag = cells(line, self.separator) or [line], self.tag
        if len(row) != self.width and tag == self.width - 1:
            extra = len(row) - self.width
            if extra > 0 and "\t" not in line and self.separator == _WHITESPACE:
                at = tag if is_tag(row[tag]) and not in_scheme(row[-1]) else self.token
                row[at : at + extra + 1] = [" ".join(row[at : at + extra + 1])]
            tag = len(row) - 1 if len(row) > 1 else None
        token = row[self.token] if self.token < len(row) else row[0]
        return token, row[tag] if tag is not None and tag < len(row) else None

    def sentence_number(self, line: str) -> str:
        own = [] if self.sentence is None else cells(line, self.separator)[self.sentence :]
        return "".join("".join(own[:1]).split())

    def is_tag(self, cell: str | None) -> bool:
        return cell is not None and (in_scheme(cell) is not None or cell in self.bare_types)

    def is_comment(self, line: str) -> bool:
        """Tell `# a remark` from the rows of `#` and of hashtags."""
        if not line.startswith("#"):
            return bool(DECLARATION.match(line))
        row = cells(line, self.separator)
        if self.tag is None:
            return len(row) != self.width
        is_spaced = "\t" not in line.strip() and self.separator == _WHITESPACE
        if is_spaced and len(row) != self.width:
            return True
        is_hashtag = self.token == 0 and not is_spaced and not line.startswith(("# ", "#\t"))
        return not is_hashtag and not self.is_tag(self.pair(line)[1])

    def _token_column(self, columns: Sequence[Column], lines: list[str]) -> int:
        """Pass over numbers, and over what is the same throughout each sentence."""
        groups = (
            list(own) for is_filled, own in groupby(lines, lambda x: bool(x.strip())) if is_filled
        )
        sentences = [
            [cells(line, self.separator) for line in own] for own in groups if len(own) > 1
        ]
        others = [at for at in range(len(columns)) if at not in (self.tag, self.sentence)]
        for at in others:
            varies = any(len({tuple(row[at : at + 1]) for row in own}) > 1 for own in sentences)
            if (varies or not sentences) and not _is_of_numbers(columns[at]):
                return at
        return next((at for at in others if not _is_of_numbers(columns[at])), [*others, 0][0])


def cells(line: str, separator: str) -> list[str]:
    line = line.rstrip(" \t")
    if separator != _WHITESPACE:
        try:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            return [line]
        return [cell.strip(" ") for cell in row]
    if "\t" in line:
        row = [cell.strip(" ") for cell in line.split("\t")]
        is_quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in row)
        return [cell[1:-1].replace('""', '"') for cell in row] if is_quoted else row
    return [cell for cell in line.split(" ") if cell]


def _is_of_numbers(column: Column) -> bool:
    return sum(cell[:1].isdigit() for cell in column) > 0.7 * len(column)


def _is_header(row: list[str]) -> bool:
    named = any(map(_TOKEN_NAME.fullmatch, row)) and any(map(_TAG_NAME.fullmatch, row))
    return named and not any(map(in_scheme, row))


def _tag_column(columns: Sequence[Column], has_names: bool, wants_labels: bool) -> int | None:
    tagged = [at for at, own in enumerate(columns) if _has_scheme(own)]
    tagged = [at for at in tagged if not _is_of_chunks(columns[at])] or tagged
    with_entities = [at for at in tagged if _entities(columns[at])]
    if len({tuple(columns[at]) for at in with_entities}) > 1 and wants_labels:
        outer = max(with_entities, key=lambda at: len(_entities(columns[at])))
        if not all(_is_inside(columns[at], columns[outer]) for at in with_entities if at != outer):
            numbers = " and ".join(str(at + 1) for at in with_entities)
            raise AmbiguousError(f"columns {numbers} hold tags. Choose one with --tag-column")
        return outer
    bare = [at for at, own in enumerate(columns) if at and _is_bare(own, has_names)]
    last = len(columns) - 1
    if not with_entities and last in bare:
        return last
    odd = [last] if last > 0 and any(is_tag(tag) for tag in columns[last]) and wants_labels else []
    return next(iter([*with_entities[-1:], *tagged[:1], *bare[-1:], *odd]), None)


def _has_scheme(column: Column) -> bool:
    """Unlike "E-mail", real tags come with an O or a B-."""
    odd = sum(in_scheme(cell) is None or cell == "0" for cell in column)
    is_anchored = any(
        cell in ("O", "o") or re.match("[BbI][-_].|[SU]-[A-Z]{2}", cell) for cell in column
    )
    return is_anchored and odd <= _MOST_ODD * len(column)


def _is_bare(column: Column, has_names: bool) -> bool:
    if all(map(is_number, column)):
        return has_names or column.count("0") > len(column) / 3
    return column.count(OUTSIDE) > len(column) / 4 and {*map(in_scheme, column)} == {None, OUTSIDE}


def _is_of_chunks(column: Column) -> bool:
    return sum(tag[2:] in _CHUNKS for tag in column) > len(_entities(column)) / 2


def _entities(column: Column) -> dict[int, str]:
    return {at: tag for at, tag in enumerate(column) if in_scheme(tag) not in (None, OUTSIDE)}


def _is_inside(inner: Column, outer: Column) -> bool:
    """Tell a layer of nested entities from another opinion about the same ones."""
    own, others = _entities(inner), _entities(outer)
    same = sum(others.get(at) == tag for at, tag in own.items())
    return own.keys() <= others.keys() and same <= len(own) / 2
