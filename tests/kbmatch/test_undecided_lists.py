"""The phrases of `--undecided`."""

import pytest

from kbmatch.relabel import mark_doubts

DRUGS = [f"drug{a}{b}" for a in "abcdef" for b in "abcdefghij"]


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


@pytest.mark.parametrize(
    ("known", "listed", "is_full"), [(60, 54, True), (60, 53, False), (49, 49, False)]
)
def test_a_list_with_nearly_every_known_name_rules_out_what_it_lacks(
    labelled, terms, write, known, listed, is_full
):
    source = terms(";".join(f"{drug}=X" for drug in DRUGS[:known]))
    phrases = write("maybe.txt", "\n".join([*DRUGS[:listed], "zorbamine"]))
    text = " ".join(f"We gave {drug}." for drug in DRUGS[:known])
    sentences = labelled(
        f"{text} Then Brindle took zorbamine in water.", source, undecided=[phrases]
    )
    assert sum(len(sentence.spans) for sentence in sentences) == known
    assert (marked(sentences[-1]) == [("zorbamine", ())]) == is_full
    assert (list(mark_doubts(sentences)) == sentences) == is_full
