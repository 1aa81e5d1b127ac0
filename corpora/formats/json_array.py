"""A JSON array of records, read one at a time."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import ijson

from corpora.formats import jsonl
from corpora.formats.json_text import MAX_NESTING, TOO_DEEP, standard
from corpora.formats.records import to_record
from corpora.formats.source import Fit, Format, Source
from corpora.sentences import Record

_BYTES_AT_ONCE = 1 << 16
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def fit(source: Source) -> Fit:
    opens = source.opens_with(r'(\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\]\s*$')
    return Fit.YES if opens and not jsonl.fit(source) else Fit.NO


def read(source: Source) -> Iterator[Record]:
    records = (to_record(fields, source, line) for line, fields in _objects(source))
    return filter(None, records)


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
            content = f"{standard(line)}\n".encode()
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


FORMAT = Format("json", (".json",), fit, read, has_labels=True)
