"""No command loses a file, trusts a stale one, or stores a path of this machine."""

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

import pipelines
from corpora import BondnerError, read_labels, write_labels
from corpora.io import scratch_folder
from corpora.outputs import locked
from gazetteers import Gazetteer, build_gazetteer
from kbmatch import LabelOptions
from ner import Tagger, TrainingConfig, export_onnx
from tests.support.commands import start, wait_until
from tests.support.toy import toy_sentences


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(write, model):
    write("a.txt", "It rains in Oslo.\n")
    write("b.txt", "Another corpus, in prose.\n")
    write("mine.tsv", "Oslo\tLOC\nAda Quill\tPER\n")
    write("b.tsv", "Lima\tLOC\nBo Tern\tPER\n")
    write("raw.jsonl", '{"text": "A corpus."}\n')
    write("tweets.jsonl", '{"text": "Hi", "entities": {"hashtags": []}}\n')
    write("corpus.tsv", "id\ttext\n1\tIt rains in Oslo.\n2\tAnd in Lima too.\n")
    write("index.html", "<!doctype html><p>Mine</p>")
    write("notes/README.md", "My notes.\n")
    write("app/config.json", '{"port": 80}')
    write("other/run.json", '{"job": "mine"}')
    write_labels(toy_sentences(9), "data/training.jsonl")
    write_labels(toy_sentences(9), "gold.conll")
    build_gazetteer("g.db", ["mine.tsv"])
    shutil.copytree(model, "model")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train data/training.jsonl -o data", "also an input"),
        ("train data -o data --force", "also an input"),
        ("train gold.conll -o data --force", "would replace its training.jsonl"),
        ("train gold.conll -o notes --force", "would replace its README.md"),
        ("train gold.conll -o app --force", "would replace its config.json"),
        ("train gold.conll -o model --encoder model --force", "also an input"),
        ("export model --onnx notes --force", "would replace its README.md"),
        ("gazetteer build mine.tsv --from b.tsv", "is kept"),
        ("gazetteer export g.db -o model/config.json", "is kept"),
        ("gazetteer export g.db -o gold.conll", "is kept"),
        ("suggest model a.txt -o g.db", "is kept"),
        ("suggest model a.txt -o model/model.safetensors", "is kept"),
        ("report gold.conll -o model/README.md", "is kept"),
        ("report gold.conll -o g.db", "is kept"),
        ("label a.txt -o b.txt", "is kept"),
        ("label a.txt -o raw.jsonl", "is kept"),
        ("predict model a.txt -o model/training.jsonl", "also an input"),
        ("convert gold.conll model/tokenizer.json", "is kept"),
        ("convert gold.conll mine.tsv", "is kept"),
        ("run a.txt -o other --force", "not the state of a run"),
        ("label a.txt -o tweets.jsonl", "is kept"),
        ("suggest --labels gold.conll -o corpus.tsv", "is kept"),
        ("review gold.conll -o corpus.tsv --port 0", "corpus.tsv"),
        ("report gold.conll -o index.html", "is kept"),
        ("sample data/training.jsonl -o gold.conll", "`write_labels` wrote it"),
        ("label a.txt -o a.txt --force", "also an input"),
        ("predict model a.txt -o model/config.json --force", "also an input"),
        *((f"label a.txt -o x.{s}", f"writes no .{s}") for s in ("xlsx", "parquet", "docx")),
        ("convert gold.conll a.jsonl.xz", ".gz, .bz2, .zst"),
    ],
)
def test_a_file_that_is_not_the_commands_own_is_kept(bondner, files, command, message):
    before = snapshot()
    done = bondner(*command.split())
    assert (done.code, snapshot()) == (1, before)
    assert message in done.err


@pytest.mark.parametrize(
    "command",
    [
        *(f"convert gold.conll x --format {f}" for f in ("conll", "jsonl", "label-studio", "html")),
        "convert gold.conll x.spacy",
        "convert gold.conll x.jsonl.zst",
        "report gold.conll -o x",
        "gazetteer export g.db -o x",
        "gazetteer export g.db -o x.jsonl",
        "gazetteer build x --from b.tsv",
    ],
)
def test_a_command_replaces_its_own_output(bondner, files, command):
    assert [bondner(*command.split()).code for _ in range(2)] == [0, 0]


