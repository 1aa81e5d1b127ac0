"""A program against the first release: every public name, with its arguments. Never edit it."""

import json
from pathlib import Path

import ner
import pipelines
from corpora import (
    BondnerError,
    Document,
    ReadOptions,
    Score,
    Scores,
    Sentence,
    Span,
    Undecided,
    read_corpus,
    read_labels,
    score,
    write_labels,
)
from gazetteers import Gazetteer, TypeSet, WikidataOptions, build_gazetteer, search_wikidata
from kbmatch import Labeller, LabelOptions, Summary
from ner import Entity, Tagger, TrainingConfig, export_onnx
from ner.config import StageOne, StageTwo

reading = ReadOptions(format="text", split="line", text_column=None, encoding="utf-8")
assert next(iter(read_corpus("news.txt", reading))).text.startswith("Then Ada")
gold = Sentence.from_tokens(["in", "Oslo"], [Span(1, 2, "LOC", "Q585", "list", 1.0)])
doubted = Sentence("in Oslo", ("in", "Oslo"), (0, 3), (), (Undecided(1, 2, "why", ("LOC",)),))
write_labels([gold, doubted], "two.jsonl", "jsonl", markers=False)
assert [s.undecided for s in read_labels("two.jsonl", None, strict=True)] == [(), doubted.undecided]
assert (gold.characters(gold.spans[0]), gold.text_of(gold.spans[0])) == ((3, 7), "Oslo")
assert score([(gold, gold), (gold, doubted)]) == Scores(1, 1, 2, {"LOC": Score(1, 1, 2)})

types, offline = TypeSet.load("types.toml"), WikidataOptions(contact="me", offline=True)
built = build_gazetteer("new.db", ["gazetteer.db"], types, language="en", wikidata=offline, jobs=1)
with Gazetteer(built, types) as gazetteer:
    assert "Q1001" in [entry.qid for entry in gazetteer.lookup("oslo")]
    assert {entry.type for entry in gazetteer.entries()} == {"PER", "LOC"}
    assert gazetteer.contents(examples=1).names["PER", "people.txt"] > 0
try:
    search_wikidata("town", language="en", limit=1, contact="me", api="not an address")
except BondnerError as error:
    assert "not an http" in str(error)
else:
    raise AssertionError("a bad address was taken")

options = LabelOptions(
    sources=["gazetteer.db"],
    types=types,
    wikidata=offline,
    candidates="shape",
    language="en",
    spacy_model=None,
    undecided=(),
    jobs=1,
)
with Labeller(options) as labeller:
    (labelled,) = labeller.label([Document("We saw Bo Tern and Zorbak.", "d", 0)])
    assert [(s.start, s.end, s.label) for s in labelled.spans] == [(2, 4, "PER")]
    assert [doubt.reason for doubt in labelled.undecided] == ["unknown name"]
    (why,) = labeller.explain("in Lima")
    assert (why.text, why.outcome, why.reason) == ("Lima", "labelled", "listed term")
    assert (why.start, why.end, why.types, why.entries[0].type) == (3, 7, ("LOC",), "LOC")
    assert labeller.summary.spans["PER"] == 1

summary = pipelines.label("corpus.txt", pipelines.Output("a.jsonl"), options, reading=reading)
assert isinstance(summary, Summary) and summary.sentences == 60
pipelines.convert("a.jsonl", pipelines.Output("a.conll", "conll", markers=True), reading=None)
pipelines.export_gazetteer("gazetteer.db", "names.tsv", "tsv", types=types)
assert "Oslo\tLOC\tQ1001" in Path("names.tsv").read_text("utf-8")

config = TrainingConfig("coca", "encoder", 1, stage1=StageOne(100), stage2=StageTwo(4, 2))
assert (config.sentences_a_step, config.words_a_passage, config.frozen) == (16, 0, 0.0)
common = {"device": "cpu", "resume": False, "force": False, "stage_one_cache": "shared"}
ner.train(read_labels("a.jsonl"), "first", config, dev=[gold], **common)
model = pipelines.train("a.conll", "second", config, dev="a.conll", language="en", **common)
pipelines.predict(model, "a.conll", "b.jsonl", device="cpu", language="en", reading=None, ray=None)
assert pipelines.evaluate("a.conll", "b.jsonl", strict=False, reading=None).f1 > 0.9
pipelines.write_report("b.jsonl", "page.html", gold="a.conll", model=model, reading=None)
assert "Ada Quill" in Path("page.html").read_text("utf-8")
only_places = LabelOptions(sources=["LOC=places.txt"], candidates="shape")
rows = pipelines.suggest(model, "corpus.txt", "mends.tsv", only_places, limit=9, device="cpu")
assert ("Ada Quill", "PER") in [(row.term, row.type) for row in rows]

tagger = Tagger.load(export_onnx(model, "fast", force=False), device="cpu")
(entity,) = tagger.entities("it rains in Lima .")
assert entity == Entity("Lima", "LOC", 12, 16, entity.score)
assert (tagger.types, len(list(tagger.tag([gold])))) == (("LOC", "PER"), 1)

short = TrainingConfig(encoder="encoder", max_steps=4)
folder = pipelines.run("corpus.txt", "whole", options, short, dev=None, device="cpu", force=True)
assert json.loads((folder / "config.json").read_text("utf-8"))["id2label"]["1"] == "B-LOC"
assert TrainingConfig.load("bond-wikigold").method == "bond"
