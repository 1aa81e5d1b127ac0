"""The model folder: a Hugging Face folder, and a manifest that marks it finished."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from corpora import BondnerError, Content, guard_output, keep_out_of_corpus, refuse_replacing_input
from corpora.io import StrPath

FORMAT_VERSION = 1
MANIFEST = "bondner.json"
WEIGHTS_FILE = "model.safetensors"
ONNX_FILE = "model.onnx"
LOG_FILE = "training.jsonl"
CHECKPOINT_FILE = "checkpoint.pt"

# Transformers takes a folder for a model once it has config.json, and we once it has MANIFEST.
_LAST_FILES = ("config.json", MANIFEST)
_WEIGHTS = (ONNX_FILE, WEIGHTS_FILE)
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_FILES = ("README.md", CHECKPOINT_FILE, *_LAST_FILES, *_WEIGHTS, *_TOKENIZER, LOG_FILE)
_STAGING = ".staging"
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


class Estimate(Struct, frozen=True):
    """F1 on gold sentences that were held out, and half the width of its 95% interval."""

    f1: float
    margin: float
    sentences: int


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
    language: str = "en"
    estimate: Estimate | None = None


def is_finished(path: Path) -> bool:
    return (path / MANIFEST).exists() and any((path / name).exists() for name in _WEIGHTS)


def guard_model_folder(path: Path, inputs: Iterable[StrPath], *, force: bool) -> None:
    """Raise unless a model may be written: it replaces only a model, and that only by `force`."""
    if path.exists() and not path.is_dir():
        raise BondnerError(f"{path} is a file; a model needs a folder")
    inputs = list(inputs)
    for name in _FILES:
        refuse_replacing_input(path / name, inputs)
    guard_output(path / LOG_FILE, Content.TRAINING_LOG, ())
    is_ours = any((path / name).exists() for name in (MANIFEST, LOG_FILE, _STAGING))
    is_anothers = not is_ours and _is_hugging_face_model(path)
    # A checkpoint on its own may have been copied here, to be resumed.
    others = [
        name
        for name in _FILES
        if name not in (CHECKPOINT_FILE, LOG_FILE) and (path / name).exists()
    ]
    if others and not is_ours and not is_anothers:
        raise BondnerError(
            f"{path} is not a model's folder, and a model would replace its {others[0]}. "
            "Choose another folder"
        )
    if (is_finished(path) or is_anothers) and not force:
        raise BondnerError(f"{path} holds a finished model. Choose another folder, or pass --force")
    keep_out_of_corpus(path, inputs)


def _is_hugging_face_model(path: Path) -> bool:
    config = path / "config.json"
    return config.is_file() and b'"model_type"' in config.read_bytes()


def find_model(model: StrPath) -> Path:
    """Accept a model folder, the folder of a whole run, or a name on the Hugging Face Hub."""
    if re.fullmatch(_HUB_NAME, name := Path(model).as_posix()) and not Path(model).parent.exists():
        model = _from_hub(name)
    for path in (Path(model), Path(model) / "model"):
        if is_finished(path):
            return path
        if (path / CHECKPOINT_FILE).exists():
            raise BondnerError(f"training in {path} has not finished; continue it with --resume")
        if (path / MANIFEST).exists():
            raise BondnerError(f"{path} is damaged: its weights are missing. Train it again")
    raise BondnerError(f"{model} is not a model folder: it has no {MANIFEST}")


def _from_hub(name: str) -> str:
    from huggingface_hub import snapshot_download

    try:
        files = [own for own in _FILES if own != CHECKPOINT_FILE]
        found = snapshot_download(name, allow_patterns=[MANIFEST])
        if Path(found, MANIFEST).exists():  # Else the weights are not worth fetching.
            return str(snapshot_download(name, allow_patterns=files))
        cause = f"it has no {MANIFEST}"
    except Exception as error:  # The hub's client has errors of many kinds.
        cause = str(error).partition("\n")[0]
    raise BondnerError(f"{name} is not a model folder, nor a bondner model on the Hub ({cause})")


def inherited_types(encoder: str) -> tuple[str, ...]:
    return read_manifest(Path(encoder)).types if is_finished(Path(encoder)) else ()


def shareable(settings: dict[str, Any]) -> dict[str, Any]:
    """People pass models on, so an encoder on this machine goes by its folder's name alone."""
    encoder = Path(settings["encoder"])
    return {**settings, "encoder": encoder.name} if encoder.is_absolute() else settings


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
        if isinstance(error, MemoryError) or re.search("out of memory|allocate memory", cause):
            raise BondnerError(f"there is too little memory to load {path} ({cause})") from error
        raise BondnerError(f"{path} is damaged and cannot be loaded ({cause})") from error


@contextmanager
def publishing(path: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a staging folder, whose files move into `path` once all are written."""
    staging = path / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        manifest = msgspec.structs.replace(manifest, settings=shareable(manifest.settings))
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
