"""Counting and sampling a stream in bounded memory."""

import random
from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_MOST_KEPT = 300_000


class Census(Generic[Key, Value]):
    """When it is full, it forgets the rarer half."""

    def __init__(self) -> None:
        self.counts = Counter[Key]()
        self.values: dict[Key, Value] = {}

    def add(self, key: Key, value: Value) -> Value:
        """Count a key, and give the value that it first came with."""
        if len(self.counts) >= _MOST_KEPT and key not in self.counts:
            self.counts = Counter(dict(self.counts.most_common(_MOST_KEPT // 2)))
            self.values = {own: self.values[own] for own in self.counts}
        self.counts[key] += 1
        return self.values.setdefault(key, value)

    def commonest(self, most: int | None = None) -> dict[Key, Value]:
        return {key: self.values[key] for key, _ in self.counts.most_common(most)}


class Reservoir(Generic[Value]):
    """A uniform sample; the same each time."""

    def __init__(self, size: int) -> None:
        self.values: list[Value] = []
        self._size, self._seen, self._random = size, 0, random.Random(0)

    def offer(self, value: Value) -> None:
        self._seen += 1
        if len(self.values) < self._size:
            self.values.append(value)
        elif (place := self._random.randrange(self._seen)) < self._size:
            self.values[place] = value
