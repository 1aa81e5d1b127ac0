"""A studio's folder and settings, and the commands that they amount to."""

import hashlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from corpora import ReadOptions
from corpora.io import StrPath
from gazetteers import TypeSet, WikidataOptions
from kbmatch import LabelOptions
from ner import TrainingConfig
from pipelines.comparing import GOLD_FILE
from pipelines.guessing import GuesserOptions

TYPES_FILE, DECISIONS_FILE = "types.toml", "mends.tsv"
INPUT_FILES = (TYPES_FILE, DECISIONS_FILE, GOLD_FILE)


@dataclass(frozen=True, kw_only=True)
class Project:
    folder: Path
    corpus: list[StrPath]
    options: LabelOptions
    guesser: GuesserOptions
    config: TrainingConfig
    reading: ReadOptions
    device: str

    def stamp(self) -> str:
        """It changes with the files that decide the labels, whoever edits them."""
        contents = (content_of(self.folder / name) for name in INPUT_FILES)
        return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]

    def label_options(self) -> LabelOptions:
        decisions = [file for file in [self.folder / DECISIONS_FILE] if has_content(file)]
        types = TypeSet.load(self.folder / TYPES_FILE)
        return replace(
            self.options, types=types, sources=[*decisions, *self.options.sources], jobs=1
        )

    def command(self, name: str, inputs: Path, output: Path) -> list[str]:
        """Give the arguments of `label` or `run`, with the types and corrections in `inputs`."""
        options, wikidata, guesser, reading = (
            self.options,
            self.options.wikidata,
            self.guesser,
            self.reading,
        )
        decisions, gold = (
            [f for f in [inputs / n] if has_content(f)] for n in (DECISIONS_FILE, GOLD_FILE)
        )
        flags = {
            "types": inputs / TYPES_FILE,
            "kb": [*decisions, *options.sources],
            "gold": gold,
            "no-builtin": not options.builtin,
            "undecided": options.undecided,
            "candidates": options.candidates,
            "language": options.language != "en" and options.language,
            "language-file": options.language_file,
            "spacy-model": options.spacy_model,
            "label-model": options.label_model,
            "jobs": options.jobs,
            "endpoint": wikidata.endpoint != WikidataOptions.endpoint and wikidata.endpoint,
            "contact": wikidata.contact,
            "cache": wikidata.cache,
            "offline": wikidata.offline,
            "max-requests": wikidata.max_requests,
            "guesser": guesser.guesser != "auto" and guesser.guesser,
            "guesser-model": guesser.model,
            "guesser-budget": guesser.budget,
            "answers": guesser.answers,
            "input-format": reading.format,
            "split": reading.split != "auto" and reading.split,
            "text-column": reading.text_columns,
            "encoding": reading.encoding,
            "token-column": reading.token_column,
            "skip-unreadable": reading.skip_unreadable,
            "device": self.device != "auto" and self.device,
            "output": output,
        }
        return [name, *map(str, self.corpus), *arguments_of(flags)]


def arguments_of(flags: dict[str, object]) -> Iterator[str]:
    for name, given in flags.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                yield from [f"--{name}"] if value is True else [f"--{name}", str(value)]


def as_typed(arguments: list[str]) -> str:
    return shlex.join(["bondner", *arguments])


def content_of(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def has_content(file: Path) -> bool:
    return bool(content_of(file).strip())