def test_output_inside_the_corpus_folder_is_not_read_back(bondner, write):
    write("corpus/a.txt", "It rains in Oslo.\n")
    for name in ("l.conll", "l.jsonl", "l.jsonl"):
        assert bondner("label", "corpus", "--candidates", "shape", "-o", f"corpus/{name}").code == 0
    assert len(list(read_labels("corpus/l.jsonl"))) == 1


@pytest.mark.parametrize(
    ("suffix", "magic"), [("gz", b"\x1f\x8b"), ("bz2", b"BZh"), ("zst", b"\x28\xb5\x2f\xfd")]
)
def test_output_is_compressed_as_its_name_says(suffix, magic):
    write_labels(toy_sentences(3), name := f"a.jsonl.{suffix}")
    assert Path(name).read_bytes().startswith(magic)
    assert [s.spans for s in read_labels(name)] == [s.spans for s in toy_sentences(3)]


def test_the_folder_of_a_killed_process_goes_and_one_in_use_stays(write, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    corpus = write("a.txt", "It rains."), "-"
    with start("label", *corpus, "--kb", f"X={write('t.txt', 'a')}", stdin=-1) as waiting:
        wait_until(lambda: any(temporary.glob("*/terms.db")), waiting)
        with scratch_folder():
            assert len(os.listdir(temporary)) == 2
        waiting.kill()
    with scratch_folder() as own:
        assert os.listdir(temporary) == [own.name]


def test_shared_files_name_no_folder(write, tmp_path, model, encoder):
    first = build_gazetteer("a.db", [write("t.tsv", "Oslo\tLOC\nAda Quill\tPER\n")])
    with Gazetteer(first) as gazetteer:
        assert gazetteer.contents().sources[0].origin == "t.tsv"
    files = (first, *export_onnx(model, "onnx").rglob("*"), *model.rglob("*"))
    for file in filter(Path.is_file, files):
        for folder in (tmp_path.parent, sys.prefix, Path(pipelines.__file__).parents[1]):
            assert os.fsencode(folder) not in file.read_bytes(), file


@pytest.fixture
def run(write, encoder, wikidata):
    write("corpus.txt", "Then Ada Quill left Oslo for Norway.\n")

    def run(offline=False, **more):
        service = replace(wikidata, offline=offline)
        options = LabelOptions(
            sources=["wikidata", "builtin"], wikidata=service, candidates="shape"
        )
        config = TrainingConfig(encoder=encoder, max_steps=2)
        pipelines.run("corpus.txt", "out", options, config, device="cpu", **more)
        return {
            span.source for sentence in read_labels("out/labels.jsonl") for span in sentence.spans
        }

    return run


def test_a_run_notices_a_filled_or_deleted_cache(run, found, wikidata):
    assert "wikidata" not in run(offline=True)
    found("Then Ada Quill left Oslo for Norway.", "wikidata", wikidata=wikidata)
    before = snapshot()
    with pytest.raises(BondnerError, match="--force"):
        run(offline=True)
    assert snapshot() == before
    assert run(offline=True, force=True) == {"wikidata"}
    wikidata.cache.unlink()
    assert "wikidata" not in run(offline=True, force=True)


def test_a_cache_that_grew_by_other_names_leaves_the_model_alone(run, found, wikidata, caplog):
    run()
    found("in Larkfield", "wikidata", wikidata=wikidata)
    run()
    assert "The model is up to date" in caplog.text


def test_a_run_trains_again_when_its_weights_are_gone(run):
    run()
    os.remove("out/model/model.safetensors")
    with pytest.raises(BondnerError, match="weights are missing"):
        Tagger.load("out")
    run()
    assert Tagger.load("out").types == ("LOC", "PER")


def test_a_second_run_or_build_in_one_place_is_refused(run):
    with locked(Path("out"), is_folder=True), pytest.raises(BondnerError, match="another command"):
        run()
    with locked(Path("a.db")), pytest.raises(BondnerError, match="another command"):
        build_gazetteer("a.db", ["builtin"])
