"""Tags that are written as numbers."""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec

from corpora.formats.json_text import check_nesting
from corpora.formats.source import Source
from corpora.io.decoding import read_lines

TAG_TABLE = "tag_to_id.json"


def named_tags(tags: Sequence[str | int], source: Source) -> list[str]:
    if not tags or not all(map(is_number, tags)):
        return list(map(str, tags))
    source.tag_names = names = source.tag_names or _table_beside(source)
    if unknown := [tag for tag in tags if int(tag) not in names]:
        raise ValueError(f"the tag {unknown[0]} has no name; only {len(names)} are given")
    return [names[int(tag)] for tag in tags]


def is_number(tag: str | int) -> bool:
    return isinstance(tag, int) or (tag.isdecimal() and len(tag) < 5)


def _table_beside(source: Source) -> dict[int, str]:
    path = Path(source.name).parent / TAG_TABLE
    if not path.is_file():
        raise ValueError(
            "the tags are numbers. Name them in order, as in --tags O,B-PER,I-PER, "
            f"or put {TAG_TABLE} beside the file"
        )
    text = "\n".join(read_lines(path))
    try:
        check_nesting(text)
        return {n: tag for tag, n in msgspec.convert(json.loads(text), dict[str, int]).items()}
    except (ValueError, msgspec.MsgspecError) as error:
        raise ValueError(f"{path} must map each tag to a number ({error})") from None
