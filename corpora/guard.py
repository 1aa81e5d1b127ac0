"""The one guard on every output: it replaces no input, and no file of another kind."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from pathlib import Path

from corpora.formats import conll
from corpora.formats.documents import ENTITY_COLUMNS
from corpora.formats.source import ReadOptions
from corpora.io.streams import BLOCK_BYTES, STANDARD_INPUT, StrPath, format_suffix, read_blocks
from corpora.reading import corpus_files, output_mark
from corpora.runtime.errors import BondnerError


class Content(Enum):
    LABELS = "labels"
    PAGE = "a web page"
    TERMS = "a table"
    PATTERNS = "spaCy patterns"
    GAZETTEER = "a gazetteer"
    TRAINING_LOG = "a training log"
    RUN_STATE = "the state of a run"
    OTHER = "other data"


# A record's entities follow its text, which may be a book.
_HEAD_BYTES = 1 << 24
# What files open with, in the order in which to try them.
_SIGNS = {
    Content.GAZETTEER: rb"(?s)SQLite format 3\0.{52}bNER",
    Content.PAGE: rb"(?i)\s*<(!doctype html|html)",
    Content.TRAINING_LOG: rb'\{"event": "\w+", "step": \d',
    Content.RUN_STATE: rb'\{\s*"(labels|cache|training|model)": ("[0-9a-f]{64}"|null)',
    Content.PATTERNS: rb'\{(?=.*"label")(?=.*"pattern")(?!.*"entities")',
    # Our JSONL, others' JSONL, Label Studio's tasks, and spaCy's DocBin.
    Content.LABELS: rb'\{"doc": .*"offset": |(\[\s*)?\{.*"(ner_tags|spans|entities)"'
    rb'|\[\s*(\{"(data|tokenized_text)"|\])|x\x9c',
    Content.OTHER: rb'\s*[\[{]\s*["{]|%PDF|(?s:.*)\0',
}
# Where the content tells nothing, as in a damaged file, the name does.
_SUFFIXES = {
    Content.LABELS: (".conll", ".bio", ".iob", ".jsonl", ".ndjson", ".json", ".spacy"),
    Content.PAGE: (".html", ".htm"),
    Content.TERMS: (".tsv",),
    Content.GAZETTEER: (".db", ".sqlite", ".sqlite3"),
}


def guard_output(output: StrPath | None, content: Content, inputs: Iterable[StrPath]) -> None:
    """Raise unless `output` may be written. `inputs` are files and folders."""
    if output is None or str(output) == STANDARD_INPUT:
        return
    path, inputs = Path(output), list(inputs)
    refuse_replacing_input(path, inputs)
    if path.is_file() and (held := content_of(path)) not in (None, content):
        raise BondnerError(
            f"{output} holds {held.value}, not {content.value}. Choose another name, or delete it"
        )
    keep_out_of_corpus(path, inputs)


def refuse_replacing_input(path: Path, inputs: Iterable[StrPath]) -> None:
    """Look for the file under any of its names."""
    if path.is_file():
        for source in corpus_files([s for s in inputs if os.path.exists(s)]):
            if os.path.isfile(source) and path.samefile(source):
                raise BondnerError(f"the output {path} is also an input; choose another name")


def keep_out_of_corpus(path: Path, inputs: Iterable[StrPath]) -> None:
    """Mark a file or folder that is written into an input folder, so as never to read it back."""
    folders = (Path(source).resolve() for source in inputs if os.path.isdir(source))
    if any(folder in path.resolve().parents for folder in folders):
        path.parent.mkdir(parents=True, exist_ok=True)
        output_mark(path).touch()


def content_of(path: Path) -> Content | None:
    """Say what a file holds; None if it is empty."""
    try:
        head = next(read_blocks(path, _HEAD_BYTES), b"").removeprefix(b"\xef\xbb\xbf")
    except BondnerError:
        return Content.OTHER
    if not head.strip():
        return None
    for content, sign in _SIGNS.items():
        if re.match(sign, head):
            return content
    lines = head[:BLOCK_BYTES].decode(errors="replace").splitlines()
    if lines[0].startswith("term\ttype"):
        return Content.TERMS
    if conll.fit_of_lines(lines, ReadOptions()) or lines[0].endswith(",".join(ENTITY_COLUMNS)):
        return Content.LABELS
    named = (content for content, own in _SUFFIXES.items() if format_suffix(path) in own)
    return next(named, Content.OTHER)
