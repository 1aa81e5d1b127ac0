"""brat's standoff format: `x.txt` has the text, and `x.ann` the spans."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from corpora.formats import standoff
from corpora.formats.source import Fit, Format, Source
from corpora.io.decoding import read_lines
from corpora.io.streams import StrPath
from corpora.runtime.errors import input_error
from corpora.sentences import Document, Record, Span, Undecided

_SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)(?:\s(.*))?")
_LINK = re.compile(r"N\S*\s+\S+ (T\S*) (?:Wikidata:)?(\S+)", re.IGNORECASE)
_OTHER = re.compile(r"[REAMN#*]\S*\s")


def partner(path: StrPath) -> Path | None:
    """Give the other file of a pair."""
    other = {".txt": ".ann", ".ann": ".txt"}.get(Path(path).suffix.lower())
    paths = (Path(path).with_suffix(own) for own in (other, other.upper())) if other else ()
    return next((own for own in paths if own.is_file()), None)


def fit(source: Source) -> Fit:
    is_wanted = source.wants_labels or source.suffix == ".ann"
    return Fit.YES if is_wanted and partner(source.path) else Fit.NO


def read(source: Source) -> Iterator[Record]:
    if (other := partner(source.path)) is None:
        raise source.error(None, "brat needs a .txt file and an .ann file of the same name")
    text_file, span_file = (other, source.path) if source.suffix == ".ann" else (source.path, other)
    text = "\n".join(read_lines(text_file, source.options.encoding))
    doc = next(source.doc_numbers)
    if not source.wants_labels:
        yield Record.of(Document(text, doc))
        return
    pieces, said = _pieces(span_file, source)
    try:
        placed = standoff.checked(text, pieces, said, source.notes)
        spans = [span for span in placed if span.label]
        doubts = [Undecided(s.start, s.end, "part of a broken span") for s in placed if not s.label]
        whole = standoff.labelled(standoff.tokenised(text, None), spans, doubts, source.notes)
    except ValueError as error:
        raise input_error(span_file, None, str(error)) from None
    yield from map(Record.of, standoff.sentences_of(replace(whole, doc=doc)))


def _pieces(path: StrPath, source: Source) -> tuple[list[Span], list[str | None]]:
    """The parts of a span that skips words have no label."""
    lines = list(read_lines(path, source.options.encoding))
    links = {found[1]: found[2] for found in map(_LINK.match, lines) if found}
    spans, said = list[Span](), list[str | None]()
    for number, line in enumerate(lines, 1):
        if found := _SPAN.fullmatch(line.strip()):
            edges = [int(edge) for edge in re.findall(r"\d+", found[3])]
            if all(0 <= b - a <= 1 for a, b in zip(edges[1:-1:2], edges[2::2], strict=True)):
                spans.append(Span(edges[0], edges[-1], found[2], links.get(found[1])))
                said.append(found[4])
            else:
                source.notes.count("a span that skips words is left undecided")
                spans += [Span(a, b, "") for a, b in zip(edges[::2], edges[1::2], strict=True)]
                said += [None] * (len(edges) // 2)
        elif line.strip() and not _OTHER.match(line):
            raise input_error(path, number, "this is not a line of brat's standoff format")
    return spans, said


FORMAT = Format("brat", (".ann",), fit, read, has_labels=True)
