import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from corpora import write_labels
from tests.support import facts
from tests.support.commands import finish
from tests.support.toy import PEOPLE, PLACES, toy_sentences


@pytest.fixture
def toy_run(write, encoder):
    write("corpus.txt", "\n".join(sentence.text for sentence in toy_sentences(100)))
    lists = ["--kb", f"PER={write('per.txt', chr(10).join(PEOPLE))}"]
    lists += ["--kb", f"LOC={write('loc.txt', chr(10).join(PLACES))}"]
    return ["run", "corpus.txt", "-o", "out", "--encoder", encoder, "--device", "cpu", *lists]


def test_one_command_labels_piped_text(write):
    names = write("names.tsv", "Ada Quill\tPER\nOslo\tLOC\n")
    done = finish("label", "-", "--kb", names, input="Ada Quill visited Oslo .\n")
    assert done.stdout == "Ada\tB-PER\nQuill\tI-PER\nvisited\tO\nOslo\tB-LOC\n.\tO\n\n"
    assert "Spans: LOC 1, PER 1" in done.stderr


def test_help_and_term_lists_import_nothing_heavy(write):
    write("a.conll", "Oslo\n")
    write("t.txt", "Oslo\n")
    barred = (
        "import sys; sys.modules.update(dict.fromkeys({})); import pipelines.cli as c; c.main()"
    )
    for modules, arguments in [
        (["torch", "spacy", "numpy", "sqlite_utils", "requests"], ["--help"]),
        (
            ["torch", "spacy", "transformers"],
            ["label", "a.conll", "--kb", "LOC=t.txt", "--guesser", "off"],
        ),
    ]:
        subprocess.run([sys.executable, "-c", barred.format(modules), *arguments], check=True)


def test_run_predict_evaluate(bondner, toy_run):
    assert bondner(*toy_run).code == 0
    assert "<polyline" in Path("out/report.html").read_text()
    write_labels(toy_sentences(20, seed=1), "gold.conll")
    assert bondner("predict", "out/model", "gold.conll", "-o", "found.jsonl").code == 0
    scores = json.loads(bondner("evaluate", "gold.conll", "found.jsonl", "--json").out)
    assert scores["f1"] == scores["types"]["PER"]["recall"] == 1
    assert "Rule: conlleval" in bondner("evaluate", "gold.conll", "found.jsonl").out


def test_a_rerun_redoes_only_what_changed(bondner, toy_run, write):
    def stamps():
        return [
            os.stat(f"out/{f}").st_mtime_ns for f in ("labels.jsonl", "model/model.safetensors")
        ]

    def changes(*more):
        before = stamps()
        code = bondner(*toy_run, "--max-steps", 3, *more).code
        return code, *(a != b for a, b in zip(before, stamps(), strict=True))

    bondner(*toy_run, "--max-steps", 3)
    assert changes() == (0, False, False)
    assert changes("--seed", 1) == (1, False, False)
    assert changes("--seed", 1, "--force") == (0, False, True)
    write("loc.txt", "Oslo")
    assert changes("--seed", 1) == (1, False, False)
    assert changes("--seed", 1, "--force") == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("label missing.txt", "missing.txt: no such file"),
        ("label a.txt --kb terms.txt", "TYPE=terms.txt"),
        ("label a.txt --types nothing", "neither a file nor a preset"),
        ("label a.txt -o a.txt", "also an input"),
        ("label a.txt --kb X=t.txt -o t.txt", "also an input"),
        ("label a.txt --language x\x1b[2J", "not a language code"),
        ("label \x1b[2J.txt", "\\x1b[2J.txt"),
        ("train a.txt -o model", "not a label file"),
        ("train a.conll -o model --encoder ./absent", "cannot load the encoder"),
        ("train a.conll -o model --device tpu", "unknown device"),
        ("predict absent a.txt", "not a model folder"),
        ("gazetteer info a.txt", "not a gazetteer"),
    ],
)
def test_a_mistake_gets_one_clear_message(bondner, write, arguments, message):
    write("a.txt", "It rains in Oslo today and all of next week.\n")
    write("a.conll", "Oslo\tB-LOC\n")
    write("t.txt", "Oslo")
    done = bondner(*arguments.split())
    assert (done.code, done.out) == (1, "")
    assert message in done.err
    assert "\x1b" not in done.err


def test_a_type_that_matched_nothing_gets_a_warning(bondner, write):
    done = bondner("label", write("a.txt", "a cold"), "--kb", f"drug={write('t.txt', 'aspirin')}")
    assert "Warning: Nothing matched the type drug" in done.err


def test_explain_shows_items_paths_and_reasons(bondner, write):
    dump = write("d.json", facts.json_dump())
    out = bondner("explain", "We saw Oslo, Starfall and Oslo Zorbak.", "--kb", dump).out
    assert "Oslo [7:11]: labelled LOC (known name, from d.json, score 0." in out
    assert "Q9001 port city > Q9002 harbour town > Q515 city" in out
    assert "Starfall [13:21]: rejected (outranked" in out
    assert "Oslo Zorbak [26:37]: undecided (only part of it is known)" in out


