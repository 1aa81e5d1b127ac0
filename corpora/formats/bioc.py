"""BioC's XML: documents of passages, whose annotations give offsets into the document."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from msgspec.structs import replace

from corpora.formats import standoff
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Document, Record, Span, Undecided
from corpora.tags import UNTYPED

_PROLOGUE = r"(?s)(<\?xml.*?\?>\s*)?(<!--.*?-->\s*)?(<!DOCTYPE[^>]*>\s*)?"
_ID_KEYS = ("identifier", "mesh", "concept_id", "cui")


def fit(source: Source) -> Fit:
    return Fit.YES if source.opens_with(rf"{_PROLOGUE}<collection[\s>]") else Fit.NO


def read(source: Source) -> Iterator[Record]:
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    count = 0
    try:
        for number, line in enumerate(source.lines, 1):
            parser.feed(f"{line}\n" if count or line.strip() else "")
            for _, element in parser.read_events():  # type: ignore[misc]
                if isinstance(element, Element) and element.tag == "document":
                    count += 1
                    yield from _document(source, element, number)
                    element.clear()
        parser.close()
    except ParseError as error:
        raise source.error(
            error.position[0], f"the XML is truncated or malformed ({error})"
        ) from None
    if not count:
        raise source.error(None, "this XML has no BioC `document`. Export its text first")


def _document(source: Source, document: Element, line: int) -> Iterator[Record]:
    doc = (document.findtext("id") or "").strip() or next(source.doc_numbers)
    annotations = list(document.iter("annotation"))
    try:
        for part in (part for part in document.iter() if part.tag in ("passage", "sentence")):
            text, offset = part.findtext("text") or "", int(part.findtext("offset") or 0)
            if not text.strip():
                continue
            if not source.wants_labels:
                yield Record(
                    {"id": doc, "offset": offset, "text": text}, (Document(text, doc, offset),)
                )
                continue
            own = part.findall("annotation") or [
                one for one in annotations if 0 <= _locations(one)[0][0] - offset < len(text)
            ]
            spans, said, doubts = _spans(source, own, offset)
            spans = standoff.checked(text, spans, said, source.notes)
            whole = standoff.labelled(standoff.tokenised(text, None), spans, doubts, source.notes)
            whole = replace(whole, doc=doc, offset=offset, lines=(line,))
            yield from map(Record.of, standoff.sentences_of(whole))
    except ValueError as error:
        raise source.error(line, f"in the document {doc}, {error}") from None


def _spans(
    source: Source, annotations: list[Element], offset: int
) -> tuple[list[Span], list[str | None], list[Undecided]]:
    spans, said, doubts = [], [], []
    for annotation in annotations:
        infons = {
            one.get("key", "").lower(): (one.text or "").strip()
            for one in annotation.findall("infon")
        }
        extents = [
            (start - offset, end - offset) for start, end in _locations(annotation) if start < end
        ]
        if len(extents) == 1:
            concept = next(
                (infons[key] for key in _ID_KEYS if infons.get(key, "-") not in ("", "-", "-1")),
                None,
            )
            spans.append(Span(*extents[0], infons.get("type") or UNTYPED, concept))
            said.append(annotation.findtext("text"))
        else:
            source.notes.count("a span that skips words is left undecided", bool(extents))
            doubts += [Undecided(*extent, "part of a broken span") for extent in extents]
    return spans, said, doubts


def _locations(annotation: Element) -> list[tuple[int, int]]:
    given = (
        (one.get("offset", ""), one.get("length", "")) for one in annotation.findall("location")
    )
    return [(int(start), int(start) + int(length)) for start, length in given] or [(-1, -1)]


FORMAT = Format("bioc", (".bioc",), fit, read, has_labels=True)
