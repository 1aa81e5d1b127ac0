"""Files in every format: those of `corpora`, and spaCy's own, which needs spaCy."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice
from typing import TypeVar, cast

from corpora import (
    RECORD_WRITERS,
    OutputFormat,
    Passage,
    Paths,
    ReadOptions,
    Record,
    Sentence,
    Tagging,
    corpus_files,
    noticing_losses,
    noticing_no_entity,
    output_format,
    path_list,
    read_gold,
    read_labels,
    read_records,
    write_records,
    write_sentences,
)
from corpora.io import StrPath, format_suffix
from corpora.outputs import writing
from pipelines.docbin import read_docbin, write_docbin

T = TypeVar("T")


@dataclass(frozen=True)
class Output:
    """Where labels go.

    Args:
        path: A file, or None for standard output.
        format: By default, what the extension suggests.
        markers: Open each CoNLL document with `-DOCSTART-`.
    """

    path: StrPath | None = None
    format: OutputFormat | None = None
    markers: bool = False

    @contextmanager
    def claimed(
        self, writer: str, inputs: Iterable[StrPath], force: bool, default: OutputFormat = "conll"
    ) -> Iterator["Output"]:
        """Apply the rule for outputs, and yield where to write, with the format settled."""
        format = output_format(self.path, self.format, default)
        with writing(self.path, writer, inputs, force=force) as staged:
            yield Output(staged, format, self.markers)

    def write(self, sentences: Iterable[Sentence], *, force: bool = False) -> None:
        with self.claimed("write_labels", (), force) as staged:
            write_claimed(staged, sentences)


def write_claimed(output: Output, sentences: Iterable[Sentence]) -> None:
    format = output.format or "conll"
    if format == "spacy":
        write_docbin(sentences, output.path)
    else:
        write_sentences(sentences, output.path, format, markers=output.markers)


def write_tagged(output: Output, records: Iterable[Record], tagging: Tagging) -> None:
    """Write the sentences that `tagging` makes of a corpus, or its records with their entities."""
    format = output.format or "conll"

    def tagged(passages: Iterator[Passage]) -> Iterable[Sentence]:
        return noticing_losses(tagging(passages), format, with_scores=False)

    if format in RECORD_WRITERS:
        write_records(records, tagged, output.path, format)
    else:
        write_claimed(output, tagged(passages_of(records)))


def open_corpus(files: list[StrPath], reading: ReadOptions | None) -> Iterator[Record]:
    """Read the first record at once, so that a wrong column shows before any model is loaded."""
    records = _from_any(files, read_records, reading, Record.of)
    return chain(list(islice(records, 1)), records)


def passages_of(records: Iterable[Record]) -> Iterator[Passage]:
    return (passage for record in records for passage in record.passages)


def as_output(output: Output | StrPath | None) -> Output:
    return output if isinstance(output, Output) else Output(output)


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


def convert(
    labels: Paths,
    output: Output | StrPath,
    *,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> None:
    """Rewrite a label file in another format. Tags of any common scheme become IOB2.

    Args:
        labels: Label files, in any format.
        output: The file to write.
        reading: How to read the input.
        force: Replace a file that is not this command's own.
    """
    files = corpus_files(labels := path_list(labels))
    with as_output(output).claimed("convert", [*labels, *files], force) as staged:
        write_claimed(staged, noticing_losses(labels_in(files, reading), staged.format or "conll"))


def _is_docbin(path: StrPath) -> bool:
    return format_suffix(path) == ".spacy"
