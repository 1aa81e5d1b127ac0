"""What a gazetteer holds. Items and properties are the numbers of their Q-ids and P-ids."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

INSTANCE_OF = 31
SUBCLASS_OF = 279
OCCUPATION = 106

HUMAN = 5
PERSON = 215627
GIVEN_NAME = 202444
FAMILY_NAME = 101352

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
    """A name of `item`; or, with item 0, a listed term of `type`. Items below 0 have no Q-id."""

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
    """Labels and descriptions are kept for classes only."""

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


def number(entity_id: str) -> int:
    return int(entity_id[1:])
