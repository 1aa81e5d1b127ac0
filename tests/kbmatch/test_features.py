"""What the label model is told about a candidate's words and its neighbours."""

import random

import numpy as np
import pytest

from corpora import Sentence
from gazetteers import EntityType, TypeSet
from kbmatch import Evidence
from kbmatch.candidates.phrases import abbreviation_after
from kbmatch.evidence import Parsed, SourceContext
from kbmatch.evidence.source import Form
from kbmatch.model import Block
from kbmatch.model.neighbours import Neighbours
from kbmatch.model.wording import Wording
from kbmatch.text.language import language_of
from kbmatch.text.tagging import Analysis

TYPES = TypeSet(dict.fromkeys("ab", EntityType("A thing")))


def parsed(tokens, evidence, pos=None):
    return Parsed(Sentence.from_tokens(tokens), Analysis(pos or "?" * len(tokens)), evidence)


def block_of(*sentences):
    return Block(list(sentences), [], SourceContext(TYPES, frozenset(), language_of("en")))


@pytest.mark.parametrize("seed", range(5))
def test_neighbours_are_those_that_a_search_of_the_sentence_finds(seed):
    chance, sentences = random.Random(seed), []
    for _ in range(20):
        tokens = chance.choices(["word", "word", ",", "and"], k=chance.randint(1, 9))
        starts = (at for at in range(len(tokens)) if chance.random() < 0.6)
        extents = [(at, chance.randint(at + 1, min(at + 2, len(tokens)))) for at in starts]
        sentences.append(parsed(tokens, [Evidence(*at, "s", form=Form.NAME) for at in extents]))
    block = block_of(*sentences)
    distributions = np.random.default_rng(seed).dirichlet([5, 5, 5], len(block.candidates))

    def gap(words):
        return next((n for n, word in enumerate(words[:2]) if word == "word"), len(words[:2]))

    wanted = {name: np.zeros((len(distributions), 2)) for name in ("before", "after", "list")}
    rest = np.zeros((len(distributions), 2))
    for row, one in enumerate(block.candidates):
        tokens = sentences[one.place].sentence.tokens
        left, right = gap(tokens[: one.start][::-1]), gap(tokens[one.end :])
        others = [(block.candidates[r], distributions[r, :2]) for r in block.rows_of[one.place]]

        def best(edge, position, others=others):
            return np.max([[0, 0], *(p for c, p in others if getattr(c, edge) == position)], axis=0)

        wanted["before"][row], wanted["after"][row] = best("end", one.start), best("start", one.end)
        wanted["list"][row] += best("end", one.start - left) if left else 0
        wanted["list"][row] += best("start", one.end + right) if right else 0
        rest[row] += sum(p for c, p in others if c.end <= one.start or one.end <= c.start)
        rest[row] = np.sqrt(rest[row] / (rest[row].sum() + 1))

    found = {feature.name: feature for feature in Neighbours(block).given(distributions)}
    for name, values in {
        "touches the span before it": wanted["before"],
        "touches the span after it": wanted["after"],
        "its neighbours in a list": wanted["list"],
        "the rest of the sentence": rest - rest.mean(axis=0),
    }.items():
        whole = np.zeros_like(values)
        whole[found[name].rows] = found[name].values
        assert values.any()
        assert whole == pytest.approx(values, abs=1e-5)


def wording_of(text, pos, *evidence):
    block = block_of(parsed(text.split(), list(evidence), pos))
    return dict(Wording(block).of(block.candidates[0]))


def test_an_acronym_is_as_rare_as_any_word():
    def frequency(text):
        return wording_of(text, "Nv", Evidence(0, 1, "s"))["frequency of the first word"]

    assert frequency("WHO agrees") == frequency("Zorbak agrees") < 0
    assert frequency("WHO AGREES") == frequency("Who agrees") > 2


@pytest.mark.parametrize(
    ("start", "signs"),
    [(0, ["ends in no noun", "is before a noun"]), (2, ["follows a modifier"]), (4, [])],
)
def test_a_known_term_may_be_only_part_of_a_noun_phrase(start, signs):
    known = Evidence(start, start + 1, "gazetteer", {"a": 1})
    found = wording_of("chronic knee pain or fever", "Jnn-n", known)
    assert [name for name in found if "known" in name] == [f"a known term {s}" for s in signs]


@pytest.mark.parametrize(
    ("after", "short"),
    [("( SM ) is", "SM"), ("( S - M ) is", "S - M"), ("( S - X )", None), ("( S - M", None)],
)
def test_an_abbreviation_may_have_a_hyphen(after, short):
    assert abbreviation_after(f"spinal meningitis {after}".split(), 0, 2) == short


def signs_of_name(pos, names):
    tokens = ["Ulu", "Zorbak", "met", "Vexa"]
    one = Parsed(
        Sentence.from_tokens(tokens),
        Analysis(pos, (), names),
        [Evidence(0, 2, "s", form=Form.NAME)],
    )
    block = block_of(one)
    return {name for name, _ in Wording(block).of(block.candidates[0]) if "no " in name}


def test_a_name_is_weighed_by_what_spacy_makes_of_it():
    person, elsewhere = ((1, 2, "PERSON"),), ((3, 4, "PERSON"),)
    assert signs_of_name("NNvN", person) == set()
    assert signs_of_name("JnvN", elsewhere) == {"has no proper noun", "spaCy finds no name here"}


def test_a_name_is_not_doubted_where_spacy_has_no_tagger_or_recogniser():
    assert signs_of_name("????", ()) == set()
