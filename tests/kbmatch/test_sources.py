"""Sources of one's own, and pretrained taggers as sources."""

import json
import shutil

import pytest

import bondner
from bondner import BondnerError, CachedSource, Evidence, EvidenceSource, Found, Trust, TypeSet
from tests.support.oracles import save_gliner


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("gazetteers.store.answers.cache_folder", lambda: tmp_path)


class Saying(EvidenceSource):
    types = ("A", "B")

    def __init__(self, *evidence):
        self.evidence = evidence

    def find(self, _):
        return self.evidence


def label(found, *evidence):
    return found("one two three", types=TypeSet(), extra_sources=[Saying(*evidence)])


def test_a_source_is_taken_at_its_word(found):
    assert label(found, Evidence(0, 1, "a", {"A": 0.9}), Evidence(2, 3, "a", {"B": 0.1})) == [
        "one/A"
    ]


def test_sources_add_up_and_outweigh_each_other(found):
    weak = [Evidence(0, 1, name, {"A": 0.3}) for name in "ab"]
    assert (label(found, weak[0]), label(found, *weak)) == ([], ["one/A"])
    assert label(found, Evidence(0, 1, "a", {"A": 0.9}), Evidence(0, 1, "b", {"O": 0.9})) == []


def test_of_spans_that_overlap_the_likelier_stays_unless_the_other_binds(found):
    likely = Evidence(0, 2, "a", {"A": 1})
    assert label(found, likely, Evidence(1, 3, "b", {"B": 0.6})) == ["one two/A"]
    assert label(found, likely, Evidence(1, 2, "b", {"B": 1}, trust=Trust.USER)) == ["two/B"]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (Evidence(2, 9, "mine", {"A": 1}), "not in the sentence"),
        (Evidence(0, 1, "mine", {"C": 1}), "the type C"),
        (Evidence(0, 1, "mine", {"A": 7}), "from 0 to 1"),
    ],
)
def test_bad_evidence_names_its_source(found, evidence, message):
    with pytest.raises(BondnerError, match=f"mine.*{message}"):
        label(found, evidence)


def test_a_cached_source_keeps_its_budget_asks_once_and_spreads_its_names(found):
    class Paid(CachedSource):
        types = ("band",)

        def ask(self, texts):
            asked.extend(texts)
            return [[Found("Zorbak", "band")] for _ in texts]

    asked, text = [], "We saw Zorbak. They like Zorbak. It was Zorbak."
    for _ in range(2):
        options = {"types": TypeSet(), "extra_sources": [Paid("paid", budget=2)]}
        assert found(text, **options) == ["Zorbak/band"] * 3
    assert len(asked) == 2


def spans(bondner, corpus, source, types):
    done = bondner(
        "label",
        corpus,
        "--kb",
        source,
        "--no-builtin",
        "--types",
        types,
        "--guesser",
        "off",
        "--format",
        "jsonl",
        "--candidates",
        "shape",
    )
    assert done.code == 0, done.err
    records = map(json.loads, done.out.splitlines())
    return [
        (r["text"][s["start"] : s["end"]], s["label"], s["source"])
        for r in records
        for s in r["spans"]
    ]


def test_a_spacy_pipelines_labels_go_to_types_by_name_or_kind(bondner, write):
    import spacy

    nlp = spacy.blank("en")
    labels = {"zorbak": "PERSON", "vexa": "Band", "ulu": "LAW"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": w, "label": t} for w, t in labels.items()]
    )
    nlp.to_disk("mine")
    types = write("t.toml", '[types.reporter]\nkind = "person"\n[types.band]\n')
    assert spans(bondner, write("c.txt", "zorbak saw vexa and ulu"), "spacy:mine", types) == [
        ("zorbak", "reporter", "spacy:mine"),
        ("vexa", "band", "spacy:mine"),
    ]


def test_a_hugging_face_tagger(bondner, write, model, encoder):
    shutil.copytree(model, "mine")
    corpus = write("c.txt", "we met Bo Tern today .")
    assert spans(bondner, corpus, "hf:mine", "person, dish") == [("Bo Tern", "person", "hf:mine")]
    assert "not a tagger" in bondner("label", corpus, "--kb", f"hf:{encoder}").err


def test_gliner_is_asked_for_the_users_types(bondner, write, encoder):
    save_gliner("mine", encoder, {"Oslo": "port town"})
    found = spans(bondner, write("c.txt", "it rains in Oslo ."), "gliner:mine", "port town, dish")
    assert found == [("Oslo", "port_town", "gliner:mine")]


def test_run_labels_again_unless_a_source_says_what_it_is(write, encoder, caplog):
    source, corpus = Saying(Evidence(0, 1, "a", {"A": 1})), write("c.txt", "it rains")
    options = bondner.LabelOptions(extra_sources=[source], candidates="shape")
    config = bondner.TrainingConfig(encoder=str(encoder), max_steps=1)
    for source.identity, is_kept in (("", False), ("", False), ("v1", False), ("v1", True)):
        caplog.clear()
        bondner.run(
            corpus, "out", options, config, guesser=bondner.GuesserOptions("off"), force=True
        )
        assert ("labels are up to date" in caplog.text) == is_kept
