"""The guesser's parts that need no model."""

import numpy as np
import pytest

from corpora.runtime import Census
from gazetteers import EntityType
from kbmatch.candidates.phrases import noun_phrases, word_runs
from kbmatch.evidence.guesser.cues import nouns_of
from kbmatch.maths import LeaveOneOut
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


@pytest.mark.parametrize("width", [4, 12])
def test_each_row_is_predicted_as_if_it_were_left_out(width):
    random = np.random.default_rng(0)
    features, targets = random.random((9, width)), random.random((9, 2))
    predicted = LeaveOneOut(features).predict(targets)
    for row in range(9):
        others = np.arange(9) != row
        system = (
            np.vstack([features[others], np.eye(width)]),
            np.vstack([targets[others], np.zeros((width, 2))]),
        )
        assert predicted[row] == pytest.approx(features[row] @ np.linalg.lstsq(*system)[0])


def test_a_noun_phrase_comes_before_its_parts():
    tokens = ["a", "rare", "skin", "-", "deep", "cancer", "study", "of", "it"]
    (group,) = noun_phrases(tokens, "-Jn-Jnni-", ENGLISH)
    assert [" ".join(tokens[start:end]) for start, end in group] == [
        *("rare skin - deep cancer study", "skin - deep cancer study", "cancer study", "study"),
        *("rare skin - deep cancer", "skin - deep cancer", "cancer"),
    ]


def test_candidates_reach_phrases_that_are_no_nouns():
    tokens = ["you", "manage", "large", "and", "complex", "projects", ",", "finely", "chopped"]
    found = {" ".join(tokens[a:b]) for a, b in word_runs(tokens, "-vJ-Jn-rp", ENGLISH)}
    assert {"manage large and complex projects", "finely chopped"} <= found
    assert not {"you", "large and", "and complex", "projects , finely"} & found


def test_a_full_census_forgets_the_rare(monkeypatch):
    monkeypatch.setattr("corpora.runtime.counting._MOST_KEPT", 4)
    census = Census()
    for key in "aaabbcdefga":
        census.add(key, key)
    assert list(census.commonest()) == ["a", "b", "g"]
