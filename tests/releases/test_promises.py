"""What was written against a release, and what a release stored, still works."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from corpora import Span, Undecided, read_labels
from gazetteers import Gazetteer, TypeSet, WikidataOptions
from ner import Tagger, TrainingConfig

RUN = "run corpus.txt --kb PER=people.txt --kb LOC=places.txt --candidates shape"
RUN += " --config config.toml --device cpu -o"


@pytest.fixture(autouse=True, params=["format1"])
def release(request, tmp_path):
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path, dirs_exist_ok=True)


def test_the_program_runs():
    runpy.run_path("program.py")


def test_every_command_keeps_its_flags():
    from typer.main import get_command

    from pipelines.cli import app

    for name, flags in json.loads(Path("flags.json").read_text()).items():
        command = get_command(app)
        for word in name.split():
            command = command.commands[word]
        assert set(flags) <= {flag for parameter in command.params for flag in parameter.opts}


def test_the_gazetteer_brings_its_types_and_names(found):
    text = "Then Bo Tern left São Paulo for Marlow, Vesk Bay and FC 04."
    expected = ["Bo Tern/PER", "São Paulo/LOC", "Vesk Bay/LOC", "FC 04/club"]
    assert found(text, "gazetteer.db") == expected


def test_the_cache_answers_offline(found, caplog):
    with Gazetteer("cache.db") as cache:
        (source,) = cache.contents().sources
    offline = WikidataOptions(source.origin, cache=Path("cache.db"), offline=True)
    news = Path("news.txt").read_text()
    assert found(news, "wikidata", wikidata=offline) == ["Ada Quill/PER", "Oslo/LOC"]
    assert "lacks" not in caplog.text


def test_the_label_file_reads_whole():
    (sentence,) = read_labels("labels.jsonl")
    assert sentence.spans[1] == Span(4, 5, "LOC", "Q1001", "wikidata")
    assert sentence.undecided[0] == Undecided(6, 7, "ambiguous", ("ORG", "LOC"))


def test_the_type_set_and_the_config_mean_the_same(found):
    types, config = TypeSet.load("types.toml"), TrainingConfig.load("config.toml")
    assert found("Oslo 2 Lima 1", "gazetteer.db", types=types) == ["Oslo/LOC", "Lima/LOC"]
    assert found("São Paulo 2 Lima 1", "gazetteer.db", types=types)[0] == "São Paulo/club"
    assert (types.exhaustive, config.seed, config.stage2.epsilon) == (True, 3, 0.8)


@pytest.mark.parametrize("folder", ["run", "run/model", "onnx"])
def test_the_model_tags(folder):
    entities = Tagger.load(folder).entities("Bo Tern visited Lima .")
    assert [(e.text, e.label) for e in entities] == [("Bo Tern", "PER"), ("Lima", "LOC")]


def test_the_finished_run_is_up_to_date(bondner):
    done = bondner(*RUN.split(), "run")
    assert (done.code, done.err.count("up to date")) == (0, 2)


def test_the_unfinished_run_ends_with_the_weights_of_the_finished_one(bondner):
    assert "Resuming after step 90." in bondner(*RUN.split(), "unfinished").err
    resumed, whole = (load_file(f"{run}/model/model.safetensors") for run in ("unfinished", "run"))
    for name, weight in whole.items():
        # Another processor rounds differently.
        assert resumed[name] == pytest.approx(weight, abs=2e-3)


def test_an_unfinished_run_keeps_the_defaults_that_it_began_with(bondner):
    command = "train run/labels.jsonl -o coca --method coca --device cpu --resume"
    assert "Resuming after step 130." in bondner(*command.split()).err
    resumed = load_file("coca/model.safetensors")
    for name, weight in load_file("coca.safetensors").items():
        assert resumed[name] == pytest.approx(weight, abs=2e-3)
