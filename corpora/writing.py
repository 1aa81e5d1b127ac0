"""Writing labelled sentences, in the format that is asked for or that the name suggests."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, get_args

from corpora.formats import conll, documents, gliner, html, jsonl, label_studio, text
from corpora.formats.choice import FORMATS
from corpora.io.output import text_output
from corpora.io.streams import StrPath, format_suffix
from corpora.outputs.rule import writing
from corpora.runtime.errors import BondnerError, log
from corpora.runtime.spooling import DiskQueue
from corpora.sentences import Passage, Record, Sentence

OutputFormat = Literal[
    "conll", "jsonl", "documents", "csv", "tsv", "spacy", "label-studio", "gliner", "html"
]
Tagging = Callable[[Iterator[Passage]], Iterable[Sentence]]

_BY_SUFFIX: dict[str, OutputFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".spacy": "spacy",
    ".json": "label-studio",
    ".html": "html",
    ".htm": "html",
}
_WRITERS = {
    "jsonl": jsonl.write,
    "label-studio": label_studio.write,
    "gliner": gliner.write,
    "html": html.write,
}
RECORD_WRITERS: dict[str, Callable[..., None]] = {
    "documents": documents.write_jsonl,
    "csv": documents.write_table,
    "tsv": partial(documents.write_table, dialect="excel-tab"),
}
# A file of such a name would not open as what it claims to be.
_ONLY_READ = {suffix for format in FORMATS for suffix in format.suffixes} - {
    *_BY_SUFFIX,
    *conll.FORMAT.suffixes,
    *text.FORMAT.suffixes,
} | {".xls", ".doc", ".xml", ".db", ".arrow"}
_UNDECIDED, _QIDS, _SCORES = "undecided spans, which become O", "Q-ids", "scores"
_LOST: dict[OutputFormat, tuple[str, ...]] = {
    "conll": (_UNDECIDED, _QIDS, _SCORES),
    "gliner": (_UNDECIDED, _QIDS, _SCORES),
    "documents": (_UNDECIDED,),
    "csv": (_UNDECIDED,),
    "tsv": (_UNDECIDED,),
    "html": (_SCORES,),
}


def output_format(
    path: StrPath | None, chosen: OutputFormat | None, default: OutputFormat = "conll"
) -> OutputFormat:
    """Give the chosen format, else the extension's, else `default` where there is no extension."""
    suffix = format_suffix(path or "")
    if chosen not in (None, *get_args(OutputFormat)):
        raise BondnerError(f"there is no output format {chosen!r}")
    if not chosen and suffix in _ONLY_READ:
        raise BondnerError(
            f"cannot write {path}: bondner writes no {suffix} files. "
            "Use .jsonl, .csv or .tsv (which spreadsheets open), .conll, .json, .spacy or .html"
        )
    return chosen or _BY_SUFFIX.get(suffix, "conll" if suffix else default)


def write_labels(
    sentences: Iterable[Sentence],
    path: StrPath | None = None,
    format: OutputFormat | None = None,
    *,
    markers: bool = False,
    force: bool = False,
) -> None:
    """Write a whole label file, or none.

    Args:
        sentences: The labelled sentences.
        path: The file to write, or None for standard output.
        format: By default, what the extension suggests.
        markers: Open each CoNLL document with `-DOCSTART-`.
        force: Replace a file that this function did not write, or that was edited since.
    """
    format = output_format(path, format)
    if format == "spacy":
        raise BondnerError("cannot write 'spacy' here; `bondner.convert` writes every format")
    with writing(path, "write_labels", force=force) as staged:
        write_sentences(sentences, staged, format, markers=markers)


def write_sentences(
    sentences: Iterable[Sentence], path: StrPath | None, format: OutputFormat, *, markers: bool
) -> None:
    """Write to a path that `writing` gave."""
    with text_output(path) as out:
        if format == "conll":
            conll.write(sentences, out, markers=markers)
        elif format in RECORD_WRITERS:
            RECORD_WRITERS[format](documents.alone(sentences), out)
        else:
            _WRITERS[format](sentences, out)


def write_records(
    records: Iterable[Record], tagging: Tagging, path: StrPath | None, format: OutputFormat
) -> None:
    """Write each record once, with the entities that `tagging` finds in its passages."""
    with DiskQueue[Record]() as waiting, text_output(path) as out:
        join = documents.Join(waiting)
        RECORD_WRITERS[format](join.results(tagging(join.passages(records))), out)


def noticing_losses(
    sentences: Iterable[Sentence], format: OutputFormat, *, with_scores: bool = True
) -> Iterator[Sentence]:
    """Pass sentences on, and then say what of them the format cannot hold."""
    held = Counter[str]()
    for sentence in sentences:
        held[_UNDECIDED] += len(sentence.undecided)
        held[_QIDS] += sum(span.qid is not None for span in sentence.spans)
        held[_SCORES] += sum(with_scores and span.score is not None for span in sentence.spans)
        yield sentence
    if lost := [f"{held[what]:,} {what}" for what in _LOST.get(format, ()) if held[what]]:
        log.warning("The %s format drops %s; JSONL keeps everything.", format, "; ".join(lost))
