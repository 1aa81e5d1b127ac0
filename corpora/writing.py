"""Writing labelled sentences, in the format that is asked for or that the name suggests."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from corpora.formats import conll, documents, gliner, html, jsonl, label_studio
from corpora.io.output import text_output
from corpora.io.streams import StrPath, format_suffix
from corpora.runtime.errors import BondnerError, log
from corpora.runtime.spooling import DiskQueue
from corpora.sentences import Passage, Record, Sentence

OutputFormat = Literal[
    "conll", "jsonl", "documents", "csv", "spacy", "label-studio", "gliner", "html"
]
Tagging = Callable[[Iterator[Passage]], Iterable[Sentence]]

_BY_SUFFIX: dict[str, OutputFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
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
RECORD_WRITERS = {"documents": documents.write_jsonl, "csv": documents.write_csv}
_UNDECIDED, _QIDS, _SCORES = "undecided spans, which become O", "Q-ids", "scores"
_LOST: dict[OutputFormat, tuple[str, ...]] = {
    "conll": (_UNDECIDED, _QIDS, _SCORES),
    "gliner": (_UNDECIDED, _QIDS, _SCORES),
    "documents": (_UNDECIDED,),
    "csv": (_UNDECIDED,),
    "html": (_SCORES,),
}


def output_format(path: StrPath | None, chosen: OutputFormat | None) -> OutputFormat:
    return chosen or _BY_SUFFIX.get(format_suffix(path or ""), "conll")


def write_labels(
    sentences: Iterable[Sentence],
    path: StrPath | None = None,
    format: OutputFormat | None = None,
    *,
    markers: bool = False,
) -> None:
    """Write a whole file or none, or standard output. `markers` adds CoNLL's document markers."""
    format = output_format(path, format)
    if format not in ("conll", *_WRITERS, *RECORD_WRITERS):
        raise BondnerError(f"cannot write {format!r} here; `pipelines.convert` writes every format")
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


def noticing_losses(sentences: Iterable[Sentence], format: OutputFormat) -> Iterator[Sentence]:
    """Pass sentences on, and then say what of them the format cannot hold."""
    held = Counter[str]()
    for sentence in sentences:
        held[_UNDECIDED] += len(sentence.undecided)
        held[_QIDS] += sum(span.qid is not None for span in sentence.spans)
        held[_SCORES] += sum(span.score is not None for span in sentence.spans)
        yield sentence
    if lost := [f"{held[what]:,} {what}" for what in _LOST.get(format, ()) if held[what]]:
        log.warning("The %s format drops %s.", format, "; ".join(lost))
