"""What each step of a run last ran on, so that a rerun can tell what has changed."""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from corpora import ReadOptions
from corpora.io import STANDARD_INPUT, StrPath, text_output
from gazetteers.store import cache_state
from kbmatch import LabelOptions
from pipelines.guessing import GuesserOptions
from pipelines.labelling import sources_of

Stamp = Literal["labels", "cache", "training", "model"]

# Settings that format 1 lacked count only once they are set, so its runs stay up to date.
_UNSET_NEW_FIELDS = re.compile(
    r", (examples=\(\)|languages=\{\}|skip_unreadable=False"
    r"|(gold_steps|layers|token_column|tag_column|tag_names|max_requests|language_file)=None)"
)


class Stamps:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._values = msgspec.json.decode(path.read_bytes(), type=dict[str, str | None])
        except (FileNotFoundError, msgspec.MsgspecError):
            self._values = {}

    def __getitem__(self, step: Stamp) -> str | None:
        return self._values.get(step)

    def __setitem__(self, step: Stamp, fingerprint: str | None) -> None:
        if self[step] != fingerprint:
            self._values[step] = fingerprint
            with text_output(self._path) as file:
                json.dump(self._values, file, indent=2)


def labelling_fingerprint(
    files: Iterable[StrPath],
    options: LabelOptions,
    reading: ReadOptions | None,
    guesser: GuesserOptions,
    gold: Iterable[StrPath],
) -> str:
    sources = [
        fingerprint([spec.location], spec.type) if spec.kind == "terms" else spec.fingerprint()
        for spec in sources_of(options)
    ]
    settings = dataclasses.replace(
        options,
        types=options.types and msgspec.structs.replace(options.types, path=None),
        jobs=None,
        wikidata=dataclasses.replace(options.wikidata, contact=None, cache=None),
        sources=sources,
        undecided=(),
    )
    guesser = dataclasses.replace(guesser, device="auto")
    gold = [*gold, *filter(None, [options.language_file])]
    added = [fingerprint(gold, guesser)] if gold or guesser != GuesserOptions() else []
    return fingerprint(files, settings, reading, *added)


def cache_fingerprint(options: LabelOptions) -> str | None:
    """The Wikidata cache is an input too, though labelling itself adds to it."""
    if "wikidata" not in options.sources:
        return None
    return fingerprint([], cache_state(options.wikidata.cache_path))


def fingerprint(files: Iterable[StrPath], *settings: object) -> str:
    digest = hashlib.sha256(_UNSET_NEW_FIELDS.sub("", repr(settings)).encode())
    for path in files:
        # A pipe can be read only once, so it never counts as unchanged.
        if str(path) == STANDARD_INPUT or not Path(path).is_file():
            digest.update(os.urandom(16))
        else:
            with open(path, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
