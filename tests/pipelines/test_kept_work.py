"""Decisions, corrections and edits survive, and nothing stale passes for finished."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import bondner as package
from corpora import BondnerError, corpus_files, read_labels, write_labels
from corpora.outputs import locked, writing
from pipelines.reviewing.decisions import Decision, Decisions
from tests.support.oracles import use_as_default_models
from tests.support.servers import Reply, Server
from tests.support.toy import toy_sentences


@pytest.fixture
def run(bondner, write, encoder):
    write("c.txt", "\n".join(sentence.text for sentence in toy_sentences(20)))
    write("places.txt", "Oslo\nLima\n")
    shutil.copytree(encoder, "encoder")
    command = "run c.txt -o out --kb LOC=places.txt --encoder encoder --max-steps 2"
    return lambda *more: bondner(*command.split(), *more)


def test_suggest_adds_to_decisions_and_changes_none(bondner):
    write_labels(toy_sentences(30), "l.jsonl")
    Decisions(path := Path("mends.tsv")).decide(Decision("Oslo", "O", "", "Oslo"))
    for _ in range(2):
        assert bondner("suggest", "--labels", "l.jsonl", "-o", path).code == 0
    rows = [line.split("\t")[:2] for line in path.read_text().splitlines()]
    assert [row for row in rows if row[0] in ("Oslo", "Lima")] == [["Oslo", "O"], ["Lima", "LOC"]]


def test_corrected_gold_is_kept_and_untouched_gold_is_refused(bondner):
    write_labels(toy_sentences(30), "l.jsonl")
    sample = "sample", "l.jsonl", "-n", 3, "-o", "g.conll"
    assert [bondner(*sample).code for _ in range(2)] == [0, 0]
    shutil.copy("g.conll", "renamed.conll")
    assert "holds no gold yet" in bondner("train", "--gold", "renamed.conll", "-o", "m").err
    Path("g.conll").write_text(corrected := Path("g.conll").read_text().replace("LOC", "ORG"))
    assert (bondner(*sample).code, Path("g.conll").read_text()) == (1, corrected)
    assert bondner(*sample, "--force").code == 0


def test_an_edit_made_during_a_command_is_kept_beside_its_result():
    with (
        pytest.raises(BondnerError, match="changed meanwhile"),
        writing("a.txt", "label") as staged,
    ):
        staged.write_text("result")
        Path("a.txt").write_text("edit")
    assert sorted(path.read_text() for path in Path().glob("*a.txt")) == ["edit", "result"]


def test_only_an_unedited_output_is_left_out_of_its_corpus(bondner, write, caplog):
    write("corp/2024/a.txt", "It rains in Oslo.")
    write("elsewhere/b.txt", "It rains in Lima.")
    write("corp/.notes", "")
    Path("corp/linked").symlink_to(Path("elsewhere").resolve())
    Path("corp/2024/loop").symlink_to(Path("corp").resolve())
    label = "label", "corp", "--guesser", "off", "--candidates", "shape", "-o"
    assert bondner(*label, "corp/2024").code == 1
    assert bondner(*label, "corp/out.txt").code == 0
    said = bondner("-q", *label, "x.conll").err
    assert all(f"skipping 1 {what}" in said for what in ("of bondner's", "hidden", "links"))
    assert [path.name for path in corpus_files("corp")] == ["a.txt", "b.txt"]
    write("corp/out.txt", "Now a text of mine.")
    assert [path.name for path in corpus_files("corp")] == ["a.txt", "b.txt", "out.txt"]


def test_a_run_inside_its_corpus_reads_nothing_back(bondner, run, write):
    write("corp/a.txt", Path("c.txt").read_text())
    command = "run corp -o corp/out --kb LOC=places.txt --encoder encoder --max-steps 2"
    for _ in range(2):
        done = bondner(*command.split(), "--guesser", "off")
    assert done.err.count("up to date") == 2


def test_labels_made_without_the_guesser_are_never_up_to_date(run, oracles, monkeypatch):
    assert "without the guesser" in run().err
    assert "labels are up to date" not in run().err
    use_as_default_models(oracles, monkeypatch)
    assert "Guessing with" in run("--force").err
    assert "labels are up to date" in run().err


def test_labels_that_lack_an_answer_are_never_up_to_date(run):
    with Server(lambda _: Reply(200, b"{}")) as server:
        assert run("--guesser", server.url).code == 0
        assert "lack some of the endpoint's answers" in run("--guesser", server.url).err


def test_labels_cut_short_by_max_requests_are_never_up_to_date(run, server):
    live = "--guesser", "off", "--kb", "wikidata", "--endpoint", server.url, "--cache", "c.db"
    assert run(*live, "--max-requests", 0).code == 0
    assert "lack some of Wikidata's names" in run(*live, "--force").err
    assert "labels are up to date" in run(*live).err


def test_a_type_that_needs_a_missing_model_stops_the_run(run):
    done = run("--types", "dish, cuisine")
    assert (done.code, Path("out").exists()) == (1, False)
    assert "only the guesser could find dish, cuisine" in done.err


def test_changed_weights_in_the_encoders_folder_are_noticed(run):
    run("--guesser", "off")
    weights = Path("encoder/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert "--force" in run("--guesser", "off").err


def test_a_run_trains_on_labels_as_they_were_edited(run):
    run("--guesser", "off")
    labels = Path("out/labels.jsonl")
    labels.write_text(labels.read_text().replace("LOC", "TOWN"))
    assert run("--guesser", "off", "--force").code == 0
    assert package.Tagger.load("out").types == ("TOWN",)


@pytest.mark.parametrize(
    "command", ["train l.conll -o m", "distil MODEL l.conll -o m", "export MODEL --onnx m"]
)
def test_two_writers_never_share_a_folder(bondner, model, command):
    write_labels(toy_sentences(3), "l.conll")
    with locked(Path("m"), is_folder=True):
        done = bondner(*command.replace("MODEL", str(model)).split(), "--force")
    assert (done.code, "another command is writing m" in done.err) == (1, True)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--encoder", "./absent"], "cannot load the encoder"),
        (["--input-format", "jsonl"], "c.txt, line 1"),
        (["--dev", "c.txt"], "not a label file"),
        (["--gold", "c.txt"], "not a label file"),
    ],
)
def test_a_mistake_shows_before_labelling(run, monkeypatch, more, message):
    monkeypatch.setattr("pipelines.running.label_corpus", None)
    assert message in run(*more).err


def test_weights_are_as_readable_as_any_other_file(model):
    modes = {stat.S_IMODE(os.stat(file).st_mode) for file in model.glob("[!.]*")}
    assert len(modes) == 1


ASKING_THE_HUB = """
import sys, bondner
options = bondner.LabelOptions(wikidata=bondner.WikidataOptions(offline=True))
for attempt in (
    lambda: bondner.predict("out/model", "l.conll"),
    lambda: bondner.train("l.conll", "m", offline=True),
    lambda: bondner.run("l.conll", "out", options),
    lambda: bondner.train("l.conll", "m", bondner.TrainingConfig(encoder="not/offline")),
):
    try:
        attempt()
    except bondner.BondnerError as error:
        print(error)
