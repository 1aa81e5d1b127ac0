"""The Hugging Face Hub: fetching a model of ours from it, and keeping away from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from corpora import BondnerError

HUB_PREFIX = "hf:"
"""Marks a model's name on the Hub, since `out/model` may as well be a mistyped folder."""

_REVISIONS = {
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    "distilroberta-base": "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
"""The models that bondner chooses by itself, as they were when its figures were measured."""
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_VOCABULARIES = (
    "tokenizer.json",
    "vocab.json",
    "vocab.txt",
    "spm.model",
    "sentencepiece.bpe.model",
)


def hub_options(name: str) -> dict[str, Any]:
    """Give the options of `from_pretrained`. A model that is at hand asks nothing of the Hub."""
    options = {"trust_remote_code": False, "local_files_only": is_at_hand(name)}
    return options | ({"revision": _REVISIONS[name]} if name in _REVISIONS else {})


def is_at_hand(name: str) -> bool:
    kinds = ("config.json",), _WEIGHTS, _VOCABULARIES
    return Path(name).exists() or all(any(_cached(name, file) for file in some) for some in kinds)


def revision_of(name: str) -> str:
    """Give the commit of a model that was fetched."""
    return Path(_cached(name, "config.json") or "").parent.name


def _cached(name: str, file: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # It is no name on the Hub.
        found = try_to_load_from_cache(name, file, revision=_REVISIONS.get(name))
        return found if isinstance(found, str) else None
    return None


@contextmanager
def hub_offline(offline: bool) -> Iterator[None]:
    """While `offline`, every Hugging Face library uses its cache alone."""
    if not offline:
        yield
        return
    from huggingface_hub import constants

    before, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before


def download(name: str, manifest: str, files: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        found = snapshot_download(name, allow_patterns=[manifest])
        if Path(found, manifest).exists():  # Else the weights are not worth fetching.
            return Path(snapshot_download(name, allow_patterns=list(files)))
        cause = f"it has no {manifest}"
    except Exception as error:  # The hub's client has errors of many kinds.
        cause = str(error).partition("\n")[0]
    raise BondnerError(f"{name} is not a bondner model on the Hub ({cause})")
