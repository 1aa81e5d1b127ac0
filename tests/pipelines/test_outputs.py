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
from corpora.io import alone, scratch_folder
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
        ("train gold.conll -o data --force", "holds labels"),
        ("train gold.conll -o notes --force", "would replace its README.md"),
        ("train gold.conll -o app --force", "would replace its config.json"),
        ("train gold.conll -o model --encoder model --force", "also an input"),
        ("export model --onnx notes --force", "would replace its README.md"),
        ("gazetteer build mine.tsv --from b.tsv", "holds a table"),
        ("gazetteer export g.db -o model/config.json", "holds other data"),
        ("gazetteer export g.db -o gold.conll", "holds labels"),
        ("suggest model a.txt -o g.db", "holds a gazetteer"),
        ("suggest model a.txt -o model/model.safetensors", "holds other data"),
        ("report gold.conll -o model/README.md", "holds other data"),
        ("report gold.conll -o g.db", "holds a gazetteer"),
        ("label a.txt -o b.txt", "holds other data"),
        ("label a.txt -o raw.jsonl", "holds other data"),
        ("predict model a.txt -o model/training.jsonl", "holds a training log"),
        ("convert gold.conll model/tokenizer.json", "holds other data"),
        ("convert gold.conll mine.tsv", "holds a table"),
        ("run a.txt -o other", "holds other data"),
        ("convert gold.conll a.jsonl.xz", ".gz, .bz2, .zst"),
    ],
)
def test_a_file_of_another_kind_is_not_replaced(bondner, files, command, message):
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
    with start("label", "-", "--kb", f"X={write('t.txt', 'a')}", stdin=-1) as waiting:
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
    for file in (first, *export_onnx(model, "onnx").iterdir(), *model.iterdir()):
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
    with alone(Path("out/.lock"), ""), pytest.raises(BondnerError, match="another run"):
        run()
    with alone(Path("a.db.lock"), ""), pytest.raises(BondnerError, match="another process"):
        build_gazetteer("a.db", ["builtin"])
