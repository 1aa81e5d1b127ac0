"""The phrases of `--undecided`."""

import pytest
from msgspec.structs import replace

from corpora import Sentence, Span, Undecided
from kbmatch.imported import mark_undecided


def marked(sentence):
    return [
        (sentence.text_of(own), getattr(own, "label", None) or own.types)
        for own in (*sentence.spans, *sentence.undecided)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fever and renal failure", [("fever", "X"), ("renal failure", ())]),
        ("a hay fever", [("hay fever", ("X",))]),
        ("a fever tree", [("fever tree", ())]),
        ("a hay fever dream", [("fever dream", "Y")]),
    ],
)
def test_a_phrase_takes_in_shorter_terms_and_no_others(labelled, terms, write, text, expected):
    phrases = write("maybe.txt", "renal failure\nfever\nhay fever\nfever tree\n")
    (sentence,) = labelled(text, terms("fever=X; fever dream=Y"), undecided=[phrases])
    assert marked(sentence) == expected


def test_a_file_that_an_earlier_release_narrowed_by_a_full_list_is_left_so():
    sentence = Sentence.from_tokens(
        ["aspirin", "or", "zorbamine", "in", "water"], [Span(0, 1, "X")]
    )
    sentence = replace(sentence, undecided=(Undecided(2, 3, "in a full list of candidates"),))
    assert list(mark_undecided([sentence])) == [sentence]
