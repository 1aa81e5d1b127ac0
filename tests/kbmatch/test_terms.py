"""Term lists, with the inputs on which other matchers go wrong."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import Sentence
from gazetteers.store.keys import name_key
from kbmatch.candidates.terms import TermScanner


@pytest.mark.parametrize("candidates", ["shape", "pos"])
@pytest.mark.parametrize(
    ("listing", "text", "expected"),
    [
        ("Jos=LOC; Иван=PER", "José left, and Иванов too", []),
        (
            "New York=LOC; York Minster Choir=ORG",
            "the New York Minster Choir",
            ["York Minster Choir/ORG"],
        ),
        ("Ada=PER", "Ada Lovelace wrote", []),
        ("New York=LOC", "in New  York or New\nYork", ["New  York/LOC", "New\nYork/LOC"]),
        ("Ada Quill=PER; Oslo=LOC", "Ada Quill visited Oslo .", ["Ada Quill/PER", "Oslo/LOC"]),
        ("Yahoo=ORG; Yahoo!=ORG", "Yahoo!", ["Yahoo!/ORG"]),
        ("The=PER; He=PER; In=PER; Ada=PER", "The dog ran. He sat. In time Ada came.", ["Ada/PER"]),
        ("New York=LOC", "She reads the New York Times daily.", []),
    ],
)
def test_known_faults(found, terms, candidates, listing, text, expected):
    assert found(text, terms(listing), candidates=candidates) == expected


@pytest.mark.parametrize(
    ("listing", "text", "expected"),
    [
        ("São Paulo=LOC", "in Sao Paulo", ["Sao Paulo/LOC"]),
        (
            "São Paulo=LOC; Sao Paulo=ORG",
            "São Paulo v Sao Paulo",
            ["São Paulo/LOC", "Sao Paulo/ORG"],
        ),
        ("( R)-alpha - methyl=X", "of (R)-alpha-methyl salts", ["(R)-alpha-methyl/X"]),
        ("vitamin B12=X", "İİİ took Vitamin B 12", ["Vitamin B 12/X"]),
        ("AIDS=X; ten=X; Aspirin=X", "it aids TEN, not AIDS or aspirin", ["AIDS/X", "aspirin/X"]),
        ("Oslo=LOC", "in \x1b[32mOslo\x1b[0m or Oslo.\x00", ["Oslo/LOC"] * 2),
        ("US=LOC", "give us the US", ["US/LOC"]),
        ("U.S.=LOC", "the U.S. army", ["U.S./LOC"]),
        ("fever=X", "Severe Fever Cases Rise", ["Fever/X"]),
        ("Oslo=LOC; Oslo=O; Lima=LOC", "in Oslo and Lima", ["Lima/LOC"]),
        ("O'Hare=LOC", "at O’Hare’s gate", ["O’Hare/LOC"]),
        (
            "New York=LOC",
            "in New\u00a0York\u200b, then \u200bNew York",
            ["New\u00a0York/LOC", "New York/LOC"],
        ),
    ],
)
def test_spelling(found, terms, listing, text, expected):
    assert found(text, terms(listing)) == expected


def test_a_term_list_calls_the_tagger_only_where_capitals_cannot_tell(found, terms):
    listed = terms("Oslo=LOC; York=LOC")
    assert found("Please come. Explore Oslo now. New York is far.", listed, candidates=None) == [
        "Oslo/LOC"
    ]


def test_decomposed_accents_match(found, terms):
    name = unicodedata.normalize("NFD", "Bogotá")
    assert found(f"We flew to {name}.", terms("Bogotá=LOC")) == [f"{name}/LOC"]


@pytest.mark.parametrize("listing", ["Jordan=PER; Jordan=LOC", "Jordan=LOC; Jordan=PER"])
def test_a_name_of_two_types_stays_undecided_in_either_order(labelled, terms, listing):
    (sentence,) = labelled("Jordan won", terms(listing))
    assert sentence.spans == ()
    assert [(u.reason, u.types) for u in sentence.undecided] == [("ambiguous", ("LOC", "PER"))]


def test_the_earliest_source_that_decides_wins(found, terms):
    first, second = (
        terms("Jordan=PER; Jordan=LOC; Lima=PER"),
        terms("Jordan=LOC; Lima=LOC", "b.tsv"),
    )
    assert found("in Jordan or Lima", first, second) == ["Jordan/LOC", "Lima/PER"]


def test_a_fragment_is_undecided_with_its_reason(labelled, terms):
    (sentence,) = labelled("Ada Lovelace wrote", terms("Ada=PER"))
    assert [(u.start, u.end, u.reason) for u in sentence.undecided] == [
        (0, 2, "only part of it is known")
    ]


def test_given_tokens_are_kept_and_matched(found, terms):
    sentence = Sentence.from_tokens(["in", "San Jose", "", "beta", "-", "blocker"])
    assert found([sentence], terms("San Jose=LOC; beta-blocker=X")) == [
        "San Jose/LOC",
        "beta - blocker/X",
    ]


WORDS = st.lists(st.sampled_from(["a", "b", "é", "ab", "-", "a-b", "и"]), min_size=1, max_size=8)


@given(st.lists(WORDS.map(lambda words: words[:3]), max_size=6), WORDS)
def test_the_scanner_finds_what_brute_force_finds(listed, tokens):
    keys = {name_key(" ".join(words)) for words in listed}
    extents = [(a, b) for a in range(len(tokens)) for b in range(a + 1, len(tokens) + 1)]
    expected = [(a, b) for a, b in extents if name_key(" ".join(tokens[a:b])) in keys]
    assert sorted(TermScanner(keys).scan(tokens)) == expected
