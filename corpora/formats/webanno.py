"""WebAnno TSV 3, as INCEpTION exports it: a row for each token, and a column for each feature."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from msgspec.structs import replace

from corpora.formats import standoff
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Record, Sentence, Span, Undecided
from corpora.tags import UNTYPED

_FIRST_FEATURE = 3
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_GRAMMAR = re.compile(r"de\.tudarmstadt\.ukp\.dkpro\.core\.api\.(?!ner\.)")
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}

Lines = list[tuple[int, str]]


def fit(source: Source) -> Fit:
    return Fit.YES if source.opens_with(r'"?#FORMAT=WebAnno TSV 3') else Fit.NO


def read(source: Source) -> Iterator[Record]:
    columns, doc = _columns(source) if source.wants_labels else None, next(source.doc_numbers)
    lines = ((number, line.rstrip("\t")) for number, line in enumerate(source.lines, 1))
    for _, block in groupby(lines, lambda row: bool(row[1].strip())):
        some = list(block)
        if rows := [(n, line) for n, line in some if line.strip() and not line.startswith("#")]:
            text = "\n".join(_unescaped(line[6:]) for _, line in some if line.startswith("#Text="))
            try:
                yield Record.of(replace(_sentence(source, text, rows, columns), doc=doc))
            except (ValueError, LookupError) as error:
                cause = error if isinstance(error, ValueError) else "a row does not fit its #Text"
                raise source.error(rows[0][0], cause) from None


def _columns(source: Source) -> tuple[int, int | None]:
    """Give the column of the types, and that of the identifiers if there is one."""
    if source.options.tag_column:
        return source.options.tag_column - 1, None
    found, column = dict[str, tuple[int, int | None]](), _FIRST_FEATURE
    for layer in filter(None, (_LAYER.match(line.rstrip("\t")) for line in source.head)):
        name, *features = layer[2].strip().removesuffix("|").split("|")
        places = {feature: column + n for n, feature in enumerate(features or [name])}
        column += len(places)
        link = places.pop("identifier", None)
        if layer[1] == "SP" and not _GRAMMAR.match(name):
            chosen = {"value": places["value"]} if "value" in places else places
            found |= {f"{name.rpartition('.')[2]}.{f}": (at, link) for f, at in chosen.items()}
    if "NamedEntity.value" in found or len(found) == 1:
        return found.get("NamedEntity.value") or found.popitem()[1]
    listed = ", ".join(f"{name} in {at + 1}" for name, (at, _) in found.items())
    cause = f"several layers may hold entities ({listed}). Choose with --tag-column"
    raise source.error(None, cause if found else "it has no layer of entities")


def _sentence(
    source: Source, text: str, rows: Lines, columns: tuple[int, int | None] | None
) -> Sentence:
    """Offsets count UTF-16 units from the document's start."""
    if stray := next((line for _, line in rows if not _ROW.match(line)), None):
        raise ValueError(f"{stray[:40]!r} is no row of WebAnno TSV")
    cells = [line.split("\t") for _, line in rows]
    origin = int(cells[0][1].partition("-")[0])
    sizes = (1 + (character > "\uffff") for character in text)
    at = {edge: index for index, edge in enumerate(accumulate(sizes, initial=origin))}
    extents = [[at[int(edge)] for edge in row[1].split("-")] for row in cells]
    whole = [extent for extent, row in zip(extents, cells, strict=True) if "." not in row[0]]
    tokens, starts = (
        tuple(text[start:end] for start, end in whole),
        tuple(start for start, _ in whole),
    )
    sentence = Sentence(text, tokens, starts, offset=origin, lines=(rows[0][0],))
    if columns is None:
        return sentence
    spans: dict[object, Span] = {}
    for row, (start, end) in zip(cells, extents, strict=True):
        links = _values(row[columns[1]]) if columns[1] else {}
        for number, label in _values(row[columns[0]]).items():
            first = spans.setdefault(number or (start, end), Span(start, end, label))
            qid = re.search(r"\bQ\d+$", links.get(number, ""))
            spans[number or (start, end)] = replace(first, end=end, qid=qid[0] if qid else None)
    typed = [span for span in spans.values() if span.label != "*"]
    if typed or columns[1]:  # Else the layer has no features, and marks entities of one kind.
        doubts = [
            Undecided(s.start, s.end, "has no type") for s in spans.values() if s.label == "*"
        ]
        return standoff.labelled(sentence, typed, doubts, source.notes)
    return standoff.labelled(
        sentence, (replace(s, label=UNTYPED) for s in spans.values()), (), source.notes
    )


def _values(cell: str) -> dict[str, str]:
    """Give a cell's values by their numbers, which join the tokens of one span."""
    found = _VALUE.findall(cell.strip()) if cell.strip() != "_" else ()
    return {number: _unescaped(value) for value, number in found}


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


FORMAT = Format("webanno", (".tsv",), fit, read, has_labels=True)
