"""Values that wait on disk, so that memory does not grow with a corpus."""

import os
import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class DiskQueue(Generic[T]):
    """Each iteration gives every value in order, even those that are put while it runs."""

    def __init__(self) -> None:
        self._length = 0
        # Unnamed, so that it goes with the process and nobody else can write to it.
        self._file = TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def put(self, value: T) -> None:
        self._file.seek(0, os.SEEK_END)
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        done = position = 0
        while done < self._length:
            self._file.seek(position)
            value = pickle.load(self._file)
            done, position = done + 1, self._file.tell()
            yield value
