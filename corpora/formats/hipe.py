"""HIPE's TSV: named columns, documents that open with comments, and flags for sentences' ends."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from corpora.formats.conllu import spaced_sentence, with_tags
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Record

_TAGS, _LINKS = "NE-COARSE-LIT", "NEL-LIT"
_DOCUMENT = re.compile(r"#\s*(?:hipe\d*:)?document_id\s*=\s*(\S*)")

Word = tuple[int, dict[str, str]]


def fit(source: Source) -> Fit:
    return Fit.YES if source.opens_with(rf"(#.*\n)*TOKEN\s+{_TAGS}\s") else Fit.NO


def read(source: Source) -> Iterator[Record]:
    columns: list[str] = []
    doc: int | str | None = None
    words: list[Word] = []
    for number, line in enumerate(source.lines, 1):
        cells = [cell.strip(" ") for cell in line.rstrip("\t ").split("\t")]
        named = _DOCUMENT.match(line)
        is_row = bool(line.strip()) and not (line.startswith("#") and len(cells) < 2)
        if is_row and cells[:2] == ["TOKEN", _TAGS]:
            columns, is_row = cells, False
        elif is_row and len(cells) != len(columns):
            raise source.error(number, f"the row has {len(cells)} columns, not {len(columns)}")
        word = dict(zip(columns, cells, strict=False))
        # Some files mark a sentence's end inside a name, as after "St.".
        has_ended = words and "EndOfSentence" in words[-1][1].get("MISC", "")
        is_inside = is_row and word[_TAGS].startswith("I-")
        if words and (named or not line.strip() or (is_row and has_ended and not is_inside)):
            doc = doc or next(source.doc_numbers)
            yield _record(source, words, doc)
            words = []
        doc = named[1] if named else doc
        words += [(number, word)] * is_row
    if words:
        yield _record(source, words, doc or next(source.doc_numbers))


def _record(source: Source, words: list[Word], doc: int | str) -> Record:
    lines, rows = zip(*words, strict=True)
    are_spaced = ["NoSpaceAfter" not in row.get("MISC", "") for row in rows]
    sentence = spaced_sentence([row["TOKEN"] for row in rows], are_spaced, lines)
    if source.wants_labels:
        column = source.options.tag_column
        tags = [
            [*row.values()][column - 1] if column and column <= len(row) else row[_TAGS]
            for row in rows
        ]
        sentence = with_tags(source, sentence, tags)
        links = [re.fullmatch(r"Q\d+", row.get(_LINKS, "")) for row in rows]
        spans = (replace(s, qid=link[0]) if (link := links[s.start]) else s for s in sentence.spans)
        sentence = replace(sentence, spans=tuple(spans))
    return Record.of(replace(sentence, doc=doc))


FORMAT = Format("hipe", (".tsv",), fit, read, has_labels=True)
