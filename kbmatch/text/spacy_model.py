"""Finding a spaCy model, and having spaCy fetch it on first use."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from corpora import BondnerError
from corpora.runtime import log
from gazetteers.store import cache_folder

# Those that spaCy has a pipeline for, which needs no package that we lack.
_LANGUAGES = "ca da de el en es fi fr hr it lt mk nb nl pl pt ro ru sl sv uk zh".split()  # noqa: SIM905
_NON_COMMERCIAL = ("el", "it")
_FETCH_SECONDS = 300


def usual_model(language: str) -> str:
    code = language.partition("-")[0]
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


def has_usual_model(language: str) -> bool:
    return language.partition("-")[0] in _LANGUAGES


def find_model(name: str, *, offline: bool) -> str:
    """Give what `spacy.load` needs. Only a language's usual model, if free, is fetched unasked."""
    is_usual = name in map(usual_model, _LANGUAGES)
    folder = cache_folder() / f"spacy-{metadata.version('spacy').rpartition('.')[0]}"
    sizes = [name, name.replace("_sm", "_md")] if is_usual else [name]
    download = [
        sys.executable,
        "-m",
        "spacy",
        "download",
        name,
        "--no-deps",
        "--target",
        str(folder),
    ]
    is_restricted = name.partition("_")[0] in _NON_COMMERCIAL
    if is_usual and not (offline or is_restricted or _installed(sizes, folder)):
        log.warning("The spaCy model %s is missing; fetching it, once, into %s.", name, folder)
        with suppress(subprocess.TimeoutExpired):
            # Where there is no pip, spaCy calls uv, which must be told which Python this is.
            ours = os.environ | {"UV_PYTHON": sys.executable}
            subprocess.run(
                download, input=b"", capture_output=True, timeout=_FETCH_SECONDS, env=ours
            )
    if found := _installed(sizes, folder):
        return found
    cause = " and --offline forbids fetching it" if offline else " and could not be fetched"
    cause = (
        ", and is not fetched unasked, since its licence forbids commercial use"
        if is_restricted
        else cause
    )
    raise BondnerError(
        f"the spaCy model {name} is not installed{cause if is_usual else ''}. "
        f"Run `{shlex.join(download)}`, or pass --candidates shape"
    )


def model_at_hand(language: str) -> str | None:
    """Give the language's usual model if spaCy and it are installed. Nothing is fetched."""
    try:
        return find_model(usual_model(language), offline=True) if find_spec("spacy") else None
    except BondnerError:
        return None


def _installed(names: list[str], folder: Path) -> str | None:
    for name in names:
        if Path(name).is_dir() or (name.isidentifier() and find_spec(name)):
            return name
        for config in (folder / name).glob("*/config.cfg") if name.isidentifier() else ():
            return str(config.parent)
    return None
