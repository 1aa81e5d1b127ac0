"""Writing a model folder: one writer at a time, and nothing lost that was there."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from corpora import BondnerError
from corpora.io import StrPath
from corpora.outputs import locked, receipt_for, refuse_replacing_input, write_receipt
from ner.model.folder import (
    CHECKPOINT_FILE,
    LOG_FILE,
    MANIFEST,
    MODEL_FILES,
    WEIGHTS_FILES,
    Manifest,
    is_finished,
    shareable,
)

_WRITER = "train"
_STAGING = ".staging"
# Transformers takes a folder for a model once it has config.json, and we once it has MANIFEST.
_LAST_FILES = ("config.json", MANIFEST)


def check_model_folder(path: Path, inputs: Iterable[StrPath] = (), *, force: bool) -> None:
    """Raise unless a model could be written there now. Call it before any slow work."""
    with writing_model(path, inputs, force=force):
        pass


@contextmanager
def writing_model(path: Path, inputs: Iterable[StrPath] = (), *, force: bool) -> Iterator[None]:
    """Hold the folder. A finished model, or a file of it that was edited, needs `force`."""
    if path.exists() and not path.is_dir():
        raise BondnerError(f"{path} is a file; a model needs a folder")
    if os.environ.get("RANK", "0") != "0":  # Of a distributed run, only the first rank writes.
        yield
        return
    with locked(path, is_folder=True):
        _refuse_losses(path, list(inputs), force)
        yield


def _refuse_losses(path: Path, inputs: list[StrPath], force: bool) -> None:
    for name in (*MODEL_FILES, CHECKPOINT_FILE):
        refuse_replacing_input(path / name, inputs)
    is_model = (path / MANIFEST).exists() or _is_hugging_face_model(path)
    if is_model and force:
        return
    if is_finished(path):
        raise BondnerError(f"{path} holds a finished model. Choose another folder, or pass --force")
    # Training writes its log anew from the checkpoint.
    is_training = (path / CHECKPOINT_FILE).exists()
    present = (name for name in MODEL_FILES if (path / name).exists())
    others = [n for n in present if not (_is_unedited(path / n) or (is_training and n == LOG_FILE))]
    if others and not (is_training and force):
        advice = ", or pass --force" if is_model or is_training else ""
        raise BondnerError(
            f"a model in {path} would replace its {others[0]}. Choose another folder{advice}"
        )


def _is_unedited(file: Path) -> bool:
    receipt = receipt_for(file)
    return receipt is not None and receipt.writer == _WRITER


def _is_hugging_face_model(path: Path) -> bool:
    config = path / "config.json"
    return config.is_file() and b'"model_type"' in config.read_bytes()


def record_working_files(path: Path) -> None:
    for name in (LOG_FILE, CHECKPOINT_FILE):
        write_receipt(path / name, None, _WRITER, hidden=True)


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
            # safetensors makes its files private, which a server's user could not read.
            shutil.copymode(staging / MANIFEST, file)
            with open(file, "rb+") as written:
                os.fsync(written.fileno())
            write_receipt(path / file.name, file, _WRITER, hidden=True)
        if (path / LOG_FILE).exists():
            write_receipt(path / LOG_FILE, path / LOG_FILE, _WRITER, hidden=True)
        for name in (*reversed(_LAST_FILES), *WEIGHTS_FILES):
            (path / name).unlink(missing_ok=True)
        for file in staged:
            file.replace(path / file.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
