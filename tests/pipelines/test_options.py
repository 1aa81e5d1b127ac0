"""Each option has one meaning, and what the user chose is neither overruled nor dropped unsaid."""

import json
import shutil
from pathlib import Path

import pytest

import bondner as package
import ner
from bondner import Sentence, Span, Tagger, TrainingConfig, read_labels, write_labels
from kbmatch.imported import mark_undecided
from ner.data.dataset import Dataset
from ner.model.encoder import Vocabulary
from tests.support import facts
from tests.support.oracles import CORPUS, use_as_default_models
from tests.support.toy import toy_sentences


def types_in(conll):
    return [row.split("\tB-")[1] for row in conll.splitlines() if "\tB-" in row]


def test_a_source_adds_to_builtin_unless_that_is_turned_off(bondner, write, server):
    write("a.txt", "Then Maria Lindqvist left São Paulo for Nairobi.")
    label = "label", "a.txt", "--guesser", "off", "--kb", "wikidata", "--endpoint", server.url
    assert types_in(bondner(*label, "--cache", "c.db").out) == ["PER", "LOC", "LOC"]
    assert types_in(bondner(*label, "--cache", "c.db", "--no-builtin").out) == ["LOC"]


def test_decisions_mend_the_default_types_and_take_none_away(bondner, write):
    write("a.txt", "Then Maria Lindqvist left Zorbak for Nairobi.")
    write("m.tsv", "term\ttype\tqid\tfound as\nZorbak\tORG\t\tZorbak\n")
    done = bondner("label", "a.txt", "--guesser", "off", "--kb", "m.tsv")
    assert types_in(done.out) == ["PER", "ORG", "LOC"]


def test_a_list_leaves_the_guesser_on(bondner, write, oracles, monkeypatch):
    use_as_default_models(oracles, monkeypatch)
    write("a.txt", "\n".join(CORPUS))
    done = bondner("label", "a.txt", "--types", "band,", "--kb", f"band={write('t.txt', 'Vexa')}")
    assert "Zorbak\tB-band" in done.out


def test_run_and_train_agree_on_terms_under_exhaustive_types(bondner, write, encoder):
    write("c.txt", "The tired nurse gave aspirin and ibuprofen in Oslo.\n" * 20)
    lists = "--kb", "builtin", "--kb", f"drug={write('d.txt', f'aspirin{chr(10)}ibuprofen')}"
    quick = "--encoder", encoder, "--max-steps", 60
    bondner("run", "c.txt", "-o", "out", *lists, "--guesser", "off", *quick)
    bondner("train", "out/labels.jsonl", "-o", "m", *quick)
    weights = [Path(folder, "model.safetensors").read_bytes() for folder in ("m", "out/model")]
    assert weights[0] == weights[1]


@pytest.mark.parametrize(
    ("config", "chosen"),
    [("seed = 1", "FacebookAI/xlm-roberta-base"), ('encoder = "roberta-base"', "roberta-base")],
)
def test_the_language_chooses_the_encoder_only_if_nobody_did(
    bondner, write, encoder, config, chosen
):
    shutil.copytree(encoder, chosen)
    write_labels(toy_sentences(9), "l.conll")
    write("c.toml", f"max_steps = 1\n{config}")
    package.train("l.conll", "a", TrainingConfig.load("c.toml"), language="de")
    bondner("train", "l.conll", "-o", "b", "--config", "c.toml", "--language", "de")
    for folder in "ab":
        assert json.loads(Path(folder, "bondner.json").read_text())["settings"]["encoder"] == chosen


def test_a_model_remembers_its_types_and_links_by_them(bondner, write, encoder):
    write("t.toml", '[types.town]\ninstance_of = ["Q515"]\nterms = ["more.txt"]')
    write("more.txt", "Lima")
    write("c.txt", "it rains in Oslo .\nwe met today .\n" * 30)
    sources = "--kb", write("d.json", facts.json_dump())
    bondner("label", "c.txt", *sources, "--types", "t.toml", "--guesser", "off", "-o", "l.jsonl")
    bondner("train", "l.jsonl", "-o", "m", "--encoder", encoder)
    first = json.loads(bondner("predict", "m", "c.txt", *sources).out.splitlines()[0])
    assert [(span["label"], span["qid"]) for span in first["spans"]] == [("town", "Q1001")]
    assert "more.txt" not in Path("m/bondner.json").read_text()


def test_what_is_dropped_or_assumed_is_said_even_when_quiet(bondner, write):
    write("a.csv", "id,body\n1,We saw Zorbak in Oslo.\n")
    said = bondner("-q", "label", "a.csv", "--guesser", "off").err
    assert "drops 1 undecided spans" in said
    assert "reading the column 'body'" in said


def test_a_tsv_has_a_row_for_each_entity(bondner, write):
    bondner("label", write("a.txt", "We saw Oslo."), "--guesser", "off", "-o", "x.tsv")
    header, row = (line.split("\t") for line in Path("x.tsv").read_text().splitlines())
    assert (row[header.index("text")], row[header.index("label")]) == ("Oslo", "LOC")


def test_robust_may_doubt_a_plain_label_and_never_reverses_it(encoder):
    odd = [
        Sentence.from_tokens(["we", "met", "May", "."], [Span(2, 3, "PER")]),
        Sentence.from_tokens(["we", "met", "Ada", "Quill"], [Span(2, 3, "PER")]),
    ]
    cutter = Vocabulary.load(TrainingConfig(encoder=encoder, passage_words=0)).cutter()
    data = Dataset(mark_undecided([*odd, *toy_sentences(30)]), cutter)
    for words in (data.words([0]), data.words([1])):
        assert words.undecided[2]
        assert not words.open_ended[2]
        assert words.possible[2, data.tags.tags.index("B-PER")]


def test_touching_entities_stay_apart(encoder):
    def sentence(*places):
        spans = [Span(3 + n, 4 + n, "LOC") for n in range(len(places))]
        return Sentence.from_tokens(["it", "rains", "in", *places], spans)

    write_labels([sentence("Oslo"), sentence("Lima")] * 60 + [sentence("Oslo", "Lima")], "l.jsonl")
    config = TrainingConfig(encoder=encoder, robust=package.Robust(exhaustive=False))
    model = ner.train(read_labels("l.jsonl"), "m", config)
    assert [e.text for e in Tagger.load(model).entities("it rains in Oslo Lima")] == [
        "Oslo",
        "Lima",
    ]
