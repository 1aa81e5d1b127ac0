"""A trained tagger in use: links, other people's code, and a smaller student."""

import json
import re
import shutil
from pathlib import Path

import pytest

import bondner
from bondner import LabelOptions, LinkingTagger, Tagger, TrainingConfig
from tests.support.toy import toy_sentences

TEXT = "Cy Wren visited Perth ."


def item(number, label, class_id, links=0, alias=None):
    return {
        "id": f"Q{number}",
        "labels": {"en": {"value": label}},
        "aliases": {"en": [{"value": alias}] if alias else []},
        "claims": {"P31": [{"mainsnak": {"datavalue": {"value": {"id": f"Q{class_id}"}}}}]},
        "sitelinks": {f"w{n}": {} for n in range(links)},
    }


@pytest.fixture
def dump(write):
    items = [
        item(101, "Perth", 515, 20),
        item(102, "Perth", 215380, 90),
        item(103, "Cy Wren", 5),
        item(104, "Lima", 515, 9),
        item(105, "Lima", 515, 8),
        item(106, "Al Wren", 5, 9, alias="Wren"),
        item(107, "Harbour Pilots Union", 43229),
        item(108, "Oslo", 515),
        item(109, "Cairo", 515),
    ]
    return write("d.ndjson", "\n".join(map(json.dumps, items)))


def test_the_type_narrows_namesakes_and_a_tie_gets_no_item(model, dump):
    with LinkingTagger(Tagger.load(model), LabelOptions(sources=[dump])) as tagger:
        found = list(tagger.pipe([TEXT, "", "it rains in Lima ."]))
    assert [[(e.text, e.qid) for e in own] for own in found] == [
        [("Cy Wren", "Q103"), ("Perth", "Q101")],
        [],
        [("Lima", None)],
    ]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("We met Cy Wren. Then we saw Wren.", ["Q103", "Q103"]),
        ("We met Mr. Zed Wren. Then we saw Wren.", [None, None]),
        ("The Harbour Pilots Union (HPU) met.", ["Q107", "Q107"]),
        ("We like Oslo.", ["Q108"]),
    ],
)
def test_the_document_decides_a_short_names_item(labelled, dump, text, items):
    assert [span.qid for own in labelled(text, dump) for span in own.spans] == items


def test_predict_asks_wikidata_and_obeys_lists_blocks_and_the_least_score(
    bondner, model, write, terms, server
):
    def found(*options):
        done = bondner("predict", model, "a.txt", "--format", "documents", *options)
        return [(e["text"], e["label"], "qid" in e) for e in json.loads(done.out)["entities"]]

    write("a.txt", "Cy Wren left Oslo early .")
    live = "--kb", "wikidata", "--no-builtin", "--endpoint", server.url, "--cache", "c.db"
    assert found(*live) == [("Cy Wren", "PER", False), ("Oslo", "LOC", True)]
    mends = terms("Cy Wren=O; early=TIME")
    assert found("--kb", mends) == [("Oslo", "LOC", False), ("early", "TIME", False)]
    scored = json.loads(bondner("predict", model, "a.txt", "--format", "documents").out)["entities"]
    best = max(scored, key=lambda entity: entity["score"])
    assert [text for text, *_ in found("--min-score", best["score"])] == [best["text"]]


def test_jobs_change_nothing(bondner, model, write, monkeypatch):
    monkeypatch.setattr("corpora.text.segmenting.CHUNK_CHARACTERS", 200)
    write("a.txt", "\n".join(own.text for own in toy_sentences(40)))
    one, two = (bondner("predict", model, "a.txt", "--jobs", jobs).out for jobs in (1, 2))
    assert one == two
    assert "B-PER" in one


def test_the_spacy_component_survives_its_models_removal(model):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("bondner", config={"model": str(shutil.copytree(model, "copy"))})
    nlp.to_disk("pipeline")
    shutil.rmtree("copy")
    docs = spacy.load("pipeline").pipe([TEXT, ""])
    assert [[(e.text, e.label_) for e in doc.ents] for doc in docs] == [
        [("Cy Wren", "PER"), ("Perth", "LOC")],
        [],
    ]


def test_the_spacy_component_keeps_earlier_entities_and_is_scored(model):
    import spacy
    from spacy.training import Example

    nlp = spacy.blank("en")
    patterns = [{"label": "ACT", "pattern": "visited"}, {"label": "TOWN", "pattern": "Perth"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("bondner", config={"model": str(model)})
    assert [e.label_ for e in nlp(TEXT).ents] == ["PER", "ACT", "TOWN"]
    nlp.remove_pipe("entity_ruler")
    truth = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(0, 7, "PER")]})
    scores = nlp.evaluate([truth])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


def test_a_name_on_the_hub(model, monkeypatch):
    cached = Path("hub/models--somebody--tagger").resolve()
    shutil.copytree(model, cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cached.parent))
    assert Tagger.load("hf:somebody/tagger").types == ("LOC", "PER")
    with pytest.raises(bondner.BondnerError, match="not a bondner model on the Hub"):
        Tagger.load("hf:somebody/else")


@pytest.mark.parametrize("family", ["encoder", "roberta"])
def test_the_cards_recipe_agrees_on_punctuated_and_long_text(family, request):
    config = TrainingConfig(encoder=request.getfixturevalue(family), max_steps=60)
    folder = bondner.train(_written(toy_sentences(100)), "m", config)
    (recipe,) = re.findall(
        r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL
    )
    exec(recipe.replace("THIS_FOLDER", "m"), names := {})
    text = "Cy Wren left (Oslo), Lima's “Perth”. Ada Quill visited Cairo. " * 60
    ours = [(e.start, e.end, e.label) for e in Tagger.load(folder).entities(text)]
    assert [(e["start"], e["end"], e["entity_group"]) for e in names["tagger"](text)] == ours
    assert len(ours) > 100
    assert names["tagger"]("") == []


def _written(sentences):
    bondner.write_labels(sentences, "l.conll")
    return "l.conll"


def test_a_distilled_student_is_a_smaller_model_that_agrees(bondner, model, encoder, write):
    write("a.txt", "\n".join(own.text for own in toy_sentences(800)))
    assert (
        bondner("distil", model, "a.txt", "-o", "small", "--encoder", encoder, "--layers", 1).code
        == 0
    )
    assert json.loads(Path("small/config.json").read_text())["num_hidden_layers"] == 1
    assert [e.text for e in Tagger.load("small").entities(TEXT)] == ["Cy Wren", "Perth"]


def test_predict_takes_a_text_instead_of_files(bondner, model):
    done = bondner("predict", model, "--text", TEXT, "--text", "")
    found = [[e["text"] for e in json.loads(line)["entities"]] for line in done.out.splitlines()]
    assert found == [["Cy Wren", "Perth"], []]
    assert "either files" in bondner("predict", model).err
    tagger = Tagger.load(model)
    best = max(entity.score for entity in tagger.entities(TEXT))
    assert tagger.entities(TEXT, min_score=best)
    assert tagger.entities(TEXT, min_score=best + 1e-6) == []
