"""Reading corpora and label files: finding the files, and the format of each."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from corpora.formats import conll, json_array, jsonl, table, text
from corpora.formats.source import InputFormat, ReadOptions, Source, TagRule
from corpora.io.decoding import read_lines
from corpora.io.streams import STANDARD_INPUT, StrPath, display_name, format_suffix
from corpora.runtime.errors import input_error, log
from corpora.sentences import Passage, Sentence

Paths = StrPath | Iterable[StrPath]

_READERS: dict[InputFormat, Callable[[Source], Iterator[Passage]]] = {
    "text": text.read,
    "conll": conll.read,
    "jsonl": jsonl.read,
    "json": json_array.read,
    "csv": partial(table.read, delimiter=","),
    "tsv": partial(table.read, delimiter="\t"),
}
_BY_SUFFIX: dict[str, InputFormat] = {
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".bioes"), "conll"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".csv": "csv",
}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\]\s*$')
_CLUTTER = {json_array.TAG_TABLE, "Thumbs.db", "desktop.ini"}


def path_list(paths: Paths) -> list[StrPath]:
    return list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]


def corpus_files(paths: Paths) -> list[StrPath]:
    """List the files that `paths` name. A folder gives its visible files, at any depth, sorted.

    What bondner itself wrote into a folder that it was reading is not among them.
    """
    files: list[StrPath] = []
    for path in path_list(paths):
        if Path(path).is_dir():
            inside = [file for file in sorted(Path(path).rglob("*")) if _is_visible(file, path)]
            if not inside:
                raise input_error(path, None, "the folder holds no files")
            files += inside
        elif str(path) == STANDARD_INPUT or Path(path).exists():
            files.append(path)
        else:
            raise input_error(path, None, "no such file or folder")
    return files


def output_mark(path: Path) -> Path:
    return path.with_name(f".{path.name[:200]}.bondner-output")


def read_corpus(paths: Paths, options: ReadOptions | None = None) -> Iterator[Passage]:
    """Stream raw text as documents and tokenised text as sentences. Tags are ignored."""
    return _read(corpus_files(paths), options or ReadOptions(), "ignore")


def read_labels(
    paths: Paths, options: ReadOptions | None = None, *, strict: bool = False
) -> Iterator[Sentence]:
    """Stream labelled sentences. `strict` leaves out entities that open with `I-`."""
    rule: TagRule = "strict" if strict else "conlleval"
    passages = _read(corpus_files(paths), options or ReadOptions(), rule)
    return (passage for passage in passages if isinstance(passage, Sentence))


def read_gold(paths: Paths, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """Stream what people labelled. A tool's predictions that nobody accepted are left out."""
    passages = _read(corpus_files(paths), options or ReadOptions(), "gold")
    return (passage for passage in passages if isinstance(passage, Sentence))


def _read(files: list[StrPath], options: ReadOptions, tags: TagRule) -> Iterator[Passage]:
    doc_numbers = count()
    for path in files:
        lines = read_lines(path, options.encoding)
        source = Source(display_name(path), lines, options, tags, doc_numbers)
        head = source.peek()
        if len(head) < 100 and not any(line.strip() for line in head):
            log.warning("%s is empty.", source.name)
            continue
        file_format = options.format or _detect(format_suffix(path), head, options)
        if tags != "ignore" and file_format in ("text", "csv", "tsv"):
            cause = "this is not a label file (CoNLL, JSONL or JSON). `bondner label` writes one"
            raise source.error(None, cause)
        yield from _READERS[file_format](source)


def _detect(suffix: str, head: list[str], options: ReadOptions) -> InputFormat:
    opening = "\n".join(line[:200] for line in head).lstrip()
    if suffix in _BY_SUFFIX:
        return (
            "json" if _BY_SUFFIX[suffix] == "jsonl" and opening[:1] == "[" else _BY_SUFFIX[suffix]
        )
    if _JSON_START.match(opening):
        return "json"
    if conll.looks_like([line[:1000] for line in head]):
        return "conll"
    if suffix == ".tsv":
        return "tsv"
    return "csv" if options.text_column and suffix != ".txt" else "text"


def _is_visible(file: Path, folder: StrPath) -> bool:
    parts = file.relative_to(folder).parts
    if any(part.startswith((".", "__MACOSX")) for part in parts) or file.name in _CLUTTER:
        return False
    within = (file, *file.parents[: len(parts) - 1])
    return file.is_file() and not any(output_mark(path).exists() for path in within)
