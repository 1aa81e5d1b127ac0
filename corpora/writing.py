"""Writing labelled sentences, in the format that is asked for or that the name suggests."""

from collections.abc import Iterable
from typing import Literal

from corpora.formats import conll, html, jsonl, label_studio
from corpora.io.output import text_output
from corpora.io.streams import StrPath, format_suffix
from corpora.runtime.errors import BondnerError
from corpora.sentences import Sentence

OutputFormat = Literal["conll", "jsonl", "spacy", "label-studio", "html"]

_BY_SUFFIX: dict[str, OutputFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".spacy": "spacy",
    ".json": "label-studio",
    ".html": "html",
    ".htm": "html",
}
_WRITERS = {"jsonl": jsonl.write, "label-studio": label_studio.write, "html": html.write}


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
    if format != "conll" and format not in _WRITERS:
        raise BondnerError(f"cannot write {format!r} here; `pipelines.convert` writes every format")
    with text_output(path) as out:
        if format == "conll":
            conll.write(sentences, out, markers=markers)
        else:
            _WRITERS[format](sentences, out)
