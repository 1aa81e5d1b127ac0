"""TOML files read into typed settings, with errors that name the line and the likely mend."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from corpora.io.decoding import read_lines
from corpora.io.streams import StrPath
from corpora.runtime.errors import BondnerError, input_error

T = TypeVar("T")


@dataclass(frozen=True)
class TomlFile:
    path: StrPath
    lines: list[str]
    data: dict[str, Any]

    @classmethod
    def read(cls, path: StrPath) -> "TomlFile":
        lines = list(read_lines(path))
        try:
            return cls(path, lines, tomllib.loads("\n".join(lines)))
        except RecursionError:
            raise input_error(path, None, "the TOML is nested too deeply") from None
        except ValueError as error:
            curly = any(re.search("[=[,] *[“”‘’]", line) for line in lines)
            hint = '. TOML needs straight quotes (")' if curly else ""
            raise input_error(path, None, f"not valid TOML: {error}{hint}") from None

    def convert(self, data: object, kind: type[T], table: str = "") -> T:
        """Check `data`, which stands under `[table]` in the file, against a struct."""
        try:
            return msgspec.convert(data, kind)
        except msgspec.ValidationError as error:
            cause = (
                str(error)
                .replace("`$.", "`")
                .replace("Object contains unknown field", "unknown key")
            )
            unknown = re.match(r"unknown key `(.*?)`", cause)
            if unknown and (close := difflib.get_close_matches(unknown[1], list(_keys(kind)), 1)):
                cause += f"; did you mean `{close[0]}`?"
            key = unknown or re.search(r"at `(?:\w+\.)*(\w+)", cause)
            raise self.error(cause, key[1] if key else "", table) from None

    def error(self, cause: str, near: str, table: str = "") -> BondnerError:
        """Place an error on the first line, from `[table]` on, that holds the word `near`."""
        start = self._line_with(table.rpartition(".")[2], 1, r"^\s*\[.*") or 1
        line = self._line_with(near, start, r"^[^#]*")
        return input_error(self.path, line, f"in [{table}]: {cause}" if table else cause)

    def _line_with(self, word: str, start: int, before: str) -> int | None:
        pattern = re.compile(rf"{before}(?<!\w){re.escape(word)}(?!\w)")
        numbered = enumerate(self.lines[start - 1 :], start)
        return next((number for number, line in numbered if word and pattern.match(line)), None)


def _keys(kind: Any) -> Iterator[str]:
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        for field in msgspec.structs.fields(kind):
            yield field.encode_name
            yield from _keys(field.type)