"""


def test_nothing_asks_the_hub_offline_or_for_a_mistyped_folder(write):
    write_labels(toy_sentences(3), "l.conll")
    asked = []
    with Server(lambda request: asked.append(request.path) or Reply(404)) as hub:
        online = os.environ | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": hub.url}
        command = [sys.executable, write("ask.py", ASKING_THE_HUB)]
        done = subprocess.run(command, env=online, capture_output=True, text=True, check=True)
    assert "no such folder" in done.stdout
    assert done.stdout.count("cannot load the encoder") == 3
    assert any("not/offline" in request for request in asked)
    assert not any("roberta" in request or "out/model" in request for request in asked)


def test_every_gold_sentence_labels_its_copy_even_inside_a_token(bondner, write):
    lines = [f"We use lib{n}.core daily." for n in range(60)]
    records = (
        {"text": t, "spans": [{"start": 7, "end": t.index("."), "label": "X"}]} for t in lines
    )
    write("g.jsonl", "\n".join(map(json.dumps, records)))
    write("c.txt", "\n".join(lines))
    bondner("label", "c.txt", "--gold", "g.jsonl", "--guesser", "off", "-o", "l.jsonl")
    found = [[s.text_of(span) for span in s.spans] for s in read_labels("l.jsonl")]
    assert found == [[f"lib{n}"] for n in range(60)]
