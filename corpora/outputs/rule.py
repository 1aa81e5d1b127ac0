"""Claiming an output before the slow work, and putting it in place afterwards."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpora.io.locks import exclusive_lock
from corpora.io.output import check_compression
from corpora.io.streams import STANDARD_INPUT, StrPath
from corpora.outputs.receipts import (
    BOOKKEEPING,
    bookkeeping_file,
    content_hash,
    receipt_for,
    write_receipt,
)
from corpora.runtime.errors import BondnerError


def check_output(path: Path, writer: str, inputs: Iterable[StrPath], *, force: bool) -> None:
    """Raise unless `writer` may write the file. `inputs` are files, and are never replaced."""
    if path.is_dir():
        raise BondnerError(f"{path} is a folder; name a file to write")
    check_compression(path)
    refuse_replacing_input(path, inputs)
    if force or not path.exists() or not path.stat().st_size:
        return
    receipt = receipt_for(path)
    if receipt is None or receipt.writer != writer:
        cause = f"`{receipt.writer}` wrote it" if receipt else "you wrote or edited it"
        raise BondnerError(
            f"{path} is kept, since {cause}. Choose another name, or pass --force to replace it"
        )


def refuse_replacing_input(path: Path, inputs: Iterable[StrPath]) -> None:
    """Look for the file under any of its names."""
    if path.is_file() and any(os.path.isfile(file) and path.samefile(file) for file in inputs):
        raise BondnerError(f"the output {path} is also an input; choose another name")


@contextmanager
def locked(path: Path, *, is_folder: bool = False) -> Iterator[None]:
    """Keep other writers out of a file or a folder. Folders that stay empty are removed."""
    target = path.resolve()
    lock = target / BOOKKEEPING / ".lock" if is_folder else bookkeeping_file(target, "lock")
    created = [folder for folder in lock.parents if not folder.exists()]
    try:
        with exclusive_lock(lock, f"another command is writing {path}; wait, or choose another"):
            yield
    finally:
        with suppress(OSError):
            for folder in created or [lock.parent]:
                folder.rmdir()


@contextmanager
def writing(
    output: StrPath | None,
    writer: str,
    inputs: Iterable[StrPath] = (),
    *,
    force: bool = False,
) -> Iterator[StrPath | None]:
    """Yield where to write. That file becomes `output` if the block succeeds and wrote it.

    `inputs` are files and folders. An output inside such a folder is never read back from it.
    """
    if output is None or str(output) == STANDARD_INPUT or _is_stream(Path(output)):
        yield output
        return
    path, inputs = Path(output), list(inputs)
    check_output(path, writer, inputs, force=force)
    target = path.resolve()
    with locked(path):
        check_output(path, writer, inputs, force=force)  # Another writer may have just finished.
        before = _state(target)
        staged = target.parent / BOOKKEEPING / f"new{''.join(path.suffixes[-2:])}"
        staged = staged.with_name(f"{target.name[:200]}.{staged.name}")
        staged.unlink(missing_ok=True)
        try:
            yield staged
            if staged.exists():
                _keep_if_edited(staged, target, before)
                hidden = any(
                    Path(source).resolve() in target.parents for source in inputs if source
                )
                write_receipt(target, staged, writer, hidden=hidden)
                if target.exists():
                    shutil.copymode(target, staged)
                staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)


def _keep_if_edited(staged: Path, target: Path, before: str | None) -> None:
    """An edit made while the command ran stays, and so does the command's work."""
    if _state(target) not in (before, None):
        aside = target.with_name(f"new-{content_hash(staged)[:8]}-{target.name}")
        staged.replace(aside)
        raise BondnerError(f"{target} changed meanwhile, and is kept. The result is in {aside}")


def _state(path: Path) -> str | None:
    return content_hash(path) if path.exists() else None


def _is_stream(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()
