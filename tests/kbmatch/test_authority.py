"""The user's own word stands, but for an ordinary use of an ordinary word."""

from contextlib import nullcontext

import pytest

from corpora import Document
from kbmatch import Labeller, LabelOptions
from kbmatch.mentions import Mention, Reason, Step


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


def test_an_adviser_revises_evidence_but_not_the_user(terms):
    class CallsAllMisc:
        def study(self, batches):
            self.seen = [m.step for batch in batches for one in batch for m in one.mentions]

        def propose(self, batch):
            why = ("MISC",), Step.GUESSER, Reason.KNOWN
            return [[Mention.of_types(m.start, m.end, *why) for m in s.mentions] for s in batch]

    options = LabelOptions(sources=["builtin", terms("Oslo=LOC; Lima=O")], candidates="shape")
    adviser = CallsAllMisc()
    with Labeller(options, lambda _: nullcontext(adviser)) as labeller:
        (sentence,) = labeller.label([Document("in Oslo, Lima, Peru or Zembla")])
    assert adviser.seen == [Step.USER, Step.USER, Step.GAZETTEER, Step.GAZETTEER]
    assert [(sentence.text_of(span), span.label) for span in sentence.spans] == [
        ("Oslo", "LOC"),
        ("Peru", "MISC"),
        ("Zembla", "MISC"),
    ]
