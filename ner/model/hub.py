"""The Hugging Face Hub: fetching a model of ours from it, and keeping away from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from corpora import BondnerError

HUB_PREFIX = "hf:"
"""Marks a model's name on the Hub, since `out/model` may as well be a mistyped folder."""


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
