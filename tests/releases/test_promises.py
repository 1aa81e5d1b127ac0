"""What a release stored still opens whole. Each folder here is named for its release's commit."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from corpora import Span, Undecided, read_labels
from gazetteers import Gazetteer, TypeSet, WikidataOptions
from gazetteers.store import AnswerCache
from ner import Tagger, TrainingConfig
from pipelines.reviewing.decisions import Decision, Decisions

RUN = "run corpus.txt --kb PER=people.txt --kb LOC=places.txt --candidates shape"
RUN += " --config config.toml --device cpu"
RUNS = {"101e6ce": RUN, "7740152": f"{RUN} --guesser off"}


def of(*releases):
    return pytest.mark.parametrize("release", releases)


@pytest.fixture(autouse=True)
def _stored(release, tmp_path):
    shutil.copytree(Path(__file__).with_name(release), tmp_path, dirs_exist_ok=True)


def assert_same_weights(resumed, whole):
    resumed = load_file(resumed)
    for name, weight in load_file(whole).items():
        # Another processor rounds differently.
        assert resumed[name] == pytest.approx(weight, abs=2e-3)


def spans(path):
    return [[(s.start, s.end, s.label) for s in sentence.spans] for sentence in read_labels(path)]


@of("101e6ce")
def test_the_gazetteer_brings_its_types_and_names(found):
    text = "Then Bo Tern left São Paulo for Marlow, Vesk Bay and FC 04."
    expected = ["Bo Tern/PER", "São Paulo/LOC", "Vesk Bay/LOC", "FC 04/club"]
    assert found(text, "gazetteer.db") == expected


@of("101e6ce")
def test_the_cache_answers_offline(found, caplog):
    with Gazetteer("cache.db") as cache:
        (source,) = cache.contents().sources
    offline = WikidataOptions(source.origin, cache=Path("cache.db"), offline=True)
    news = Path("news.txt").read_text()
    assert found(news, "wikidata", wikidata=offline) == ["Ada Quill/PER", "Oslo/LOC"]
    assert "lacks" not in caplog.text


@of("101e6ce")
def test_the_label_file_reads_whole():
    (sentence,) = read_labels("labels.jsonl")
    assert sentence.spans[1] == Span(4, 5, "LOC", "Q1001", "wikidata")
    assert sentence.undecided[0] == Undecided(6, 7, "ambiguous", ("ORG", "LOC"))


@of("101e6ce")
def test_the_type_set_and_the_config_mean_the_same(found):
    types, config = TypeSet.load("types.toml"), TrainingConfig.load("config.toml")
    assert found("Oslo 2 Lima 1", "gazetteer.db", types=types) == ["Oslo/LOC", "Lima/LOC"]
    assert found("São Paulo 2 Lima 1", "gazetteer.db", types=types)[0] == "São Paulo/club"
    assert (types.exhaustive, config.seed, config.stage2.epsilon) == (True, 3, 0.8)


@of("7740152")
def test_patterns_give_the_same_labels(bondner):
    bondner("label", "values.txt", "--types", "patterns.toml", "--guesser", "off", "-o", "x.jsonl")
    assert spans("x.jsonl") == spans("values.jsonl")


@of(*RUNS)
@pytest.mark.parametrize("folder", ["run", "run/model", "onnx"])
def test_the_model_tags(folder):
    entities = Tagger.load(folder).entities("Bo Tern visited Lima .")
    assert [(e.text, e.label) for e in entities] == [("Bo Tern", "PER"), ("Lima", "LOC")]


@of(*RUNS)
def test_the_finished_run_is_up_to_date_and_stays_so(bondner, release):
    for _ in range(2):
        done = bondner(*RUNS[release].split(), "-o", "run")
        assert (done.code, done.err.count("up to date")) == (0, 2)
    assert "--force" in bondner(*RUNS[release].split(), "-o", "run", "--seed", 4).err


@of(*RUNS)
def test_the_unfinished_run_ends_with_the_weights_of_the_finished_one(bondner, release):
    assert "Resuming after step 90." in bondner(*RUNS[release].split(), "-o", "unfinished").err
    assert_same_weights("unfinished/model/model.safetensors", "run/model/model.safetensors")


@of("101e6ce")
def test_an_unfinished_run_keeps_the_defaults_that_it_began_with(bondner):
    command = "train run/labels.jsonl -o coca --method coca --device cpu --resume"
    assert "Resuming after step 130." in bondner(*command.split()).err
    assert_same_weights("coca/model.safetensors", "coca.safetensors")


@of("7740152")
def test_an_unfinished_run_keeps_the_doubts_that_it_began_with(bondner):
    command = "train plain.conll -o plain --config config.toml --device cpu --resume"
    assert "Resuming after step 60." in bondner(*command.split()).err
    assert_same_weights("plain/model.safetensors", "plain.safetensors")


@of("7740152")
def test_the_guessers_cache_still_answers(bondner, tmp_path, monkeypatch):
    monkeypatch.setenv("BONDNER_CACHE_DIR", str(tmp_path))
    url = Path("endpoint.txt").read_text()
    options = "--types", "band, dish", "--guesser", url, "--offline"
    assert bondner("label", "bands.txt", *options, "-o", "x.jsonl").code == 0
    assert spans("x.jsonl") == spans("bands.jsonl") != [[], []]
    with closing(AnswerCache()) as answers:
        known = answers.known(repr("some/model"), [("Oslo is a", ".")])
    assert list(known.values()) == [b"\x00\x3c\x00\x40"]


@of("7740152")
def test_the_decisions_open_and_label(found):
    decided = Decisions(Path("mends.tsv")).current()
    assert (len(decided), decided[0]) == (3, Decision("Oslo", "LOC", "Q585", "Oslo"))
    text = "We saw Big Zorbak in Oslo and Lima."
    assert found(text, "mends.tsv", "builtin") == ["Zorbak/ORG", "Oslo/LOC"]
