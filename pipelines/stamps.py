"""What each step of a run really used, so that a rerun can tell what has changed."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from corpora import BondnerError, ReadOptions
from corpora.io import STANDARD_INPUT, StrPath, binary_output
from corpora.outputs import write_receipt
from gazetteers.store import cache_state
from kbmatch import LabelOptions
from ner import TrainingConfig
from ner.model import refuse_newer
from pipelines.guessing import GuesserOptions
from pipelines.labelling import sources_of

FORMAT_VERSION = 2


class Stamps(Struct, forbid_unknown_fields=True):
    """The content of `run.json`: a fingerprint of each step's inputs.

    `missing` names the sources that the labels lack. `training` is set while a model is in
    training, and `model` once it is finished.
    """

    format_version: int = 1
    labels: str | None = None
    missing: list[str] = []
    cache: str | None = None
    training: str | None = None
    model: str | None = None

    @classmethod
    def read(cls, path: Path) -> "Stamps":
        if not path.exists():
            return cls(FORMAT_VERSION)
        try:
            fields = msgspec.json.decode(path.read_bytes(), type=dict[str, object])
            refuse_newer(
                path, msgspec.convert(fields.get("format_version", 1), int), FORMAT_VERSION
            )
            return msgspec.convert(fields, cls)
        except msgspec.MsgspecError:
            raise BondnerError(
                f"{path} is not the state of a run, and is kept. Choose another folder"
            ) from None

    def save(self, path: Path) -> None:
        write_receipt(path, None, "run", hidden=True)
        with binary_output(path) as out:
            out.write(msgspec.json.format(msgspec.json.encode(self)))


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
        types=None,
        jobs=None,
        # What `offline` and `max_requests` leave out is recorded as missing.
        wikidata=type(options.wikidata)(options.wikidata.endpoint),
        sources=sources,
        undecided=(),
        language_file=None,
        label_model=None,
        extra_sources=(),
    )
    return fingerprint(
        files,
        settings,
        options.types and options.types.as_json(),
        len(options.undecided),
        *(source.identity for source in options.extra_sources),
        reading or ReadOptions(),
        dataclasses.replace(guesser, answers=()),
        fingerprint(
            [*gold, *guesser.answers, *filter(None, [options.language_file, options.label_model])]
        ),
        [
            _folder_fingerprint(name)
            for name in (guesser.guesser, guesser.model, options.spacy_model)
        ],
    )


def training_fingerprint(
    labels: Path, dev: Iterable[StrPath], gold: Iterable[StrPath], config: TrainingConfig
) -> str:
    files = fingerprint(dev), fingerprint(gold), _folder_fingerprint(config.encoder)
    return fingerprint([labels], config, files)


def cache_fingerprint(options: LabelOptions) -> str | None:
    """The Wikidata cache is an input too, though labelling itself adds to it."""
    if "wikidata" not in options.sources:
        return None
    return fingerprint([], cache_state(options.wikidata.cache_path))


def fingerprint(files: Iterable[StrPath], *settings: object) -> str:
    return hash_of(files, msgspec.json.encode(_chosen(settings), enc_hook=str))


def hash_of(files: Iterable[StrPath], opening: bytes) -> str:
    digest = hashlib.sha256(opening)
    for path in files:
        # A pipe can be read only once, so it never counts as unchanged.
        if str(path) == STANDARD_INPUT or not Path(path).is_file():
            digest.update(os.urandom(16))
        else:
            with open(path, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _folder_fingerprint(model: str | None) -> str | None:
    """A model in a folder may change under the same name."""
    if not model or not os.path.isdir(model):
        return None
    inside = (file.relative_to(model) for file in sorted(Path(model).rglob("*")) if file.is_file())
    return fingerprint(Path(model, f) for f in inside if not str(f).startswith("."))


def _chosen(value: object) -> object:
    """Leave out settings at their defaults, so that a new setting changes no fingerprint."""
    if isinstance(value, list | tuple):
        return list(map(_chosen, value))
    if isinstance(value, Mapping):
        return {key: _chosen(item) for key, item in value.items()}
    names = getattr(value, "__struct_fields__", None) or getattr(value, "__dataclass_fields__", ())
    if not names:
        return value
    fields = ((name, getattr(value, name), getattr(type(value)(), name)) for name in sorted(names))
    return {name: _chosen(given) for name, given, default in fields if given != default}
