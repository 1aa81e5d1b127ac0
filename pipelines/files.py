"""Files in every format: those of `corpora`, and spaCy's own, which needs spaCy."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import TypeVar, cast

from corpora import (
    RECORD_WRITERS,
    Content,
    OutputFormat,
    Passage,
    Paths,
    ReadOptions,
    Record,
    Sentence,
    Tagging,
    corpus_files,
    guard_output,
    noticing_losses,
    noticing_no_entity,
    output_format,
    path_list,
    read_corpus,
    read_gold,
    read_labels,
    read_records,
    write_labels,
    write_records,
)
from corpora.io import StrPath, format_suffix
from pipelines.docbin import read_docbin, write_docbin

T = TypeVar("T")


@dataclass(frozen=True)
class Output:
    """Where labels go: standard output without a `path`. `markers` adds CoNLL's `-DOCSTART-`."""

    path: StrPath | None = None
    format: OutputFormat | None = None
    markers: bool = False

    def guard(self, inputs: Iterable[StrPath]) -> None:
        is_page = output_format(self.path, self.format) == "html"
        guard_output(self.path, Content.PAGE if is_page else Content.LABELS, inputs)

    def write(self, sentences: Iterable[Sentence]) -> None:
        if output_format(self.path, self.format) == "spacy":
            write_docbin(sentences, self.path)
        else:
            write_labels(sentences, self.path, self.format, markers=self.markers)


def write_tagged(
    output: Output, corpus: Paths, reading: ReadOptions | None, tagging: Tagging
) -> None:
    """Write the sentences that `tagging` makes of a corpus, or its records with their entities."""
    if (chosen := output_format(output.path, output.format)) in RECORD_WRITERS:
        write_records(
            _from_any(corpus, read_records, reading, Record.of), tagging, output.path, chosen
        )
    else:
        output.write(tagging(passages_in(corpus, reading)))


def as_output(output: Output | StrPath | None) -> Output:
    return output if isinstance(output, Output) else Output(output)


def passages_in(paths: Paths, reading: ReadOptions | None) -> Iterator[Passage]:
    return _from_any(paths, read_corpus, reading, lambda sentence: sentence)


def labels_in(
    paths: Paths, reading: ReadOptions | None = None, *, strict: bool = False
) -> Iterator[Sentence]:
    return _from_any(paths, partial(read_labels, strict=strict), reading, None)


def gold_in(paths: Paths, reading: ReadOptions | None) -> Iterator[Sentence]:
    return _from_any(paths, read_gold, reading, None)


def for_labels(reading: ReadOptions | None) -> ReadOptions | None:
    """Of a corpus's options, give those that are meant for the label files beside it."""
    return reading and dataclasses.replace(reading, format=None, text_column=None, encoding=None)


def _from_any(
    paths: Paths,
    read: Callable[[list[StrPath], ReadOptions | None], Iterator[T]],
    reading: ReadOptions | None,
    as_text: Callable[[Sentence], T] | None,
) -> Iterator[T]:
    """A DocBin's sentences pass through `as_text`, or without it are read for their labels."""
    for is_docbin, group in groupby(corpus_files(paths), _is_docbin):
        files = list(group)
        if not is_docbin:
            yield from read(files, reading)
        elif as_text:
            yield from map(as_text, read_docbin(files))
        else:
            yield from cast(Iterator[T], noticing_no_entity(read_docbin(files), files[0]))


def convert(labels: Paths, output: Output | StrPath, *, reading: ReadOptions | None = None) -> None:
    """Rewrite a label file in another format. Tags of any common scheme become IOB2."""
    labels, output = path_list(labels), as_output(output)
    files = corpus_files(labels)
    output.guard(labels)
    output.write(
        noticing_losses(labels_in(files, reading), output_format(output.path, output.format))
    )


def _is_docbin(path: StrPath) -> bool:
    return format_suffix(path) == ".spacy"
