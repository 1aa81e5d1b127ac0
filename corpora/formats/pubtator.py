"""PubTator: a title, an abstract, and a row for each mention."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from corpora.formats import standoff
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record, Span

_TEXT = re.compile(r"([^|\s]+)\|([taTA])\|(.*)")
_MENTION = re.compile(r"[^\t]+\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)\t?([^\t]*).*")
_RELATION = re.compile(r"[^\t]+\t[^\d\t][^\t]*\t.*")

Lines = list[tuple[int, str]]


def fit(source: Source) -> Fit:
    return Fit.YES if source.opens_with(r"[^|\s]+\|[tT]\|") else Fit.NO


def read(source: Source) -> Iterator[Record]:
    lines: Lines = []
    for number, line in enumerate(source.lines, 1):
        if lines and (found := _TEXT.match(line)) and found[2] in "tT":
            yield from _article(source, lines)
            lines = []
        lines += [(number, line)] * bool(line.strip())
    yield from _article(source, lines)


def _article(source: Source, lines: Lines) -> Iterator[Record]:
    doc, parts, spans, said = "", list[str](), [], []
    for number, line in lines:
        if found := _TEXT.match(line):
            doc, parts = found[1], [*parts, found[3]]
        elif found := _MENTION.fullmatch(line):
            concept = found[5].strip() if found[5].strip() not in ("", "-", "-1") else None
            spans.append(Span(int(found[1]), int(found[2]), found[4].strip(), concept))
            said.append(found[3])
        elif not _RELATION.fullmatch(line):
            raise source.error(
                number, "this is no title, abstract, mention or relation of PubTator"
            )
    text = "\n".join(parts)
    if not source.wants_labels:
        yield Record({"id": doc, "text": text}, (Document(text, doc),))
        return
    try:
        spans = standoff.checked(text, spans, said, source.notes)
        whole = standoff.labelled(standoff.tokenised(text, None), spans, (), source.notes)
    except ValueError as error:
        raise source.error(lines[0][0], error) from None
    yield from map(Record.of, standoff.sentences_of(replace(whole, doc=doc, lines=(lines[0][0],))))


FORMAT = Format("pubtator", (".pubtator",), fit, read, has_labels=True)
