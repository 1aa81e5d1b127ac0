"""Reading corpora and label files: finding the files, and the format of each."""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from corpora.formats import brat
from corpora.formats.choice import format_of
from corpora.formats.notes import Notes
from corpora.formats.source import ReadOptions, Source, TagRule
from corpora.formats.tag_names import TAG_TABLE
from corpora.io.streams import STANDARD_INPUT, StrPath
from corpora.runtime.errors import BondnerError, input_error, log
from corpora.sentences import Passage, Record, Sentence

Paths = StrPath | Iterable[StrPath]

_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_CLUTTER = {TAG_TABLE, "Thumbs.db", "desktop.ini", *_BRAT_SETTINGS}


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
    return (passage for record in read_records(paths, options) for passage in record.passages)


def read_records(paths: Paths, options: ReadOptions | None = None) -> Iterator[Record]:
    """Stream a corpus with all its fields, and its empty rows."""
    return _read(corpus_files(paths), options or ReadOptions(), "ignore")


def read_labels(
    paths: Paths, options: ReadOptions | None = None, *, strict: bool = False
) -> Iterator[Sentence]:
    """Stream labelled sentences. `strict` leaves out entities that open with `I-`."""
    return _sentences(corpus_files(paths), options, "strict" if strict else "conlleval")


def read_gold(paths: Paths, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """Stream what people labelled. A tool's predictions that nobody accepted are left out."""
    return _sentences(corpus_files(paths), options, "gold")


def noticing_no_entity(sentences: Iterable[Sentence], name: object) -> Iterator[Sentence]:
    has_any = has_entity = False
    for sentence in sentences:
        has_any, has_entity = True, has_entity or bool(sentence.spans)
        yield sentence
    if has_any and not has_entity:
        log.warning(
            "%s holds no entity. Was it exported with its labels? In a file of columns, "
            "--tag-column says where they are.",
            name,
        )


def _sentences(
    files: list[StrPath], options: ReadOptions | None, tags: TagRule
) -> Iterator[Sentence]:
    passages = (
        own for record in _read(files, options or ReadOptions(), tags) for own in record.passages
    )
    name = "".join(map(str, files[:1])) + ", like the files after it," * (len(files) > 1)
    return noticing_no_entity((own for own in passages if isinstance(own, Sentence)), name)


def _read(files: list[StrPath], options: ReadOptions, tags: TagRule) -> Iterator[Record]:
    has_several, given = len(files) > 1, {Path(file) for file in files}
    files = [f for f in files if Path(f).suffix.lower() != ".ann" or brat.partner(f) not in given]
    if len(files) > 1 or options.skip_unreadable:
        files = _readable(files, options, tags)
    doc_numbers, notes = count(), Notes()
    for path in files:
        source = Source(path, options, tags, doc_numbers, notes)
        for record in _records(source):
            yield record._replace(file=source.name) if has_several else record
    notes.report()


def _records(source: Source) -> Iterator[Record]:
    if found := format_of(source):
        return found.read(source)
    source.notes.count("the file is empty")
    return iter(())


def _readable(files: list[StrPath], options: ReadOptions, tags: TagRule) -> list[StrPath]:
    """Read every file through, so that the last one's fault does not show only after hours."""
    faults = {}
    for path in (file for file in files if Path(file).is_file()):  # A pipe can be read only once.
        try:
            for _ in _records(Source(path, options, tags, notes=Notes(is_silent=True))):
                pass
        except BondnerError as error:
            faults[path] = str(error)
    listing = "".join(f"\n  {fault}" for fault in faults.values())
    if faults and (not options.skip_unreadable or len(faults) == len(files)):
        advice = "" if options.skip_unreadable else "; --skip-unreadable goes on without them"
        raise BondnerError(f"{len(faults)} of {len(files)} files cannot be read{advice}:{listing}")
    if faults:
        log.warning("Skipping %d of %d files:%s", len(faults), len(files), listing)
    return [file for file in files if file not in faults]


def _is_visible(file: Path, folder: StrPath) -> bool:
    parts = file.relative_to(folder).parts
    if any(part.startswith((".", "__MACOSX", "~$")) for part in parts) or file.name in _CLUTTER:
        return False
    within = (file, *file.parents[: len(parts) - 1])
    return file.is_file() and not any(output_mark(path).exists() for path in within)
