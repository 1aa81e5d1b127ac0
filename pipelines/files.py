"""Files in every format: those of `corpora`, and spaCy's own, which needs spaCy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from corpora import (
    Content,
    OutputFormat,
    Passage,
    Paths,
    ReadOptions,
    Sentence,
    corpus_files,
    guard_output,
    output_format,
    path_list,
    read_corpus,
    read_gold,
    read_labels,
    write_labels,
)
from corpora.io import StrPath, format_suffix
from pipelines.docbin import read_docbin, write_docbin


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


def as_output(output: Output | StrPath | None) -> Output:
    return output if isinstance(output, Output) else Output(output)


def passages_in(paths: Paths, reading: ReadOptions | None) -> Iterator[Passage]:
    for is_docbin, group in groupby(corpus_files(paths), _is_docbin):
        files = list(group)
        yield from read_docbin(files) if is_docbin else read_corpus(files, reading)


def labels_in(
    paths: Paths, reading: ReadOptions | None = None, *, strict: bool = False
) -> Iterator[Sentence]:
    for is_docbin, group in groupby(corpus_files(paths), _is_docbin):
        files = list(group)
        yield from read_docbin(files) if is_docbin else read_labels(files, reading, strict=strict)


def gold_in(paths: Paths, reading: ReadOptions | None) -> Iterator[Sentence]:
    for is_docbin, group in groupby(corpus_files(paths), _is_docbin):
        files = list(group)
        yield from read_docbin(files) if is_docbin else read_gold(files, reading)


def convert(labels: Paths, output: Output | StrPath, *, reading: ReadOptions | None = None) -> None:
    """Rewrite a label file in another format. Tags of any common scheme become IOB2."""
    labels, output = path_list(labels), as_output(output)
    files = corpus_files(labels)
    output.guard(labels)
    output.write(labels_in(files, reading))


def _is_docbin(path: StrPath) -> bool:
    return format_suffix(path) == ".spacy"
