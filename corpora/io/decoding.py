"""Lines of text from bytes, in the encodings that people save files in."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

import chardet

from corpora.io.streams import StrPath, display_name, read_blocks
from corpora.runtime.errors import BondnerError, input_error, log

MAX_LINE_CHARACTERS = 200_000_000

_SAMPLE_BLOCKS = 16
# A short sample fits many code pages, so only the commonest of each script is guessed.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1251", "cp932", "gb18030")
_DECLARED = re.compile(
    rb"(?is)\s*(?=<).{0,4000}?<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*[\"']?(?!utf)([\w-]+)"
)
_AS_BROWSERS_READ = {
    "iso-8859-1": "cp1252",
    "us-ascii": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
}
_NOT_TEXT = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"PAR1\x15": "a Parquet file",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"{\\rtf": "an RTF document",
    b"SQLite format 3\x00": "an SQLite database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\xfd7zXZ": "an xz archive",
}


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file's lines, without their ends or a byte order mark."""
    name = display_name(path)
    warn = partial(log.warning, "%s: %s.", name)
    return map(without_end, decode_lines(read_blocks(path), name, encoding, warn))


def without_end(line: str) -> str:
    return line.rstrip("\r\n")


def decode_lines(
    blocks: Iterable[bytes], name: str, encoding: str | None, warn: Callable[[str], None]
) -> Iterator[str]:
    """Give each line with its end."""
    newlines = io.IncrementalNewlineDecoder(None, translate=False)
    number, pending_length = 1, 0
    pending: list[str] = []
    try:
        for text in _decode(iter(blocks), name, encoding, warn):
            for line in io.StringIO(newlines.decode(text), newline=""):
                pending.append(line)
                pending_length += len(line)
                if line[-1] in "\r\n":
                    # Files joined with `cat` carry a mark at the start of each.
                    yield "".join(pending).removeprefix("\ufeff")
                    number, pending, pending_length = number + 1, [], 0
            if pending_length > MAX_LINE_CHARACTERS:
                cause = f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise input_error(name, number, cause)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        cause = f"not valid {getattr(error, 'encoding', encoding)} text"
        raise input_error(name, number, f"{cause}. Name its encoding with --encoding") from None
    if last := "".join(pending).removeprefix("\ufeff"):
        yield last


def refuse_other_than_text(head: bytes, name: str) -> None:
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise input_error(name, None, f"this is {kind}, not text. Export its text first")


def _decode(
    blocks: Iterator[bytes], name: str, encoding: str | None, warn: Callable[[str], None]
) -> Iterator[str]:
    sample = b"".join(islice(blocks, _SAMPLE_BLOCKS))
    if encoding is None:
        refuse_other_than_text(sample, name)
        known = (*_ENCODINGS, *_CODE_PAGES)
        encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=known)[
            "encoding"
        ]
        if encoding is None:
            raise input_error(name, None, "this is a binary file, not text")
        is_code_page = codecs.lookup(encoding).name in _CODE_PAGES
        if is_code_page and (declared := _DECLARED.match(sample)):
            encoding = _AS_BROWSERS_READ.get(named := declared[1].decode().lower(), named)
        elif (
            codecs.lookup(encoding).name == "cp1252"
            and not sample.decode(errors="ignore").isascii()
        ):
            encoding = "utf-8"  # With a damaged byte, whose line the error will name.
        elif is_code_page:
            warn(f"the file is not UTF-8; reading it as {encoding}")
    try:
        b"a".decode(encoding, "ignore")
    except LookupError:
        raise BondnerError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    # What begins as ASCII may go on as UTF-8.
    yield from codecs.iterdecode(chain([sample], blocks), encoding.replace("ascii", "utf-8"))
