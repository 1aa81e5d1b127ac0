import json
import logging
import os
import shutil
import signal
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from corpora import Document
from gazetteers import WikidataOptions
from kbmatch import Labeller, LabelOptions
from tests.support import facts, toy
from tests.support.oracles import save_embedder, save_masked_model
from tests.support.servers import SparqlServer

# For the tests of real models. A worker of pytest-xdist inherits this, and the changes below.
os.environ.setdefault("USERS_ENVIRONMENT", json.dumps(dict(os.environ)))
# Set before torch is imported: only runs with as many threads give the same weights.
os.environ |= {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
# Models that this machine happens to have must not change a result.
os.environ["HF_HUB_CACHE"] = os.path.join(os.path.dirname(__file__), "no-models")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    os.environ |= {
        "BONDNER_CACHE_DIR": str(tmp_path_factory.mktemp("cache")),
        "BONDNER_CONTACT": "tests@example.org",
    }


@pytest.fixture(autouse=True)
def _own_folder_and_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("bondner")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.INFO)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def terms(write):
    def terms(listing, name="terms.tsv"):
        rows = (row.strip().replace("=", "\t") for row in listing.split(";"))
        return write(name, "\n".join(["term\ttype", *rows]))

    return terms


@pytest.fixture
def server():
    with SparqlServer(facts.n_triples()) as running:
        yield running


@pytest.fixture
def wikidata(server, tmp_path):
    return WikidataOptions(server.url, cache=tmp_path / "cache.db")


@pytest.fixture
def pauses(monkeypatch):
    """The waits that the code asked for, which are skipped."""
    asked = []
    monkeypatch.setattr("corpora.runtime.retries.time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.fixture
def labelled():
    def labelled(text, *sources, **options):
        passages = [Document(text)] if isinstance(text, str) else text
        options = LabelOptions(
            sources=sources, **{"candidates": "shape", "builtin": not sources} | options
        )
        with Labeller(options) as labeller:
            return list(labeller.label(passages))

    return labelled


@pytest.fixture
def found(labelled):
    """Label a text, and give its spans as `words/TYPE`."""

    def found(text, *sources, **options):
        sentences = labelled(text, *sources, **options)
        return [f"{s.text_of(span)}/{span.label}" for s in sentences for span in s.spans]

    return found


@pytest.fixture
def bondner(capsys, monkeypatch):
    """Run the command in this process."""
    from pipelines.cli import main

    def bondner(*arguments):
        monkeypatch.setattr(sys, "argv", ["bondner", *map(str, arguments)])
        handler = signal.getsignal(signal.SIGTERM)
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        signal.signal(signal.SIGTERM, handler)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err)

    return bondner


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def model(encoder, tmp_path_factory):
    from ner import TrainingConfig, train

    config = TrainingConfig(encoder=encoder)
    return train(toy.toy_sentences(200), tmp_path_factory.mktemp("model"), config, device="cpu")


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def oracles(tmp_path_factory):
    """A masked language model and a sentence encoder."""
    savers = {"masked": save_masked_model, "embedder": save_embedder}
    return [save(tmp_path_factory.mktemp(name)) for name, save in savers.items()]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
