"""Blocks go to the workers through a few reused files: a pipe costs more than the parsing."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

Parts = tuple[bytes | memoryview, ...]
"""A block in pieces, since joining them would copy it."""


@dataclass(frozen=True)
class Parcel:
    path: Path
    size: int

    def read(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(self.size)


class Handover:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._in_use: deque[Path] = deque()
        self._free: list[Path] = []

    def put(self, parts: Parts) -> Parcel:
        if not self._free:
            self._free.append(self._folder / str(len(self._in_use)))
            self._free[-1].touch()
        self._in_use.append(path := self._free.pop())
        # Writing over the old content keeps its pages in memory.
        with path.open("r+b") as file:
            return Parcel(path, sum(map(file.write, parts)))

    def release_oldest(self) -> None:
        self._free.append(self._in_use.popleft())
