"""The user's own word stands, but for an ordinary use of an ordinary word."""

import pytest

from gazetteers import EntityType, TypeSet
from kbmatch import Evidence, EvidenceSource


@pytest.mark.parametrize("candidates", [None, "shape", "pos"])
@pytest.mark.parametrize(
    ("listing", "text", "expected", "suspects"),
    [
        (
            "Lincoln=LOC",
            "Abraham Lincoln never saw Lincoln.",
            ["Abraham Lincoln/PER", "Lincoln/LOC"],
            [],
        ),
        ("Lisbon=ORG", "We left Lisbon.", ["Lisbon/ORG"], []),
        ("Rust=X; Nvidia=X", "It has a Rust SDK for Nvidia GPUs.", ["Rust/X", "Nvidia/X"], []),
        ("Zorbak=X", "They crowned Zorbak VIII.", [], []),
        ("Make=X", "Make a copy. We build with Make. Make is old.", ["Make/X"] * 2, ["Make"]),
        (
            "SUPPORT=X; Aspirin=X",
            "The SUPPORT trial lent support to aspirin.",
            ["SUPPORT/X", "aspirin/X"],
            ["support"],
        ),
        ("So So=X", "It was so so at So So.", ["So So/X"], ["so so"]),
        ("Pain=X", "She felt pain.", ["pain/X"], []),
    ],
)
def test_a_listed_name(labelled, terms, candidates, listing, text, expected, suspects):
    sentences = labelled(text, "builtin", terms(listing), candidates=candidates)
    assert [f"{s.text_of(p)}/{p.label}" for s in sentences for p in s.spans] == expected
    assert [s.text_of(span) for s in sentences for span in s.suspect] == suspects


def test_evidence_chooses_only_among_the_listed_types(labelled, terms):
    (sentence,) = labelled(
        "in Lisbon or Peru", terms("Lisbon=A; Lisbon=B; Peru=A; Peru=LOC"), "builtin"
    )
    assert [doubt.types for doubt in sentence.undecided] == [("A", "B")]
    assert [(span.start, span.label) for span in sentence.spans] == [(3, "LOC")]


def test_a_source_may_outweigh_a_gazetteer_but_not_the_user(found, terms):
    class CallsAllMisc(EvidenceSource):
        def find(self, sentence):
            for at in (at for at, token in enumerate(sentence.tokens) if token.istitle()):
                for name in ("one", "two"):
                    yield Evidence(at, at + 1, name, {"MISC": 1})

    sources = "builtin", terms("Oslo=LOC; Lima=O")
    assert found("in Oslo, Lima, Peru or Zembla", *sources, extra_sources=[CallsAllMisc()]) == [
        *("Oslo/LOC", "Peru/MISC", "Zembla/MISC")
    ]


def test_a_block_is_of_one_name_and_one_type(found):
    class Everything(EvidenceSource):
        def find(self, sentence):
            yield from (Evidence(at, at + 1, "mine", {"A": 1}) for at in (0, 2))
            yield Evidence(4, 6, "mine", {"A": 1})

    types = TypeSet({"A": EntityType(block=("vexa",)), "B": EntityType(block=("ulu",))})
    assert found("vexa , ulu , vexa two", types=types, extra_sources=[Everything()]) == [
        *("ulu/A", "vexa two/A")
    ]
