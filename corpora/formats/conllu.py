"""CoNLL-U: ten columns, with entity tags among the last one's attributes."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from msgspec.structs import replace

from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Record, Sentence
from corpora.tags import TagError, spans_from_tags, usual_tags

_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_TAG_KEYS = ("name", "ne", "ner", "ner_tag")
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")


def fit(source: Source) -> Fit:
    first = next((line for line in source.head if line.strip() and line[0] != "#"), "")
    has_ten = len(cells := _cells(first)) == len(_COLUMNS) and re.fullmatch(r"1(-\d+)?", cells[0])
    is_plain = has_ten and not source.options.tag_column
    return Fit.YES if is_plain or source.opens_with(_DECLARED.pattern) else Fit.NO


def read(source: Source) -> Iterator[Record]:
    declared = _DECLARED.match(source.head[0])
    columns = declared[1].upper().split() if declared else _COLUMNS
    doc = None
    for is_filled, block in groupby(enumerate(source.lines, 1), lambda row: bool(row[1].strip())):
        words: list[tuple[int, dict[str, str]]] = []
        for number, line in block if is_filled else ():
            if line.startswith("#"):
                doc = None if re.match(r"#\s*newdoc", line) else doc
            elif len(cells := _cells(line)) != len(columns):
                raise source.error(number, f"the row has {len(cells)} columns, not {len(columns)}")
            elif (word := dict(zip(columns, cells, strict=True))).get("ID", "1").isdecimal():
                words.append((number, word))  # Not a range of words, nor an empty node.
        if words:
            doc = next(source.doc_numbers) if doc is None else doc
            yield Record.of(replace(_sentence(source, words), doc=doc))


def _cells(line: str) -> list[str]:
    return line.strip().split("\t") if "\t" in line.strip() else line.split()


def _sentence(source: Source, words: list[tuple[int, dict[str, str]]]) -> Sentence:
    lines, tokens = tuple(number for number, _ in words), [w.get("FORM", "_") for _, w in words]
    attributes = [_attributes(word) for _, word in words]
    sentence = spaced_sentence(
        tokens, [a.get("spaceafter", "").lower() != "no" for a in attributes], lines
    )
    if not source.wants_labels:
        return sentence
    tags = [next((some[key] for key in _TAG_KEYS if key in some), "O") for some in attributes]
    return with_tags(source, sentence, tags)


def spaced_sentence(tokens: list[str], are_spaced: list[bool], lines: tuple[int, ...]) -> Sentence:
    spaced = [token + " " * has_space for token, has_space in zip(tokens, are_spaced, strict=True)]
    starts = tuple(accumulate(map(len, spaced[:-1]), initial=0))
    return Sentence("".join([*spaced[:-1], tokens[-1]]), tuple(tokens), starts, lines=lines)


def with_tags(source: Source, sentence: Sentence, tags: list[str]) -> Sentence:
    usual, missing = usual_tags(tags)
    try:
        spans = spans_from_tags(usual, strict=source.tags == "strict")
    except TagError as error:
        raise source.error(sentence.line_of(error.index), error) from None
    return replace(sentence, spans=spans, undecided=missing)


def _attributes(word: dict[str, str]) -> dict[str, str]:
    """CoNLL-U Plus gives the tags a column, such as `RONEC:NER`."""
    pairs = (part.partition("=") for part in word.get("MISC", "").split("|"))
    named = {column.rpartition(":")[2].lower(): cell for column, cell in word.items()}
    return named | {key.lower(): value for key, _, value in pairs}


FORMAT = Format("conllu", (".conllu", ".conllup"), fit, read, has_labels=True)
