"""Finding a spaCy model, and fetching it from its makers' own channels on first use."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from corpora import BondnerError
from corpora.runtime import log
from gazetteers.store import cache_folder

ENGLISH = "en_core_web_sm"

# Those that spaCy has a pipeline for, which needs no package that we lack.
_LANGUAGES = "ca da de el en es fi fr hr it lt mk nb nl pl pt ro ru sl sv uk zh".split()  # noqa: SIM905
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_FETCH_SECONDS = 300


def usual_model(language: str) -> str:
    code = language.partition("-")[0]
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


def has_usual_model(language: str) -> bool:
    return language.partition("-")[0] in _LANGUAGES


def find_model(name: str, *, offline: bool) -> str:
    """Give what `spacy.load` needs. Only a language's usual model is fetched unasked."""
    if Path(name).is_dir() or (name.isidentifier() and find_spec(name)):
        return name
    folder = cache_folder() / f"spacy-{_spacy_series()}"
    is_usual = name in map(usual_model, _LANGUAGES)
    sizes = _sizes(name) if is_usual else [name]
    if is_usual and not offline and not any(_data_folder(folder, own) for own in sizes):
        log.warning("The spaCy model %s is missing; fetching it, once, into %s.", name, folder)
        fetch_model(name, folder)
    if data := next(filter(None, (_data_folder(folder, own) for own in sizes)), None):
        return str(data)
    forbidden = " and --offline forbids fetching it" if offline and is_usual else ""
    raise BondnerError(f"the spaCy model {name} is not installed{forbidden}. {_advice(name)}")


def model_at_hand(language: str) -> str | None:
    """Give the language's usual model if spaCy and it are installed. Nothing is fetched."""
    try:
        return find_model(usual_model(language), offline=True) if find_spec("spacy") else None
    except BondnerError:
        return None


def fetch_model(name: str, folder: Path) -> None:
    """Put the model's package in `folder`: from conda-forge if a client is here, else by spaCy."""
    folder.mkdir(parents=True, exist_ok=True)
    failures = []
    with tempfile.TemporaryDirectory(dir=folder, prefix=".fetching-") as scratch:
        for number, command in enumerate(_commands(name)):
            prefix = Path(scratch, str(number))
            try:
                subprocess.run(
                    [*command, str(prefix)],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_FETCH_SECONDS,
                    check=True,
                )
            except (subprocess.SubprocessError, OSError) as error:
                output = getattr(error, "stderr", None) or str(error).encode()
                failures.append(output.decode(errors="replace").strip().rpartition("\n")[2][:200])
                continue
            for package in (f for own in _sizes(name) for f in prefix.rglob(f"{own}/__init__.py")):
                for part in package.parent.parent.glob(f"{package.parent.name}*"):
                    if not (folder / part.name).exists():
                        part.rename(folder / part.name)
                return
    raise BondnerError(
        f"cannot fetch the spaCy model {name} ({'; '.join(failures)}). {_advice(name)}"
    )


def _advice(name: str) -> str:
    """Under pipx or `uv tool`, plain `python` is another Python."""
    return (
        f"Run `{shlex.quote(sys.executable)} -m spacy download {name}`, or pass --candidates shape"
    )


def _spacy_series() -> str:
    return ".".join(metadata.version("spacy").split(".")[:2])


def _commands(name: str) -> list[list[str]]:
    """Each command lacks its last argument, the folder to install into."""
    series = _spacy_series()
    create = ["create", "--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    clients = [client for client in _CONDA_CLIENTS if shutil.which(client)]
    from_conda = [
        [client, *create, f"spacy-model-{own}={series}", "--prefix"]
        for client in clients[:1]
        for own in _sizes(name)
    ]
    return [
        *from_conda[:1],
        [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target"],
        *from_conda[1:],
    ]


def _sizes(name: str) -> list[str]:
    """For most languages, conda-forge has only the middle size."""
    return [name] if name == ENGLISH else [name, name.replace("_sm", "_md")]


def _data_folder(folder: Path, name: str) -> Path | None:
    configs = (folder / name).glob("*/config.cfg") if name.isidentifier() else ()
    return next((config.parent for config in configs), None)


if __name__ == "__main__":  # The Makefile installs the model into the virtual environment.
    import sysconfig

    if not find_spec(ENGLISH):
        try:
            fetch_model(ENGLISH, Path(sysconfig.get_path("purelib")))
        except BondnerError as failure:
            sys.exit(str(failure))
