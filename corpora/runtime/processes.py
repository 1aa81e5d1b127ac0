"""Work on a stream in several processes, with results in order and memory bounded."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from types import ModuleType
from typing import Any, Protocol, TypeVar

from corpora.runtime.errors import BondnerError

A = TypeVar("A")
B = TypeVar("B")

_factory: Any = None
_worker: Any = None


class Engine(Protocol):
    """Applies `factory()`, made once in each worker, to each task, and keeps their order."""

    def __call__(
        self, factory: Callable[[], Callable[[A], B]], tasks: Iterable[A]
    ) -> Iterator[B]: ...


@dataclass(frozen=True)
class Processes:
    """The engine of one machine. With `jobs` of None it uses every core."""

    jobs: int | None = None

    def __call__(
        self, factory: Callable[[], Callable[[A], B]], tasks: Iterable[A]
    ) -> Generator[B, None, None]:
        return _ordered_map(factory, tasks, self.jobs or usable_cores())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _ordered_map(
    factory: Callable[[], Callable[[A], B]], tasks: Iterable[A], jobs: int
) -> Generator[B, None, None]:
    tasks = iter(tasks)
    head = list(islice(tasks, 2))
    if jobs == 1 or len(head) < 2:
        if head:
            yield from map(factory(), chain(head, tasks))
        return
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(factory,))
    pending: deque[Future[B]] = deque()
    try:
        for task in chain(head, tasks):
            with _without_main_module():
                pending.append(pool.submit(_run, task))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise BondnerError("a worker died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A spawned worker would run the user's script again. Ours need nothing from it."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start(factory: Any) -> None:
    global _factory
    _factory = factory
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: object) -> Any:
    global _worker
    # Made here, not in `_start`, so that its errors reach the caller.
    _worker = _worker or _factory()
    return _worker(task)
