"""Chunks of work on Ray Data. The driver reads, writes and talks to Wikidata; workers compute."""

import logging
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from typing import Any, TypeVar

from corpora import BondnerError
from corpora.runtime import batched, missing_extra

A = TypeVar("A")
B = TypeVar("B")

_CHUNKS_A_CORE = 32

_workers: dict[str, Any] = {}


class RayEngine:
    def __init__(self, address: str, wants_gpus: bool = False) -> None:
        """With `wants_gpus`, each GPU of the cluster gets one worker."""
        try:
            import ray
            import ray.data
        except ImportError:
            raise missing_extra("--ray", "ray") from None
        if not ray.is_initialized():
            try:
                with redirect_stdout(sys.stderr):
                    ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, ValueError) as error:
                raise BondnerError(f"cannot join the Ray cluster at {address}: {error}") from None
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        self._ray = ray
        self._gpus = int(ray.cluster_resources().get("GPU", 0)) * wants_gpus

    def __call__(self, factory: Callable[[], Callable[[A], B]], tasks: Iterable[A]) -> Iterator[B]:
        """Run a wave of chunks at a time, so that the driver's memory stays bounded."""
        ray = self._ray
        shared = {"key": uuid.uuid4().hex, "factory": [ray.put(factory)]}
        size = _CHUNKS_A_CORE * max(1, int(ray.cluster_resources().get("CPU", 1)))
        for wave in batched(tasks, size):
            rows = [{"place": place, "task": pickle.dumps(task)} for place, task in enumerate(wave)]
            dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
            if self._gpus:
                pool = ray.data.ActorPoolStrategy(min_size=1, max_size=self._gpus)
                mapped = dataset.map(_OnGpu, fn_kwargs=shared, compute=pool, num_gpus=1)
            else:
                mapped = dataset.map(_work, fn_kwargs=shared)
            done = mapped.take_all()
            for row in sorted(done, key=lambda row: row["place"]):
                if isinstance(result := pickle.loads(row["result"]), BondnerError):
                    raise result
                yield result


class _OnGpu:
    """An actor keeps its GPU, and so its model, from one chunk to the next."""

    def __call__(self, row: dict[str, Any], key: str, factory: list[Any]) -> dict[str, Any]:
        return _work(row, key, factory)


def _work(row: dict[str, Any], key: str, factory: list[Any]) -> dict[str, Any]:
    """Ray retries this if its process dies; the new process builds its worker again."""
    import ray

    try:
        if key not in _workers:
            _workers.clear()
            _workers[key] = ray.get(factory[0])()
        result = _workers[key](pickle.loads(row["task"]))
    except BondnerError as error:
        result = error
    return {"place": row["place"], "result": pickle.dumps(result)}
