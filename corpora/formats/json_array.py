"""A JSON array of records: BOND's layout, Label Studio's tasks, or the records of JSONL."""

import json
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import ijson
import msgspec

from corpora.formats import label_studio
from corpora.formats.records import MAX_NESTING, TOO_DEEP, check_nesting, to_passage
from corpora.formats.source import Source
from corpora.io.decoding import read_lines
from corpora.runtime.errors import log
from corpora.sentences import Passage

TAG_TABLE = "tag_to_id.json"
_BYTES_AT_ONCE = 1 << 16
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read(source: Source) -> Iterator[Passage]:
    tag_names = cache(lambda: _tag_names(source))
    unfinished = 0
    for line, record in _objects(source):
        try:
            if label_studio.is_task(record):
                if (finished := label_studio.to_record(record, source.tags)) is None:
                    unfinished += 1
                    continue
                record = finished
            elif source.tags != "ignore" and _has_tag_numbers(record):
                record["tags"] = [tag_names().get(n, f"number {n}") for n in record["tags"]]
            yield to_passage(record, source, line)
        except (ValueError, msgspec.MsgspecError) as error:
            raise source.error(line, error) from None
    if unfinished:
        log.warning("%s: leaving out %d tasks that nobody finished.", source.name, unfinished)


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give the outermost objects one at a time, each with its first line."""
    depth, first_line, builder = 0, 0, ijson.ObjectBuilder()
    for line, event, value in _events(source):
        if depth == 0:
            if event in ("start_array", "end_array"):
                continue
            if event != "start_map":
                raise source.error(line, "expected a JSON array of objects")
            first_line, builder = line, ijson.ObjectBuilder()
        builder.event(event, float(value) if isinstance(value, Decimal) else value)
        depth += _DEPTH_CHANGES.get(event, 0)
        if depth > MAX_NESTING:
            raise source.error(line, TOO_DEEP)
        if depth == 0:
            yield first_line, builder.value


def _events(source: Source) -> Iterator[tuple[int, str, Any]]:
    events, number = ijson.sendable_list(), 0
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    try:
        for number, line in enumerate(source.lines, 1):
            content = f"{line}\n".encode()
            for start in range(0, len(content), _BYTES_AT_ONCE):
                parser.send(content[start : start + _BYTES_AT_ONCE])
                yield from ((number, event, value) for event, value in events)
                events.clear()
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = str(error).partition("\n")[0]
        raise source.error(number, f"the JSON is truncated or malformed ({cause})") from None
    finally:
        with suppress(ijson.JSONError):
            parser.close()


def _has_tag_numbers(record: dict[str, Any]) -> bool:
    tags = record.get("tags")
    return isinstance(tags, list) and all(isinstance(tag, int) for tag in tags)


def _tag_names(source: Source) -> dict[int, str]:
    path = Path(source.name).parent / TAG_TABLE
    if not path.is_file():
        raise ValueError(f"the tags are numbers, so {TAG_TABLE} must lie beside the file")
    text = "\n".join(read_lines(path))
    try:
        check_nesting(text)
        return {n: tag for tag, n in msgspec.convert(json.loads(text), dict[str, int]).items()}
    except (ValueError, msgspec.MsgspecError) as error:
        raise ValueError(f"{path} must map each tag to a number ({error})") from None
