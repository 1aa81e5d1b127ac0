"""Tagging the texts of many requests together, in threads of their own."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import NamedTuple, Self

from ner import Entity

Pipe = Callable[[Iterable[str]], Iterable[list[Entity]]]

_CHARACTERS_A_BATCH = 20_000


class QueueFullError(Exception):
    """As many requests are waiting as may."""


class _Request(NamedTuple):
    texts: Sequence[str]
    answer: Future[list[list[Entity]]]


class Batcher:
    """Each worker calls `open_pipe` itself, since a database serves only its own thread."""

    def __init__(
        self, open_pipe: Callable[[], AbstractContextManager[Pipe]], workers: int, most_waiting: int
    ) -> None:
        self._open_pipe, self._most_waiting = open_pipe, most_waiting
        self._waiting, self._changed = deque[_Request](), threading.Condition()
        self._is_closing = False
        self._ready = [Future[None]() for _ in range(workers)]
        self._threads = [
            threading.Thread(target=self._work, args=[ready], daemon=True) for ready in self._ready
        ]

    def __enter__(self) -> Self:
        """Wait until the workers are ready, and raise what any of them raised."""
        for thread, ready in zip(self._threads, self._ready, strict=True):
            thread.start()
            ready.result()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def submit(self, texts: Sequence[str]) -> Future[list[list[Entity]]]:
        with self._changed:
            if len(self._waiting) >= self._most_waiting:
                raise QueueFullError
            self._waiting.append(request := _Request(texts, Future()))
            self._changed.notify()
        return request.answer

    def _work(self, ready: Future[None]) -> None:
        try:
            with self._open_pipe() as pipe:
                ready.set_result(None)
                while batch := self._next_batch():
                    _answer(
                        [one for one in batch if one.answer.set_running_or_notify_cancel()], pipe
                    )
        except Exception as error:
            ready.set_exception(error)

    def _next_batch(self) -> list[_Request]:
        """Take whatever has arrived, so that a lone request never waits for company."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closing)
            batch, size = [], 0
            while self._waiting and size < _CHARACTERS_A_BATCH:
                batch.append(self._waiting.popleft())
                size += sum(map(len, batch[-1].texts))
            return batch


def _answer(batch: list[_Request], pipe: Pipe) -> None:
    try:
        found = iter(list(pipe([text for request in batch for text in request.texts])))
    except Exception as error:
        # Only the request that caused an error may fail, or see its message.
        for request in batch:
            if len(batch) == 1:
                request.answer.set_exception(error)
            else:
                _answer([request], pipe)
        return
    for request in batch:
        request.answer.set_result([next(found) for _ in request.texts])
