"""Gold sentences: trusted in training, and evidence for the labeller."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

import bondner
from bondner import Document, Labeller, LabelOptions, Sentence, Span, Tagger, TrainingConfig
from corpora import spans_from_tags, write_labels
from ner.fit.estimate import estimate
from ner.fit.schedule import plan
from pipelines.gold import Gold
from tests.support.toy import toy_sentences


def gold(*lines):
    """From `in Oslo/B-LOC`."""
    rows = ([(*word.split("/"), "O")[:2] for word in line.split()] for line in lines)
    columns = (zip(*row, strict=True) for row in rows)
    return [Sentence.from_tokens(tokens, spans_from_tags(tags)) for tokens, tags in columns]


def written(name, sentences):
    write_labels(sentences, name)
    return name


def entities(model, text):
    return [f"{entity.text}/{entity.label}" for entity in Tagger.load(model).entities(text)]


def labelled(text, truth):
    with Labeller(LabelOptions(candidates="shape"), gold=truth) as labeller:
        return list(labeller.label([Document(text)]))


@pytest.mark.parametrize("method", ["robust", "bond", "stage1"])
def test_a_little_gold_overrules_many_labels_and_adds_a_type(encoder, method):
    truth = gold(
        "it rains in Oslo/B-PER .", "it rains in Lima .", "we met Bo/B-PER Tern/I-PER today/B-DAY ."
    )
    labels, config = (
        written("l.conll", toy_sentences(100)),
        TrainingConfig(method=method, encoder=encoder),
    )
    model = bondner.train(labels, "m", config, gold=written("g.conll", truth))
    assert [
        s.spans and [(p.start, p.label) for p in s.spans] for s in Tagger.load(model).tag(truth)
    ] == [
        [(3, "PER")],
        (),
        [(2, "PER"), (4, "DAY")],
    ]
    assert entities(model, "Cy Wren visited Perth .") == ["Cy Wren/PER", "Perth/LOC"]


def test_a_tagger_as_the_encoder_keeps_each_type_by_name(model):
    config = TrainingConfig(encoder=str(model), max_steps=1)
    continued = bondner.train([], "m", config, gold=written("g.conll", gold("a/B-AAA b")))
    assert Tagger.load(continued).types == ("AAA", "LOC", "PER")
    assert entities(continued, "Cy Wren visited Perth .") == ["Cy Wren/PER", "Perth/LOC"]


def test_a_tagger_goes_on_from_corrections_that_hold_no_entity(model):
    config = TrainingConfig(encoder=str(model), max_steps=1)
    continued = bondner.train([], "m", config, gold=written("g.conll", gold("a b")))
    assert entities(continued, "Cy Wren visited Perth .") == ["Cy Wren/PER", "Perth/LOC"]


def test_run_estimates_its_score_and_notices_new_gold(bondner, encoder, write):
    write("c.txt", "it rains in Oslo .")
    run = "run", "c.txt", "-o", "out", "--encoder", encoder, "--guesser", "off", "--gold", "g.jsonl"
    written("g.jsonl", toy_sentences(400))
    assert "Estimated F1: 100" in bondner(*run).err
    assert "Estimated F1: 100 ±" in Path("out/report.html").read_text()
    assert bondner(*run).err.count("up to date") == 2
    written("g.jsonl", toy_sentences(9))
    assert "--force" in bondner(*run).err


def test_held_out_gold_is_not_seen_before_the_estimate(encoder):
    import ner

    kept, held = gold("in Oslo/B-A"), gold("in Lima/B-B")
    model = ner.train([], "m", TrainingConfig(encoder=encoder), gold=kept, held_out=held)
    assert json.loads((model / "bondner.json").read_text())["estimate"]["f1"] == 0
    assert entities(model, "in Lima") == ["Lima/B"]


def test_the_margin_is_the_binomial_one():
    (truth,) = gold("a/B-X")
    wrong = replace(truth, spans=(Span(0, 1, "Y"),))
    found = estimate([(truth, truth)] * 300 + [(truth, wrong)] * 100)
    assert (found.f1, found.margin) == pytest.approx(
        (0.75, 1.96 * (0.75 * 0.25 / 400) ** 0.5), abs=0.004
    )


@pytest.mark.parametrize("most", [1, 2, 3, 5, 40, 10_000])
@pytest.mark.parametrize("epoch", [0, 7])
def test_the_stages_fill_the_steps_and_end_on_all_the_gold(most, epoch):
    phases = plan(TrainingConfig(max_steps=most), epoch, gold_epoch=2)
    steps = [step for phase in phases for step in phase.steps]
    assert steps == list(range(min(most, len(steps))))
    assert phases[-1].stage.name == "ALL_GOLD"


def test_gold_names_are_found_elsewhere_unless_the_gold_is_of_two_minds():
    truth = gold("see Zorbak/B-BAND eat stew/B-DISH", "a Vexa/B-BAND", "no Vexa", "in Oslo")
    first, copy = labelled("We had stew with Zorbak, Vexa and Zorbak Qwx.\n\nin Oslo", truth)
    assert [(first.text_of(s), s.label, s.source) for s in first.spans] == [
        ("stew", "DISH", "gold"),
        ("Zorbak", "BAND", "gold"),
    ]
    assert not copy.spans


def test_gold_refits_the_weight_of_a_source_that_it_contradicts():
    towns = ["Oslo", "Lima", "Cairo", "Quito", "Paris", "Berlin", "Madrid", "Lisbon"]
    wrong = [gold(f"by {town}/B-ORG")[0] for town in towns]
    none, little, much = (labelled("to Nairobi", truth)[0] for truth in ([], wrong[:1], wrong))
    assert none.spans[0].score > little.spans[0].score
    assert (much.spans, len(much.undecided)) == ((), 1)


def test_only_finished_tasks_come_back_as_gold():
    write_labels(gold("a/B-X", "b/B-X", "c/B-X"), "tasks.json")
    tasks = json.loads(Path("tasks.json").read_text())
    with pytest.raises(bondner.BondnerError, match="only finished tasks"):
        Gold.read("tasks.json")
    tasks[0]["annotations"] = [{"result": []}]
    tasks[1]["annotations"] = [{"result": [], "was_cancelled": True}]
    Path("tasks.json").write_text(json.dumps(tasks))
    assert [(s.text, s.spans) for s in Gold.read("tasks.json").kept] == [("a", ())]
