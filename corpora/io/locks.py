"""One process at a time, and temporary folders that do not outlive a kill for long."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpora.runtime.errors import BondnerError

_PREFIX = "bondner-"
_LOCK, _IN_USE = ".lock", ".in-use"


@contextmanager
def exclusive_lock(lock_file: Path, refusal: str) -> Iterator[None]:
    """Hold a lock, which the system frees if the process dies, or raise `refusal`."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise BondnerError(refusal) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes no open file; filelock does it there.
                lock_file.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder, after removing those of processes that were killed."""
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_IN_USE}"):
        with suppress(BondnerError, OSError), exclusive_lock(mark.with_name(_LOCK), "in use"):
            shutil.rmtree(mark.parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with exclusive_lock(folder / _LOCK, f"{folder} is in use"):
            (folder / _IN_USE).touch()
            try:
                yield folder
            finally:
                (folder / _IN_USE).unlink(missing_ok=True)
