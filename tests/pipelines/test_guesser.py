"""The guesser over local models."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import bondner
from bondner import EntityType, GuesserOptions, LabelOptions, Sentence, TypeSet
from gazetteers.store import AnswerCache
from kbmatch.evidence import Evidence, Parsed, SourceContext
from kbmatch.evidence.guesser.cues import Cue, type_cues, unwanted_kinds
from kbmatch.text.language import language_of
from ner.pretrained import MaskedModel
from pipelines.guessing.local import load_models
from tests.support.oracles import CORPUS, FACTS

KINDS = {kind: EntityType(f"A {kind}") for kind in ("band", "city")}
KINDS["dish"] = EntityType("A dish", examples=("paella",))


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("gazetteers.store.answers.cache_folder", lambda: tmp_path)


@pytest.fixture
def guess(oracles, write):
    def guess(types, *sources, lines=CORPUS, budget=1000):
        types = TypeSet.load(types) if isinstance(types, str) else TypeSet(types)
        options = LabelOptions(
            sources=sources or [write("none.tsv", "term\ttype\n-\tO")], types=types
        )
        guesser = GuesserOptions(oracles[0], model=oracles[1], budget=budget)
        bondner.label(write("c.txt", "\n".join(lines)), "l.jsonl", options, guesser=guesser)
        return list(bondner.read_labels("l.jsonl"))

    return guess


@pytest.fixture
def asked(monkeypatch):
    fill, prompts = MaskedModel.fill, []
    monkeypatch.setattr(MaskedModel, "fill", lambda own, new: prompts.extend(new) or fill(own, new))
    return prompts


def types_of(sentences):
    return {s.text_of(span): span.label for s in sentences for span in s.spans}


def test_descriptions_find_their_types_and_other_things_are_of_none(guess):
    # spaCy takes half of these made-up names for people's, which would count against them.
    sentences = guess(KINDS | {"guest": EntityType("A guest", kind="person")})
    assert types_of(sentences) == {
        n: kind for kind in ("band", "city", "dish") for n in FACTS[kind]
    }
    spans = [span for sentence in sentences for span in sentence.spans]
    assert {span.source for span in spans} == {"guesser", "examples"}
    assert all(0 < span.score <= 1 for span in spans)


def test_a_conjunction_parts_names_and_a_title_keeps_its_small_words(guess):
    *_, last = guess(KINDS, lines=[*CORPUS, "We liked Zorbak and Hammer of Dawn ."])
    assert list(types_of([last])) == ["Zorbak", "Hammer of Dawn"]


def test_text_in_lower_case(guess):
    found = types_of(guess("band, dish", lines=[line.lower() for line in CORPUS]))
    assert (found["zorbak"], found["paella"]) == ("band", "dish")


def test_the_users_word_stands(guess, terms):
    types = {
        "band": EntityType("A band", block=("Vexa",)),
        "city": EntityType("A city", examples=("Quillon",)),
    }
    found = types_of(guess(types, terms("Zorbak=city; Marlow=O")))
    assert [found.get(name) for name in ("Zorbak", "Quillon", "Marlow", "Vexa", "Tessaro")] == [
        *("city", "city", None, None, "band")
    ]


def test_it_chooses_between_namesakes(guess, terms):
    found = types_of(
        guess("band, city", terms("Zorbak=band; Zorbak=city; Marlow=band; Marlow=city"))
    )
    assert (found["Zorbak"], found["Marlow"]) == ("band", "city")


def test_nothing_is_asked_twice_even_under_other_types(guess, asked):
    first = guess("band, city")
    assert len(asked) == len(set(asked)) > 0
    asked.clear()
    assert guess("band, city") == first
    assert not asked
    guess("city, film")
    assert all("film" in before + after for before, after in asked)


def test_the_budget_goes_to_the_commonest_names(guess):
    sentences = guess("band,", lines=CORPUS + ["It was Vexa again ."] * 3, budget=1)
    assert types_of(sentences) == {"Vexa": "band"}
    assert "Zorbak" in {s.text_of(doubt) for s in sentences for doubt in s.undecided}


@pytest.mark.parametrize(("exhaustive", "guesses"), [(True, False), (False, True)])
def test_auto_rests_where_exhaustive_types_have_plenty_of_labels(
    oracles, write, terms, asked, monkeypatch, exhaustive, guesses
):
    monkeypatch.setattr("pipelines.guessing.choice._ENGLISH", oracles)
    types = TypeSet({kind: KINDS[kind] for kind in ("band", "city")}, exhaustive=exhaustive)
    options = LabelOptions(sources=[terms("Zorbak=band; Marlow=city")], types=types)
    corpus = write("c.txt", "\n".join([*CORPUS, *["We saw Zorbak in Marlow ."] * 1000]))
    bondner.label(corpus, "l.jsonl", options, guesser=GuesserOptions("auto"))
    assert bool(asked) == guesses
    assert ("Vexa" in types_of(bondner.read_labels("l.jsonl"))) == guesses


def test_a_mask_in_the_text_is_text(oracles):
    model = MaskedModel(oracles[0], "cpu", offline=True)
    marks = model.fill([("[MASK] [SEP] Zorbak is a", " . [MASK]")])
    assert marks == pytest.approx(model.fill([("[TASK] [REP] Zorbak is a", " . [TASK]")]))


@pytest.mark.parametrize("text", ["", "and so", "1984"])
def test_a_text_with_no_candidate(guess, text):
    assert types_of(guess("band, dish", lines=[text])) == {}


def test_explain_and_the_report_show_guesses(bondner, oracles, guess):
    flags = "--types", "band,", "--guesser", oracles[0], "--guesser-model", oracles[1]
    assert (
        "labelled band (guessed, from guesser" in bondner("explain", "We liked Vexa.", *flags).out
    )
    guess("band,")
    assert "Commonest guesses" in bondner("report", "l.jsonl").out


def test_without_its_models_auto_goes_on_and_a_named_one_stops(bondner, write, monkeypatch):
    monkeypatch.setattr("pipelines.guessing.choice._ENGLISH", ("no/model", "no/model"))
    label = "label", write("a.txt", "in Oslo"), "--types", "location,", "--offline"
    done = bondner(*label)
    assert (done.code, done.out.split()[-1]) == (0, "B-location")
    assert "without the guesser" in done.err
    assert "guesser" not in bondner(*label, "--guesser", "off").err
    assert "cannot load" in bondner(*label, "--guesser", "no/model").err


def test_run_swaps_in_names_that_the_corpus_lacks(bondner, oracles, encoder, write, terms):
    write("c.txt", "it rains in Oslo .\nwe met Ada today .\n" * 20)
    listed = terms("Oslo=LOC; Lima=LOC; Cairo=LOC; Ada=PER; Bo Tern=PER")
    guesser = "--guesser", oracles[0], "--guesser-model", oracles[1]
    bondner("run", "c.txt", "--kb", listed, "-o", "out", "--encoder", encoder, *guesser)
    records = map(json.loads, Path("out/labels.jsonl").read_text().splitlines())
    spans = [span for record in records for span in record["spans"] if span["label"] == "LOC"]
    assert {name for span in spans for name in span.get("stand_ins", ())} == {
        "Oslo",
        "Lima",
        "Cairo",
    }
    assert "| LOC | 23 |" in Path("out/model/README.md").read_text()


@pytest.mark.parametrize(("found", "is_lower_case"), [(str.title, False), (str.lower, True)])
def test_a_type_that_matches_anywhere_is_not_guessed_in_lower_case_if_it_is_of_names(
    oracles, found, is_lower_case
):
    types = TypeSet({"band": EntityType("A band", subclass_of=("Q215380",), match="anywhere")})
    member = Evidence(2, 3, "a gazetteer", {"band": 1})
    sample = [
        Parsed(Sentence.from_tokens(["We", "liked", found(f"zorbak{n}")]), None, [member])
        for n in range(20)
    ]
    with closing(AnswerCache()) as answers:
        models = load_models(*oracles, answers, "cpu", offline=True)
        (cue,) = type_cues(SourceContext(types, frozenset(), language_of("en")), sample, models)
    assert cue.is_lower_case == is_lower_case


class SaysWhatThingsAre:
    """A masked model with three answers: "person", "product", and any other word."""

    def first_piece(self, word):
        return {"person": 0, "product": 1}.get(word, 2)

    def fill(self, prompts):
        return np.array([[0.9, 0.1, 0] if "poet" in p[0] else [0.3, 0.7, 0] for p in prompts])

    def log_probabilities(self, states):
        return np.log(states + 1e-9)


@pytest.mark.parametrize(("nouns", "person"), [(["tool"], 0.5), (["tool", "poet"], 0)])
def test_a_kind_is_unwanted_as_far_as_it_suits_no_type(nouns, person):
    types = TypeSet({"stop": EntityType(kind="place")})
    found = unwanted_kinds([Cue(noun, (noun,)) for noun in nouns], types, SaysWhatThingsAre())
    wanted = {"person": person, "organisation": 1, "nationality": 1, "other": 0}
    assert found == pytest.approx(wanted, abs=1e-6)
