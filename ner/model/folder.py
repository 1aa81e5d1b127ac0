"""The model folder: a Hugging Face folder, and a manifest that marks it finished."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from corpora import BondnerError
from corpora.io import StrPath

FORMAT_VERSION = 1
MANIFEST = "bondner.json"
ONNX_FILE = "model.onnx"
LOG_FILE = "training.jsonl"
CHECKPOINT_FILE = "checkpoint.pt"

# Transformers takes a folder for a model once it has config.json, and we once it has MANIFEST.
_LAST_FILES = ("config.json", MANIFEST)
_WEIGHTS = (ONNX_FILE, "model.safetensors")


class Manifest(Struct, frozen=True):
    """How to run the model, and how it was made."""

    format_version: int
    types: tuple[str, ...]
    max_length: int
    pad_id: int
    steps: int
    seconds: float
    data_sha256: str
    settings: dict[str, Any]
    versions: dict[str, str]
    passage_words: int = 0
    joins_touching: bool = False


def is_finished(path: Path) -> bool:
    return (path / MANIFEST).exists()


def refuse_overwriting_model(path: Path, force: bool) -> None:
    if path.exists() and not path.is_dir():
        raise BondnerError(f"{path} is a file; a model needs a folder")
    foreign = (path / "config.json").exists() and not (path / CHECKPOINT_FILE).exists()
    if (is_finished(path) or foreign) and not force:
        raise BondnerError(f"{path} holds a finished model. Choose another folder, or pass --force")


def find_model(model: StrPath) -> Path:
    """Accept a model folder, or the folder of a whole run."""
    for path in (Path(model), Path(model) / "model"):
        if is_finished(path):
            return path
        if (path / CHECKPOINT_FILE).exists():
            raise BondnerError(f"training in {path} has not finished; continue it with --resume")
    raise BondnerError(f"{model} is not a model folder: it has no {MANIFEST}")


def read_manifest(path: Path) -> Manifest:
    with opening(path):
        fields = msgspec.json.decode((path / MANIFEST).read_bytes())
        refuse_newer(path, fields["format_version"], FORMAT_VERSION)
        return msgspec.convert(fields, Manifest)


def refuse_newer(path: Path, version: int, known: int) -> None:
    if version > known:
        raise BondnerError(f"{path} has format {version}, newer than {known}. Upgrade bondner")


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Report a damaged file plainly: the loaders raise errors of many kinds, some bare."""
    try:
        yield
    except BondnerError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise BondnerError(f"{path} is damaged and cannot be loaded ({cause})") from error


@contextmanager
def publishing(path: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a staging folder, whose files move into `path` once all are written."""
    staging = path / ".staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        (staging / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        staged = sorted(
            staging.iterdir(), key=lambda f: (f.name == MANIFEST, f.name in _LAST_FILES)
        )
        for file in staged:
            with open(file, "rb+") as written:
                os.fsync(written.fileno())
        for name in (*reversed(_LAST_FILES), *_WEIGHTS):
            (path / name).unlink(missing_ok=True)
        for file in staged:
            file.replace(path / file.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
