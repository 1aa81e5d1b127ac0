"""Progress on standard error: a bar on a terminal, else a line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from corpora.runtime.errors import log

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(task: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount just done. Silent unless INFO is logged."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        with _bar(task, unit, total) as advance:
            yield advance
        return
    done, last_line = 0, time.monotonic()

    def note(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s%s %s", task, f"{done:,}", f" of {total:,}" if total else "", unit)

    yield note


@contextmanager
def _bar(task: str, unit: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn(f"{{task.completed:,.0f}} {unit}"),
        bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task_id = bar.add_task(task, total=total)
        yield lambda amount: bar.advance(task_id, amount)
