"""Text for the terminal, in which a user's control characters do nothing."""

import io
import logging
import os
import sys
from collections.abc import Iterable, Sequence

from corpora.io import inert
from corpora.runtime import log


def show(text: str = "") -> None:
    print(inert(text), flush=True)


def show_table(rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    from tabulate import tabulate

    cells = [[" ".join(inert(str(cell)).split()) for cell in row] for row in rows]
    for line in tabulate(cells, tablefmt="plain", disable_numparse=True).splitlines():
        show(" " * indent + line)


def use_utf8() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def start_logging(quiet: bool) -> None:
    # Of the processes of a distributed run, only the first reports.
    leads = os.environ.get("RANK", "0") == "0"
    log.setLevel(logging.ERROR if not leads else logging.WARNING if quiet else logging.INFO)
    log.handlers = [_StandardError()]
    log.propagate = False


class _StandardError(logging.Handler):
    """Looks standard error up for each message, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        print(prefix + inert(record.getMessage()), file=sys.stderr)