def test_looking_inside_a_gazetteer(bondner, write, found):
    import spacy

    bondner("gazetteer", "build", "g.db", "--from", write("d.nt", facts.n_triples()))
    assert "Brindle  LOC, ORG" in bondner("gazetteer", "info", "g.db").out
    assert "Q1005" in bondner("gazetteer", "lookup", "g.db", "ada quill").out
    assert bondner("gazetteer", "lookup", "g.db", "Zorbak").code == 1
    assert (
        "Q7278  political party  group that"
        in bondner("types", "search", "party", "--kb", "g.db").out
    )
    assert "Q7278 (political party)" in bondner("types", "show", "politics", "--kb", "g.db").out
    bondner("gazetteer", "export", "g.db", "-o", "names.tsv")
    assert found('at The "Zed" Works', "names.tsv") == ['The "Zed" Works/ORG']
    bondner("gazetteer", "export", "g.db", "-o", "patterns.jsonl")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").from_disk("patterns.jsonl")
    assert [(e.label_, e.ent_id_) for e in nlp("to Ada Quill").ents] == [("PER", "Q1005")]


def test_the_report_names_suspects_scores_and_keeps_text_as_text(bondner, write):
    write("a.conll", "He\tO\nsaw\tO\nAda\tB-PER\n<script>\tB-LOC\n")
    names = write("t.tsv", "term\ttype\nHe\tPER\nAda\tPER\n<script>\tX<i>\n")
    bondner("label", "a.conll", "--kb", names, "-o", "a.jsonl")
    page = bondner("report", "a.jsonl", "--gold", "a.conll").out
    assert "<td>He<td>" in page.partition("Suspect terms")[2]
    assert 'title="PER: 1"' in page
    assert "<script>" not in page
    assert "<i>" not in page


def test_suggestions_mend_the_labels(bondner, write, model, found):
    write("a.txt", "\n".join(sentence.text for sentence in toy_sentences(60, seed=3)))
    names = write("t.tsv", "term\ttype\nOslo\tLOC\nrains\tPER\n")
    bondner("suggest", model, "a.txt", "--kb", names, "-o", "mends.tsv")
    rows = {tuple(line.split("\t")[:2]) for line in Path("mends.tsv").read_text().splitlines()[1:]}
    assert rows == {
        *((p, "PER") for p in PEOPLE),
        *((p, "LOC") for p in PLACES[1:]),
        ("rains", "O"),
    }
    assert found("it rains in Lima or Oslo", names, "mends.tsv") == ["Lima/LOC", "Oslo/LOC"]


def test_spacy_accepts_our_docbin(bondner):
    write_labels(toy_sentences(400), "a.conll")
    assert bondner("convert", "a.conll", "a.spacy").code == 0
    spacy = [sys.executable, "-m", "spacy"]
    subprocess.run([*spacy, "init", "config", "c.cfg", "--pipeline", "ner"], check=True)
    paths = ["--paths.train", "a.spacy", "--paths.dev", "a.spacy"]
    done = subprocess.run(
        [*spacy, "debug", "data", "c.cfg", *paths], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "2 label(s)" in done.stdout


def test_hugging_face_datasets_loads_our_jsonl(bondner, write, tmp_path):
    from datasets import Dataset

    bondner("label", write("a.txt", "It rains.\nWe saw Zorbak in Lisbon.\n"), "-o", "a.jsonl")
    row = Dataset.from_json("a.jsonl", cache_dir=tmp_path / "datasets")[1]
    assert row["ner_tags"] == ["O", "O", "O", "O", "B-LOC", "O"]
    assert (row["spans"][0]["start"], row["undecided"][0]["reason"]) == (17, "unknown name")


def test_no_term_is_blocked_for_a_type_that_the_tagger_never_learnt(bondner, write, model):
    write("a.txt", "\n".join(sentence.text for sentence in toy_sentences(60, seed=3)))
    done = bondner("suggest", model, "a.txt", "--kb", f"weather={write('t.txt', 'rains')}")
    assert "\tO\t" not in done.out
    assert "has not learnt weather" in done.err


def test_label_and_then_train_give_what_run_gives(bondner, toy_run, write):
    settings = ["--language", "de", "--candidates", "shape"]
    write("per.txt", PEOPLE[0])
    bondner(*toy_run, *settings, "--max-steps", 6)
    bondner("label", "corpus.txt", *toy_run[8:], *settings, "-o", "a.jsonl")
    bondner("train", "a.jsonl", "-o", "alone", *toy_run[4:8], "--max-steps", 6)
    for name in ("model.safetensors", "README.md"):
        assert Path("alone", name).read_bytes() == Path("out/model", name).read_bytes()
    assert json.loads(Path("alone/bondner.json").read_text())["language"] == "de"
