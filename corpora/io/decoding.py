"""Lines of text from bytes, in the encodings that people save files in."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from corpora.io.streams import StrPath, display_name, read_blocks
from corpora.runtime.errors import BondnerError, input_error, log

MAX_LINE_CHARACTERS = 200_000_000

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"{\\rtf": "an RTF document",
    b"SQLite format 3\x00": "an SQLite database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\xfd7zXZ": "an xz archive",
}
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
_MULTIBYTE_UTF8 = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file's lines, without their ends or a byte order mark."""
    return decode_lines(read_blocks(path), display_name(path), encoding)


def decode_lines(blocks: Iterable[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, pending_length = 1, 0
    pending: list[str] = []
    try:
        for text in _decode(iter(blocks), name, encoding):
            *ended, rest = newlines.decode(text).split("\n")
            for line in ended:
                # Files joined with `cat` carry a mark at the start of each.
                yield "".join([*pending, line]).removeprefix("\ufeff")
                number, pending, pending_length = number + 1, [], 0
            pending.append(rest)
            pending_length += len(rest)
            if pending_length > MAX_LINE_CHARACTERS:
                cause = f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise input_error(name, number, cause)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        cause = f"not valid {getattr(error, 'encoding', encoding)} text. Save the file as UTF-8"
        raise input_error(name, number, cause) from None
    if last := "".join(pending).removeprefix("\ufeff"):
        yield last


def refuse_other_than_text(head: bytes, name: str) -> None:
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise input_error(name, None, f"this is {kind}, not text. Export its text first")


def _decode(blocks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    block = next(blocks, b"")
    encoding = encoding or _encoding_from_head(block, name)
    # ASCII says nothing, so the choice waits for the first block that holds another byte.
    while encoding is None and block.isascii():
        yield block.decode("ascii")
        if not (block := next(blocks, b"")):
            return
    if encoding is None:
        block += next(blocks, b"")
        encoding = _eight_bit_encoding(block, name)
    try:
        b"a".decode(encoding, "ignore")
    except LookupError:
        raise BondnerError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    yield from codecs.iterdecode(chain([block], blocks), encoding)


def _encoding_from_head(head: bytes, name: str) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    refuse_other_than_text(head, name)
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) <= len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    is_utf8 = "\ufffd" not in head.decode(errors="replace")[:-1]
    strays = head.count(0) if is_utf8 else len(_CONTROL_BYTES.findall(head))
    if strays > 3 + len(head) / 100:
        raise input_error(name, None, "this is a binary file, not text")
    return None


def _eight_bit_encoding(block: bytes, name: str) -> str:
    damage = codecs.getincrementaldecoder("utf-8")("replace").decode(block).count("\ufffd")
    if len(_MULTIBYTE_UTF8.findall(block)) >= damage:
        return "utf-8"
    # Western text has accents here and there; other scripts have them in long runs.
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", block)))
    if in_runs * 4 > len(re.findall(rb"[\x80-\xff]", block)):
        from charset_normalizer import from_bytes

        guess = from_bytes(block).best()
        hint = f" (it may be {guess.encoding})" if guess else ""
        cause = f"neither UTF-8 nor Windows-1252{hint}. Save it as UTF-8, or pass --encoding"
        raise input_error(name, None, cause)
    log.warning("%s is not UTF-8; reading it as Windows-1252.", name)
    return "cp1252"
