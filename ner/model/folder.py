"""The model folder: a Hugging Face folder, and a manifest that marks it finished."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from corpora import BondnerError
from corpora.io import StrPath
from ner.model.hub import HUB_PREFIX, download

FORMAT_VERSION = 1
MANIFEST = "bondner.json"
WEIGHTS_FILE = "model.safetensors"
ONNX_FILE = "model.onnx"
LOG_FILE = "training.jsonl"
CHECKPOINT_FILE = "checkpoint.pt"
WEIGHTS_FILES = (ONNX_FILE, WEIGHTS_FILE)
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
MODEL_FILES = ("README.md", "config.json", MANIFEST, *WEIGHTS_FILES, *_TOKENIZER, LOG_FILE)


class Estimate(Struct, frozen=True):
    """F1 on sentences that were held out, and half the width of its 95% interval."""

    f1: float
    margin: float
    sentences: int
    against: Literal["gold", "teacher"] = "gold"

    @property
    def in_words(self) -> str:
        figure = f"{100 * self.f1:.0f} ± {100 * self.margin:.0f}, on {self.sentences}"
        if self.against == "teacher":
            return f"Agreement with the teacher: {figure} of its sentences that were held out."
        return f"Estimated F1: {figure} gold sentences that were held out."


class Manifest(Struct, frozen=True):
    """How to run the model, and how it was made.

    `type_set` is that of its labels. `joins_touching` was set only by earlier releases.
    """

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
    type_set: dict[str, Any] | None = None

    @property
    def all_types(self) -> tuple[str, ...]:
        """Patterns and kinds may find a type that the labels lacked."""
        return tuple(dict.fromkeys([*self.types, *(self.type_set or {}).get("types", ())]))

    @property
    def people(self) -> list[str]:
        """The types whose names are people's."""
        keys = (self.type_set or {}).get("types", {})
        is_said = (name for name in keys if keys[name].get("person"))
        return [*is_said, *(name for name in self.types if name.lower() in ("per", "person"))]


def is_finished(path: Path) -> bool:
    return (path / MANIFEST).exists() and any((path / name).exists() for name in WEIGHTS_FILES)


def find_model(model: StrPath) -> Path:
    """Accept a model folder, the folder of a whole run, or `hf:` and a name on the Hub."""
    if (name := Path(model).as_posix()).startswith(HUB_PREFIX):
        model = download(name.removeprefix(HUB_PREFIX), MANIFEST, MODEL_FILES)
    elif not Path(model).exists():
        raise BondnerError(
            f"{model} is not a model folder: there is no such folder in {Path.cwd()}. "
            f"For a model on the Hugging Face Hub, write {HUB_PREFIX}OWNER/NAME"
        )
    for path in (Path(model), Path(model) / "model"):
        if is_finished(path):
            return path
        if (path / CHECKPOINT_FILE).exists():
            raise BondnerError(f"training in {path} has not finished; continue it with --resume")
        if (path / MANIFEST).exists():
            raise BondnerError(f"{path} is damaged: its weights are missing. Train it again")
    raise BondnerError(f"{model} is not a model folder: it has no {MANIFEST}")


def inherited_types(encoder: str) -> tuple[str, ...]:
    return read_manifest(Path(encoder)).types if is_finished(Path(encoder)) else ()


def inherited_type_set(encoder: str) -> dict[str, Any] | None:
    return read_manifest(Path(encoder)).type_set if is_finished(Path(encoder)) else None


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
