"""JSON dumps: an entity a line. Only the wanted fields are decoded; the rest is skipped."""

import re
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Raw, Struct, defstruct

from corpora.text import language_tags
from gazetteers.sources.dumps.parsing import NAME_PROPERTIES, BadLineError, add_name
from gazetteers.store.rows import SUBCLASS_OF, Fact, Item, NameKind, Rows

_RANK = attrgetter("rank")
_ITEM_ID = re.compile(r"Q[1-9][0-9]{0,14}")
_IS_SIMPLIFIED = re.compile(rb'"labels"\s*:\s*\{\s*"[\w-]+"\s*:\s*"')
_SIMPLIFIED = (
    "the entities are simplified, which drops their ranks. Filter the dump without --simplify"
)


class _Text(Struct):
    value: str


class _Value(Struct):
    id: str | None = None
    entity_type: str = msgspec.field(name="entity-type", default="item")
    numeric_id: int | None = msgspec.field(name="numeric-id", default=None)
    text: str | None = None
    language: str | None = None


class _DataValue(Struct):
    value: _Value | str


class _Snak(Struct):
    datavalue: _DataValue | None = None


class _Statement(Struct):
    mainsnak: _Snak
    rank: str = "normal"


class EntityParser:
    def __init__(self, language: str, properties: Collection[int]) -> None:
        self._languages = language_tags(language)
        self._properties = sorted({*properties, *NAME_PROPERTIES})
        claims = [f"P{property_id}" for property_id in self._properties]
        # Older dumps write an empty map as [].
        fields: list[Any] = [
            ("id", str),
            ("labels", _some_keys(self._languages, _Text) | tuple[()], ()),
            (
                "descriptions",
                _some_keys(self._languages[:-1] or self._languages, _Text) | tuple[()],
                (),
            ),
            ("aliases", _some_keys(self._languages, list[_Text]) | tuple[()], ()),
            ("claims", _some_keys(claims, list[_Statement]) | tuple[()], ()),
            ("sitelinks", dict[str, Raw] | tuple[()], ()),
        ]
        self._decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(defstruct("Entity", fields))

    def parse(self, block: bytes) -> Rows:
        rows = Rows()
        for index, line in enumerate(_bare_lines(block)):
            if line:
                try:
                    entity = self._decoder.decode(line)
                    if _ITEM_ID.fullmatch(entity.id):
                        self._add(rows, int(entity.id[1:]), entity)
                except (ValueError, RecursionError, msgspec.MsgspecError) as error:
                    cause = f"not a whole Wikidata entity ({error})"
                    raise BadLineError(
                        index, _SIMPLIFIED if _IS_SIMPLIFIED.search(line) else cause
                    ) from None
        return rows

    def _add(self, rows: Rows, item: int, entity: Any) -> None:
        for label in filter(None, _fields(entity.labels)):
            add_name(rows, item, label.value, NameKind.LABEL)
        for aliases in filter(None, _fields(entity.aliases)):
            for alias in aliases:
                add_name(rows, item, alias.value, NameKind.ALIAS)
        is_class = False
        for property_id, statements in zip(self._properties, _fields(entity.claims), strict=False):
            for value in _best_values(statements) if statements else ():
                if property_id in NAME_PROPERTIES:
                    if value.text and value.language in self._languages:
                        add_name(rows, item, value.text, NAME_PROPERTIES[property_id])
                elif target := _item_of(value):
                    rows.facts.append(Fact(item, property_id, target))
                    is_class |= property_id == SUBCLASS_OF
        description = next(filter(None, _fields(entity.descriptions)), None) if is_class else None
        if entity.sitelinks or description:
            text = description.value if description else None
            rows.items.append(Item(item, len(entity.sitelinks) or None, None, text))


def _bare_lines(block: bytes) -> Iterator[memoryview]:
    """Give each line without the array's punctuation, and without copying it."""
    view, start = memoryview(block), 0
    while start < len(block):
        stop = end = found if (found := block.find(b"\n", start)) >= 0 else len(block)
        while start < end and block[end - 1] in b"[], \r\t":
            end -= 1
        yield view[start:end]
        start = stop + 1


def _some_keys(keys: Iterable[str], kind: Any) -> Any:
    fields = [
        (f"f{i}", kind | None, msgspec.field(name=k, default=None)) for i, k in enumerate(keys)
    ]
    return defstruct("Keys", fields)


def _fields(mapping: Any) -> tuple[Any, ...]:
    return mapping if isinstance(mapping, tuple) else msgspec.structs.astuple(mapping)


def _best_values(statements: Collection[_Statement]) -> Iterator[_Value]:
    """Keep what `wdt:` keeps: the preferred statements if there are any, else the normal ones."""
    best = "preferred" if "preferred" in map(_RANK, statements) else "normal"
    for statement in statements:
        data = statement.mainsnak.datavalue
        if statement.rank == best and data and isinstance(data.value, _Value):
            yield data.value


def _item_of(value: _Value) -> int | None:
    entity_id = value.id or (f"Q{value.numeric_id}" if value.entity_type == "item" else "")
    return int(entity_id[1:]) if _ITEM_ID.fullmatch(entity_id) else None
