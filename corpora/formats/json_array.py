"""A JSON array of records: BOND's layout, Label Studio's tasks, or the records of JSONL."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from corpora.formats import label_studio
from corpora.formats.records import check_nesting, to_passage
from corpora.formats.source import Source
from corpora.io.decoding import read_lines
from corpora.sentences import Passage

TAG_TABLE = "tag_to_id.json"
_PART = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]|[^][{}"\s,]+')


def read(source: Source) -> Iterator[Passage]:
    tag_names = cache(lambda: _tag_names(source))
    for line, text in _objects(source):
        try:
            check_nesting(text)
            record = msgspec.json.decode(text)
            if label_studio.is_task(record):
                record = label_studio.to_record(record)
            elif source.tags != "ignore" and _has_tag_numbers(record):
                record["tags"] = [tag_names().get(n, f"number {n}") for n in record["tags"]]
            yield to_passage(record, source, line)
        except (ValueError, msgspec.MsgspecError) as error:
            raise source.error(line, error) from None


def _objects(source: Source) -> Iterator[tuple[int, str]]:
    """Cut out the outermost objects one at a time, so that a large array is never built."""
    depth, in_array, first_line, number = 0, False, 0, 0
    parts: list[str] = []
    for number, line in enumerate(source.lines, 1):
        start = 0
        for match in _PART.finditer(line):
            part = match[0]
            if part == "{":
                if depth == 0:
                    start, first_line = match.start(), number
                depth += 1
            elif depth and part == "}":
                depth -= 1
                if depth == 0:
                    yield first_line, "\n".join([*parts, line[start : match.end()]])
                    parts = []
            elif depth == 0:
                if part != ("]" if in_array else "["):
                    raise source.error(number, "expected a JSON array of objects")
                in_array = not in_array
        if depth:
            parts.append(line[start:])
    if depth or in_array:
        raise source.error(number, "the JSON is truncated: it ends before its closing bracket")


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
