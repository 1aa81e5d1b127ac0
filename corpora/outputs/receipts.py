"""What bondner wrote, by content. A folder's receipts are in its hidden `.bondner` folder."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from corpora.io.output import binary_output

BOOKKEEPING = ".bondner"


class Receipt(Struct, frozen=True):
    """`writer` names the command. `hashes` is None for a file that changes while a job runs.

    A `hidden` file is skipped when its folder is read as a corpus.
    """

    writer: str
    hashes: tuple[str, ...] | None
    hidden: bool


def bookkeeping_file(path: Path, suffix: str) -> Path:
    return path.parent / BOOKKEEPING / f"{path.name[:200]}.{suffix}"


def content_hash(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def receipt_for(path: Path) -> Receipt | None:
    """Give the receipt of a file that bondner wrote, unless it has been edited since."""
    path = path.resolve()
    receipt = _read(bookkeeping_file(path, "json"))
    if receipt is None or not path.is_file():
        return None
    return receipt if receipt.hashes is None or content_hash(path) in receipt.hashes else None


def write_receipt(path: Path, content: Path | None, writer: str, *, hidden: bool) -> None:
    """Record that `path` is about to get the file `content`, or with None, any content."""
    path = path.resolve()
    hashes: tuple[str, ...] | None = None
    if content:
        hashes = (content_hash(content),)
        # A kill may come before the new content is in place, and the old is ours too.
        if content != path and (earlier := receipt_for(path)) and earlier.writer == writer:
            hashes += (content_hash(path),)
    with binary_output(bookkeeping_file(path, "json")) as out:
        out.write(msgspec.json.encode(Receipt(writer, hashes, hidden)))


def is_copy_of_output(path: Path, writer: str) -> bool:
    """Say whether a file is just as `writer` wrote it in that folder, under any name."""
    receipts = filter(None, map(_read, (path.resolve().parent / BOOKKEEPING).glob("*.json")))
    hashes = {value for r in receipts if r.writer == writer for value in r.hashes or ()}
    return bool(hashes) and path.is_file() and content_hash(path) in hashes


def _read(file: Path) -> Receipt | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Receipt)
    except (OSError, msgspec.MsgspecError):
        return None
