import os
import signal
from pathlib import Path

import pytest

import pipelines
from corpora import write_labels
from corpora.text import segmenting
from kbmatch import LabelOptions
from pipelines.cluster import RayEngine
from tests.support.toy import toy_sentences


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A cluster that talks to loopback alone."""
    home = tmp_path_factory.mktemp("home")
    # Without this file Ray asks cloud metadata services where it runs, even with reports off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Loopback only, on Linux too.
        import ray

        cluster = ray.init("local", num_cpus=2, num_gpus=2, include_dashboard=False)
        yield cluster.address_info["address"]
        ray.shutdown()


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.setattr(segmenting, "CHUNK_CHARACTERS", 500)
    for number in range(3):
        write_labels(toy_sentences(30, seed=number), f"corpus/{number}.conll")
    return "corpus"


def test_labels_equal_those_of_one_process(address, corpus, wikidata, server):
    options = LabelOptions(sources=["wikidata", "builtin"], wikidata=wikidata, candidates="shape")
    on_ray = pipelines.label(corpus, "ray.jsonl", options, ray=address)
    pipelines.label(corpus, "one.jsonl", options)
    assert Path("ray.jsonl").read_bytes() == Path("one.jsonl").read_bytes()
    assert on_ray.requests == len(server.queries) > 0


def test_predictions_equal_those_of_one_process(address, corpus, model):
    pipelines.predict(model, corpus, "ray.jsonl", ray=address, device="cpu")
    pipelines.predict(model, corpus, "one.jsonl")
    assert Path("ray.jsonl").read_bytes() == Path("one.jsonl").read_bytes()


def test_a_killed_worker_loses_nothing(address, tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(RayEngine(address)(lambda: square, range(8))) == [n**2 for n in range(8)]
    assert (tmp_path / "killed").exists()


def test_each_worker_is_given_a_gpu(address):
    def visible(_):
        return os.environ["CUDA_VISIBLE_DEVICES"]

    assert set(RayEngine(address, wants_gpus=True)(lambda: visible, range(4))) <= {"0", "1"}
