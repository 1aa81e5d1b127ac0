"""The guesser's parts that need no model."""

import numpy as np
import pytest

from corpora import Sentence
from corpora.runtime import Census
from gazetteers import EntityType
from kbmatch.guess.cues import nouns_of
from kbmatch.guess.lists import neighbours
from kbmatch.guess.maths import LeaveOneOut, nearness
from kbmatch.guess.phrases import Candidate, Form
from kbmatch.guess.terms import noun_phrases
from kbmatch.mentions import Settled
from kbmatch.text.language import language_of

ENGLISH = language_of("en")


@pytest.mark.parametrize(
    ("name", "description", "nouns"),
    [
        ("xyzzy", "A singer, musician or composer", ("singer", "musician", "composer")),
        ("xyzzy", "A person who is not a singer", ("person",)),
        ("Wine_Name", "The name of a grape, such as Merlot", ("grape", "wine")),
        ("Price", "How much it costs", ("price",)),
        ("ORG", "A company or other organisation", ("company", "organisation")),
        ("carModel", "", ("car model",)),
    ],
)
def test_a_types_nouns(name, description, nouns):
    assert nouns_of(name, EntityType(description)) == nouns


def test_each_row_is_predicted_as_if_it_were_left_out():
    random = np.random.default_rng(0)
    features, targets, weights = random.random((9, 4)), random.random((9, 2)), random.random(9)
    predicted = LeaveOneOut(features, weights).predict(targets)
    for row in range(9):
        roots = np.sqrt(np.where(np.arange(9) == row, 0, weights))[:, None]
        system = (
            np.vstack([roots * features, np.eye(4)]),
            np.vstack([roots * targets, np.zeros((4, 2))]),
        )
        assert predicted[row] == pytest.approx(features[row] @ np.linalg.lstsq(*system)[0])


def test_a_member_is_not_near_itself():
    vectors = np.array([[1, 0], [0.6, 0.8], [0, 1]], np.float32)
    near = nearness(vectors, np.array([True, False, False]))
    assert near == pytest.approx([-0.2, 0.4, -0.2])


def test_noun_phrases_and_their_fit():
    text = "a rare skin - deep cancer study of it"
    sentence = Sentence.from_tokens(text.split())
    found = noun_phrases(Settled(sentence, "-Jn-Jnn--", []), ENGLISH)
    fits = {sentence.text_of(candidate): candidate.fit for candidate in found}
    assert set(fits) == {
        *("rare skin - deep cancer study", "skin - deep cancer study", "cancer study", "study"),
        *("rare skin - deep cancer", "skin - deep cancer"),
    }
    assert fits["rare skin - deep cancer"] > fits["skin - deep cancer"]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [("A , B ( 1 ) , and C", ["AB", "BC"]), ("A or B", ["AB"]), ("A , B", []), ("A met B", [])],
)
def test_lists(text, pairs):
    tokens = text.split()
    names = [Candidate(i, i + 1, Form.NAME, 0) for i, token in enumerate(tokens) if token.isupper()]
    assert [
        tokens[a.start] + tokens[b.start] for a, b in neighbours(tokens, names, ENGLISH)
    ] == pairs


def test_a_full_census_forgets_the_rare(monkeypatch):
    monkeypatch.setattr("corpora.runtime.counting._MOST_KEPT", 4)
    census = Census()
    for key in "aaabbcdefga":
        census.add(key, key)
    assert list(census.commonest()) == ["a", "b", "g"]
