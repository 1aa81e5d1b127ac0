"""Files that appear whole or not at all."""

import bz2
import glob
import gzip
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from corpora.io.streams import StrPath, zstd
from corpora.runtime.errors import BondnerError

_PARTIAL = ".partial"
_COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".zst": lambda file: zstd.ZstdFile(file, "wb"),
}
_OTHER_ARCHIVES = (".xz", ".zip", ".7z", ".lz4", ".tar", ".tgz")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Spell out the characters that would steer a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


class _Terminal(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stdout.write(inert(text))

    def writelines(self, lines: Iterable[str]) -> None:  # type: ignore[override]
        for line in lines:
            self.write(line)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    target = Path(path).resolve()
    if target.is_dir():
        raise BondnerError(f"{path} is a folder; name a file to write")
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(target)
    partial = target.with_name(f".{target.name}.{os.getpid()}{_PARTIAL}")
    try:
        yield partial
        with open(partial, "rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def text_output(path: StrPath | None) -> Iterator[TextIO]:
    """Open UTF-8 output: standard output for `None` or `-`, else as `binary_output` does."""
    if path is None or str(path) == "-":
        yield _Terminal() if sys.stdout.isatty() else sys.stdout
        sys.stdout.flush()
    elif Path(path).is_char_device() or Path(path).is_fifo():
        with open(path, "w", encoding="utf-8", newline="\n") as device:
            yield device
    else:
        with binary_output(path) as raw, io.TextIOWrapper(raw, "utf-8", newline="") as out:
            yield out


@contextmanager
def binary_output(path: StrPath) -> Iterator[Any]:
    """Open a file that appears when it is whole, compressed as its name says."""
    compressed = _COMPRESSORS.get(Path(path).suffix.lower(), nullcontext)
    with replacing(path) as partial, open(partial, "wb") as file, compressed(file) as out:
        yield out


def check_compression(path: Path) -> None:
    if path.suffix.lower() in _OTHER_ARCHIVES:
        raise BondnerError(f"cannot write {path}: use {', '.join(_COMPRESSORS)} to compress it")


def _remove_abandoned(target: Path) -> None:
    """Delete what killed writers of this target left behind."""
    if os.name != "posix":
        return
    for partial in target.parent.glob(f".{glob.escape(target.name)}.*{_PARTIAL}"):
        try:
            os.kill(int(partial.suffixes[-2][1:]), 0)
        except ProcessLookupError:
            partial.unlink(missing_ok=True)
        except (ValueError, OverflowError, PermissionError):
            continue
