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

_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_FETCH_SECONDS = 300


def usual_model(language: str) -> str:
    code = language.partition("-")[0]
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


def find_model(name: str, *, offline: bool) -> str:
    """Give what `spacy.load` needs. Only the English default is fetched unasked."""
    if Path(name).is_dir() or (name.isidentifier() and find_spec(name)):
        return name
    folder = cache_folder() / f"spacy-{_spacy_series()}"
    if name == ENGLISH and not offline and not _data_folder(folder, name):
        log.warning("The spaCy model %s is missing; fetching it, once, into %s.", name, folder)
        fetch_model(name, folder)
    if data := _data_folder(folder, name):
        return str(data)
    forbidden = " and --offline forbids fetching it" if offline and name == ENGLISH else ""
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
            for package in prefix.rglob(f"{name}/__init__.py"):
                for part in package.parent.parent.glob(f"{name}*"):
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
    return [
        *([client, *create, f"spacy-model-{name}={series}", "--prefix"] for client in clients[:1]),
        [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target"],
    ]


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
