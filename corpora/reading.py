"""Reading corpora and label files: finding the files, and the format of each."""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from corpora.formats import brat
from corpora.formats.choice import format_of
from corpora.formats.notes import Notes
from corpora.formats.source import ReadOptions, Source, TagRule
from corpora.io.streams import StrPath
from corpora.listing import Paths, corpus_files
from corpora.runtime.errors import BondnerError, log
from corpora.sentences import Passage, Record, Sentence


def read_corpus(paths: Paths, options: ReadOptions | None = None) -> Iterator[Passage]:
    """Stream raw text as documents and tokenised text as sentences. Tags are ignored.

    Args:
        paths: Files or folders; `-` is standard input.
        options: How to read them.
    """
    return (passage for record in read_records(paths, options) for passage in record.passages)


def read_records(paths: Paths, options: ReadOptions | None = None) -> Iterator[Record]:
    """Stream a corpus with all its fields, and its empty rows."""
    return _read(corpus_files(paths), options or ReadOptions(), "ignore")


def read_labels(
    paths: Paths, options: ReadOptions | None = None, *, strict: bool = False
) -> Iterator[Sentence]:
    """Stream labelled sentences.

    Args:
        paths: Label files, in any format.
        options: How to read them.
        strict: Leave out entities that open with `I-`.
    """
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
            yield record._replace(file=source.name if has_several else None, layout=source.layout)
    notes.report()


def _records(source: Source) -> Iterator[Record]:
    if found := format_of(source):
        source.layout = source.layout._replace(format=found.name)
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
