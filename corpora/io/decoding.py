"""Lines of text from bytes, in the encodings that people save files in."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from corpora.io.streams import BLOCK_BYTES, StrPath, display_name, read_blocks
from corpora.runtime.errors import BondnerError, input_error, log

MAX_LINE_CHARACTERS = 200_000_000

# Any bytes decode as some legacy code page, so only the commonest is guessed.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_UNMARKED_ENCODINGS = ["utf_16_le", "utf_16_be"]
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
    return decode_lines(read_blocks(path), name, encoding, partial(log.warning, "%s: %s.", name))


def decode_lines(
    blocks: Iterable[bytes], name: str, encoding: str | None, warn: Callable[[str], None]
) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, pending_length = 1, 0
    pending: list[str] = []
    try:
        for text in _decode(iter(blocks), name, encoding, warn):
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
        cause = f"not valid {getattr(error, 'encoding', encoding)} text"
        mend = "A file that is neither UTF-8 nor Windows-1252 needs --encoding"
        raise input_error(name, number, f"{cause}. {mend}") from None
    if last := "".join(pending).removeprefix("\ufeff"):
        yield last


def refuse_other_than_text(head: bytes, name: str) -> None:
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise input_error(name, None, f"this is {kind}, not text. Export its text first")


def _decode(
    blocks: Iterator[bytes], name: str, encoding: str | None, warn: Callable[[str], None]
) -> Iterator[str]:
    block = next(blocks, b"")
    if encoding is None:
        refuse_other_than_text(block, name)
        # ASCII says nothing, so the choice waits for the first block that holds another byte.
        while block and block.isascii() and b"\0" not in block:
            yield block.decode("ascii")
            block = next(blocks, b"")
        block += next(blocks, b"")
        encoding = _detected(block, name) if block else "ascii"
        if encoding == "cp1252":
            warn("the file is not UTF-8; reading it as Windows-1252")
    try:
        b"a".decode(encoding, "ignore")
    except LookupError:
        raise BondnerError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    yield from codecs.iterdecode(chain([block], blocks), encoding)


def _detected(sample: bytes, name: str) -> str:
    """Valid UTF-8 is UTF-8. Where nothing fits, decoding as UTF-8 will name the bad line."""
    is_wide = b"\0" in sample
    if not is_wide and _is_utf8(sample):
        return "utf-8"
    from charset_normalizer import from_bytes

    candidates = _ENCODINGS + _UNMARKED_ENCODINGS * is_wide
    match = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    if match is None and is_wide:
        raise input_error(name, None, "this is a binary file, not text")
    return match.encoding if match else "utf-8"


def _is_utf8(sample: bytes) -> bool:
    try:
        # A long sample may end inside a character.
        codecs.getincrementaldecoder("utf-8")().decode(sample, len(sample) <= BLOCK_BYTES)
    except UnicodeDecodeError:
        return False
    return True
