"""What a gazetteer holds. Items and properties are the numbers of their Q-ids and P-ids."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from hashlib import blake2b
from typing import Any, NamedTuple

INSTANCE_OF = 31
SUBCLASS_OF = 279
OCCUPATION = 106

HUMAN = 5
PERSON = 215627
GIVEN_NAME = 202444
FAMILY_NAME = 101352
SCHOLARLY_ARTICLE = 13442814

BLOCK = "O"
"""The type of a term that must not be labelled."""
SPLIT = "(split)"
"""The type of a phrase that looks like one name, but from which a listed term is to be cut."""
MARKS = (BLOCK, SPLIT)


class NameKind(IntEnum):
    LABEL = 0
    ALIAS = 1
    SHORT_NAME = 2
    DEMONYM = 3
    TERM = 4


class Name(NamedTuple):
    """A name of `item`, or a listed term of `type`. Items of 0 and below have no Q-id."""

    key: str
    name: str
    item: int
    kind: int
    type: str = ""


class Fact(NamedTuple):
    item: int
    property: int
    value: int


class Item(NamedTuple):
    """A Wikidata item.

    Args:
        id: Its Q-id's number.
        sitelinks: How many Wikimedia pages it has.
        label: A class's label, or a listed term's id.
        description: A class's description.
    """

    id: int
    sitelinks: int | None = None
    label: str | None = None
    description: str | None = None


@dataclass
class Rows:
    """What some part of a source adds to a gazetteer."""

    names: list[Name] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave a worker as plain tuples, which pickle several times as fast and insert alike."""
        tables: list[Any] = [self.names, self.facts, self.items]
        return Rows, tuple(list(map(tuple, table)) for table in tables)


def qid(item: int) -> str | None:
    return f"Q{item}" if item > 0 else None


def item_for(own_id: str) -> int:
    """Give the item of a listed term's id. One that is no Q-id gets a number of its own."""
    if not own_id or re.fullmatch(r"Q[1-9][0-9]{0,14}", own_id):
        return int(own_id[1:] or 0)
    return -int.from_bytes(blake2b(own_id.encode(errors="replace"), digest_size=7).digest()) - 2**56


def number(entity_id: str) -> int:
    return int(entity_id[1:])
