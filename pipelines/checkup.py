"""Checking an install, in words that can be pasted into a bug report."""

import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import gazetteers
from corpora import BondnerError
from gazetteers import WikidataOptions
from gazetteers.sources import shareable
from gazetteers.store import cache_folder
from ner import TrainingConfig
from ner.model import hub_offline

_PACKAGES = ("bondner", "torch", "transformers", "spacy", "onnxruntime", "ray")


class Finding(NamedTuple):
    subject: str
    is_fine: bool
    detail: str


def doctor(
    *,
    encoder: str | None = None,
    language: str = "en",
    device: str = "auto",
    wikidata: WikidataOptions | None = None,
    offline: bool = False,
) -> Iterator[Finding]:
    """Check the install, and yield what was found. Only an encoder's settings are fetched.

    Args:
        encoder: The encoder to check; by default, the language's.
        language: The language's code, such as en or pt-br.
        device: Where the models run: auto, cpu, cuda, cuda:N or mps.
        wikidata: If given, a query of each shape is tried there.
        offline: Fetch nothing.
    """
    checks: list[tuple[str, Callable[[], str]]] = [
        ("system", _system),
        ("packages", _packages),
        ("cache folder", _cache),
        ("spaCy's model", partial(_spacy, language)),
        (
            "encoder",
            partial(_encoder, TrainingConfig(encoder=encoder).for_language(language), offline),
        ),
        ("device", partial(_device, device)),
    ]
    if wikidata:
        host = shareable(wikidata.endpoint)
        checks += [(f"{host}: {name}", own) for name, own in gazetteers.query_checks(wikidata)]
    for subject, check in checks:
        try:
            is_fine, detail = True, check()
        except Exception as error:  # Whatever breaks is a finding.
            kind = "" if isinstance(error, BondnerError) else f"{type(error).__name__}: "
            is_fine, detail = False, f"{kind}{error}"
        detail = detail.replace(wikidata.endpoint, host) if wikidata else detail
        yield Finding(subject, is_fine, " ".join(detail.replace(str(Path.home()), "~").split()))


def _system() -> str:
    return f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores"


def _packages() -> str:
    found = (next(iter(metadata.distributions(name=name)), None) for name in _PACKAGES)
    return ", ".join(f"{own.name} {own.version}" for own in found if own)


def _cache() -> str:
    (folder := cache_folder()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder):
        return f"{folder}, with {shutil.disk_usage(folder).free / 1e9:.0f} GB free"


def _spacy(language: str) -> str:
    from kbmatch.text import PosTagger, find_model, usual_model

    name = usual_model(language)
    PosTagger(find_model(name, offline=True)).tag([["A", "test"]])
    return name


def _encoder(config: TrainingConfig, offline: bool) -> str:
    from ner.pretrained import Vocabulary

    with hub_offline(offline):
        return f"{config.encoder}, with {len(Vocabulary.load(config).tokenizer):,} subwords"


def _device(name: str) -> str:
    import torch

    from ner.pretrained import choose_device, has_unused_gpu

    device = choose_device(name)
    if name == "auto" and has_unused_gpu():
        raise BondnerError("there is a GPU that this torch cannot use")
    ones = torch.ones(8, 8, device=device)
    (ones @ ones).cpu()  # A build that lacks the card's kernels fails only here.
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
