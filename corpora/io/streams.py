"""Bytes from a file or standard input, decompressed whatever the name says."""

import bz2
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO

from corpora.runtime.errors import input_error

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

try:  # isal is much faster, but has no wheel for some platforms.
    gzip, zlib = import_module("isal.igzip"), import_module("isal.isal_zlib")
except ImportError:
    gzip, zlib = import_module("gzip"), import_module("zlib")

StrPath = str | PathLike[str]

STANDARD_INPUT = "-"
BLOCK_BYTES = 1 << 16
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".zst")


def display_name(path: StrPath) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def format_suffix(path: StrPath) -> str:
    """Give the lower-case suffix that names the format: `.json` for `A.JSON.gz`."""
    name = Path(str(path).lower())
    return (Path(name.stem) if name.suffix in _COMPRESSED_SUFFIXES else name).suffix


def read_blocks(path: StrPath, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Stream a file's content. Every block but the last has `size` bytes."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            piped = str(path) == STANDARD_INPUT
            raw = sys.stdin.buffer if piped else stack.enter_context(open(path, "rb"))
            yield from decompressed_blocks(raw, name, size)
    except OSError as error:
        raise input_error(name, None, f"cannot be read ({error.strerror or error})") from None


def decompressed_blocks(raw: IO[bytes], name: str, size: int) -> Iterator[bytes]:
    """Stream the content of an open file, which may be gzip, bzip2 or Zstandard."""
    head = raw.read(10)
    whole = io.BufferedReader(_Rewound(head, raw), BLOCK_BYTES)
    stream: io.BufferedIOBase = whole
    if head.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=whole, mode="rb")
    elif head.startswith(b"BZh") and head[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        stream = bz2.BZ2File(whole)
    elif head.startswith(b"\x28\xb5\x2f\xfd"):
        stream = zstd.ZstdFile(whole)
    try:
        while block := stream.read(size):
            yield block
    except EOFError:
        raise input_error(name, None, "the compressed file is truncated; fetch it again") from None
    except (zlib.error, zstd.ZstdError, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise input_error(name, None, f"the compressed file is damaged ({error})") from None


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = head
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head[: len(buffer)] or self._rest.read(len(buffer))
        self._head = self._head[len(data) :]
        buffer[: len(data)] = data
        return len(data)
