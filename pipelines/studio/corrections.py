"""Corrected sentences. Every fifth is held out, so that runs can be scored on what none learnt."""

import io
import secrets
from pathlib import Path

from msgspec.structs import replace

from corpora import BondnerError, Sentence, read_gold, text_key
from corpora.formats import write_jsonl
from corpora.io import read_lines, text_output
from pipelines.comparing import GOLD_FILE, HELD_OUT_FILE
from pipelines.studio.project import has_content

_HELD_OUT_EVERY = 5


class Corrections:
    """A file only gains lines, and of two for one sentence the later counts."""

    def __init__(self, folder: Path) -> None:
        self._gold, self._held_out = folder / GOLD_FILE, folder / HELD_OUT_FILE
        self._changes: dict[str, tuple[Path, str]] = {}

    def keys(self) -> tuple[set[str], set[str]]:
        """Give the keys of the sentences to learn from, and of those that are held out."""
        return sentence_keys(self._gold), sentence_keys(self._held_out)

    def save(self, sentence: Sentence) -> str:
        """Give the id by which this can be undone."""
        (gold, held_out), key = self.keys(), text_key(sentence)
        is_due = len(gold) >= (_HELD_OUT_EVERY - 1) * (len(held_out) + 1)
        file = self._held_out if key in held_out or (is_due and key not in gold) else self._gold
        write_jsonl([replace(sentence, undecided=(), suspect=())], record := io.StringIO())
        line = record.getvalue().rstrip("\n")
        _write(file, [*_lines(file), line])
        self._changes[change := secrets.token_hex(8)] = file, line
        return change

    def undo(self, change: str) -> None:
        file, line = self._changes.pop(change, (self._gold, ""))
        if not line or line not in (lines := _lines(file)[::-1]):
            raise BondnerError(
                "that correction has been edited, or is from before the server's restart"
            )
        lines.remove(line)
        _write(file, lines[::-1])


def sentence_keys(file: Path) -> set[str]:
    return set(map(text_key, read_gold(file))) if has_content(file) else set()


def _lines(file: Path) -> list[str]:
    return list(read_lines(file)) if file.exists() else []


def _write(file: Path, lines: list[str]) -> None:
    with text_output(file) as out:
        out.writelines(f"{line}\n" for line in lines)
