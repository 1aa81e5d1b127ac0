"""A dump as blocks of whole lines, parsed on every core."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

import msgspec

from corpora.io import refuse_other_than_text, scratch_folder
from corpora.runtime import Processes, input_error
from gazetteers.sources.dumps.entities import EntityParser
from gazetteers.sources.dumps.handover import Handover, Parcel, Parts
from gazetteers.sources.dumps.parsing import BadLineError
from gazetteers.sources.dumps.triples import TripleParser
from gazetteers.store.rows import Rows

BLOCK_BYTES = 1 << 22
MAX_LINE_BYTES = 100_000_000
# An answer of the API, indented JSON, or an array on one line.
_ONE_DOCUMENT = re.compile(rb'\s*(\{\s*"entities"|\[?\s*\{[ \r]*\n|\[[ ]*\{)')


@dataclass(frozen=True)
class Position:
    """How much of a dump's uncompressed content has been taken."""

    bytes: int = 0
    lines: int = 0


@dataclass(frozen=True)
class _ParserFactory:
    is_json: bool
    language: str
    properties: Collection[int]

    def __call__(self) -> "_BlockParser":
        kind = EntityParser if self.is_json else TripleParser
        return _BlockParser(kind(self.language, self.properties))


@dataclass(frozen=True)
class _BlockParser:
    parser: EntityParser | TripleParser

    def __call__(self, parcel: Parcel) -> tuple[Rows, Position]:
        block = parcel.read()
        return self.parser.parse(block), Position(len(block), _count_lines(block))


def _count_lines(block: bytes) -> int:
    """Where lines are long, as in JSON, searching is many times as fast as `count`."""
    if block.count(b"\n", 0, 10_000) > 20:
        return block.count(b"\n")
    lines, position = 0, 0
    while position := block.find(b"\n", position) + 1:
        lines += 1
    return lines


def read_dump(
    blocks: Iterable[bytes],
    name: str,
    language: str,
    properties: Collection[int],
    start: Position,
    jobs: int | None,
) -> Iterator[tuple[Rows, Position]]:
    """Yield the rows of each block after `start`, and the position from which to resume."""
    blocks = iter(blocks)
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    refuse_other_than_text(head[:4096], name)
    opening = head.lstrip()[:1]
    if opening not in (b"[", b"{", b"<", b"#", b"_"):
        cause = "not a Wikidata dump in JSON or N-Triples, as UTF-8" if opening else "it is empty"
        raise input_error(name, None, cause)
    factory = _ParserFactory(opening in b"[{", language, properties)
    blocks = chain([head], blocks)
    if re.search(rb"\r[^\n]", head):  # N-Triples may end its lines so.
        blocks = (block.replace(b"\r", b"\n") for block in blocks)
    if _ONE_DOCUMENT.match(head):
        blocks, opening = _an_entity_a_line(blocks, name), b"{"
    lines = _whole_lines(blocks, name, start.bytes, is_array=opening == b"[")
    position = start
    try:
        with scratch_folder() as scratch:
            handover = Handover(scratch)
            with closing(Processes(jobs)(factory, map(handover.put, lines))) as parsed:
                for rows, size in parsed:
                    handover.release_oldest()
                    position = Position(position.bytes + size.bytes, position.lines + size.lines)
                    yield rows, position
    except BadLineError as error:
        index, cause = error.args
        raise input_error(name, position.lines + index + 1, cause) from None


def _an_entity_a_line(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    content = bytearray()
    for block in blocks:
        content += block
        if len(content) > MAX_LINE_BYTES:
            raise input_error(name, None, "a dump this large must have one entity a line")
    try:
        document = msgspec.json.decode(content)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise input_error(name, None, f"the JSON is truncated or malformed ({error})") from None
    if isinstance(document, dict):
        entities = document.get("entities")
        document = list(entities.values()) if isinstance(entities, dict) else [document]
    yield b"".join(msgspec.json.encode(entity) + b"\n" for entity in document)


def _whole_lines(blocks: Iterable[bytes], name: str, skip: int, is_array: bool) -> Iterator[Parts]:
    rest, ending = b"", b""
    for block in blocks:
        ending = block.rstrip()[-1:] or ending
        if skip:
            block, skip = block[skip:], max(0, skip - len(block))
        if end := block.rfind(b"\n") + 1:
            yield rest, memoryview(block)[:end]
            rest = b""
        rest += block[end:]
        if len(rest) > MAX_LINE_BYTES:
            raise input_error(name, None, f"a line is over the limit of {MAX_LINE_BYTES:,} bytes")
    if is_array and ending != b"]":
        raise input_error(name, None, "the dump is truncated: it lacks its closing bracket")
    if rest:
        yield (rest,)
