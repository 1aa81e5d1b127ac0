"""Editing a type set's file. Its comments, its order and its other keys stay as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomlkit
from msgspec import Struct

from corpora import BondnerError
from corpora.io import read_lines, replacing, text_output
from gazetteers import EntityType, TypeSet, type_name_fault

Key = Literal["description", "examples", "patterns", "block", "kind"]
Value = str | list[str]


class Edit(Struct):
    """`before` is what the page showed, so that no edit replaces one that it has not seen."""

    type: str
    key: Key
    before: Value
    after: Value


class Listing(Struct):
    """Words to add to a type's examples, or to its blocked names."""

    type: str
    key: Literal["examples", "block"]
    text: str


class Named(Struct):
    type: str


class TypeFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self, types: TypeSet) -> None:
        """A file is copied. A preset's types, which are long, are named instead."""
        if types.path and not types.is_preset:
            document = tomlkit.parse("\n".join(read_lines(types.path)) + "\n")
        else:
            preset = Path(types.path or "").stem
            tables = {
                name: {"extends": f"{preset}.{name}"} if preset else msgspec.to_builtins(kind)
                for name, kind in types.types.items()
            }
            document = tomlkit.parse(
                tomlkit.dumps({"exhaustive": True} if types.exhaustive else {})
            )
            document["types"] = tables
        for name, kind in types.types.items():
            if kind.terms:
                _tables(document)[name]["terms"] = [str(Path(f).resolve()) for f in kind.terms]
        with text_output(self._path) as out:
            out.write(document.as_string())

    def shown(self) -> dict[str, dict[Key, Value]]:
        return {name: _shown(kind) for name, kind in TypeSet.load(self._path).types.items()}

    def edit(self, edit: Edit) -> dict[str, dict[Key, Value]]:
        if self._of(edit.type)[edit.key] not in (edit.before, edit.after):
            raise BondnerError(
                "it was changed in another tab or in the file. Edit it again to replace that"
            )
        with self._editing() as document:
            table, is_inherited = (
                _tables(document)[edit.type],
                "extends" in _tables(document)[edit.type],
            )
            if edit.after or (is_inherited and edit.key != "kind"):
                table[edit.key] = edit.after
            else:
                table.pop(edit.key, None)
        return self.shown()

    def list(self, listing: Listing) -> dict[str, dict[Key, Value]]:
        """A name is either an example or blocked, so the other list loses it."""
        keys, text = self._of(listing.type), " ".join(listing.text.split())
        with self._editing() as document:
            for key in ("examples", "block"):
                kept = [one for one in keys[key] if one.casefold() != text.casefold()]
                if (changed := kept + [text] * (key == listing.key)) != keys[key]:
                    _tables(document)[listing.type][key] = changed
        return self.shown()

    def add(self, named: Named) -> dict[str, dict[Key, Value]]:
        name = "_".join(named.type.split())
        if fault := type_name_fault(name):
            raise BondnerError(fault)
        if name.casefold() in map(str.casefold, self.shown()):
            raise BondnerError(f"there is already a type {name}")
        with self._editing() as document:
            _tables(document)[name] = msgspec.to_builtins(TypeSet.named([named.type]).types[name])
        return self.shown()

    def remove(self, named: Named) -> dict[str, dict[Key, Value]]:
        """Its table stays as a comment. The other types no longer cover every name."""
        self._of(named.type)
        if len(self.shown()) == 1:
            raise BondnerError("it is the only type. Add another first")
        with self._editing() as document:
            removed = tomlkit.dumps(
                {"types": {named.type: _tables(document).pop(named.type).unwrap()}}
            )
            document.pop("exhaustive", None)
            for line in removed.splitlines():
                document.add(tomlkit.comment(line))
        return self.shown()

    def _of(self, name: str) -> dict[Key, Value]:
        if (keys := self.shown().get(name)) is None:
            raise BondnerError(f"the type {name} has been removed")
        return keys

    @contextmanager
    def _editing(self) -> Iterator[tomlkit.TOMLDocument]:
        """The file changes only if the result is a valid type set."""
        document = tomlkit.parse("\n".join(read_lines(self._path)) + "\n")
        yield document
        with replacing(self._path) as partial:
            partial.write_text(document.as_string(), "utf-8")
            try:
                TypeSet.load(partial)
            except BondnerError as error:
                raise BondnerError(str(error).replace(str(partial), self._path.name)) from None


def _tables(document: tomlkit.TOMLDocument) -> Any:
    return document["types"]


def _shown(kind: EntityType) -> dict[Key, Value]:
    named = kind.kind if isinstance(kind.kind, str) else list(kind.kind or ())
    lists: dict[Key, Value] = {
        key: list(getattr(kind, key)) for key in ("examples", "patterns", "block")
    }
    return {"description": kind.description, "kind": named or "", **lists}
