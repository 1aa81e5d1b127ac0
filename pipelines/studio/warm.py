"""The guesser's models, loaded once and shared by the studio's threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipelines.guessing import LoadModels

# A thread that holds the models must soon give way.
_BATCH_SIZE = 8
# Enough for the preview, at 200 KB each.
_STATES_REMEMBERED = 1_000


class WarmModels:
    def __init__(self) -> None:
        self.are_loaded = False
        self._turn, self._load = threading.Lock(), cache(self._load_once)

    def loader(self, checkpoint: Callable[[int], None]) -> "LoadModels":
        """`checkpoint` is told the number of questions before each batch, and may wait or raise."""

        @contextmanager
        def turn(questions: int) -> Iterator[None]:
            checkpoint(questions)
            with self._turn:
                yield

        def load(masked: str, embedder: str, answers: Any, device: str, offline: bool) -> Any:
            from pipelines.guessing.local import LocalModels

            with self._turn:
                loaded = self._load(masked, embedder, device, offline)
            return LocalModels(loaded, answers, _BATCH_SIZE, turn)

        return load

    def _load_once(self, masked: str, embedder: str, device: str, offline: bool) -> Any:
        from pipelines.guessing.local import Loaded

        loaded = Loaded.of(masked, embedder, device, offline)
        loaded.masked.remember(_STATES_REMEMBERED)
        self.are_loaded = True
        return loaded
