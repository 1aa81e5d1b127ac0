from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import BondnerError, Document, Sentence, Span
from corpora.text import segmenting
from gazetteers import TypeSet
from kbmatch import Labeller, LabelOptions
from kbmatch.relabel.names import mark_doubts
from kbmatch.revise import document


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Russians flew to Lisbon from the U.S. today.",
            ["Russians/MISC", "Lisbon/LOC", "U.S./LOC"],
        ),
        (
            "She joined Zorvex Inc. and Brill University.",
            ["Zorvex Inc./ORG", "Brill University/ORG"],
        ),
        ("The Bank of Zembla stands by Lake Vurn.", ["Bank of Zembla/ORG", "Lake Vurn/LOC"]),
        ("We saw Mr. Zorbak's dog.", ["Zorbak/PER"]),
        ("We saw French Prime Minister Ulu Zorbak.", ["French/MISC", "Ulu Zorbak/PER"]),
        ("We saw Maria Zorbak of Peru.", ["Maria Zorbak/PER", "Peru/LOC"]),
        ("Then Maria Lisbon spoke. Later Lisbon left.", ["Maria Lisbon/PER", "Lisbon/PER"]),
        (
            "The Zembla Rail Agency (ZRA) met. The ZRA left.",
            ["Zembla Rail Agency/ORG", *["ZRA/ORG"] * 2],
        ),
        ("Turkey is dry. We like turkey, and roast turkey.", []),
        ("STORM HITS NORWAY. The storm hits hard.", ["NORWAY/LOC"]),
    ],
)
def test_rules_and_evidence(found, text, expected):
    assert found(text, "builtin", candidates="pos") == expected


def test_the_calendar_is_plain_o_and_an_unknown_name_is_not(labelled):
    (sentence,) = labelled("On Monday in March we saw Zorbak.", "builtin", candidates="pos")
    assert sentence.spans == ()
    assert [(sentence.text_of(u), u.reason, u.types) for u in sentence.undecided] == [
        ("Zorbak", "unknown name", ())
    ]


def test_a_town_in_a_line_of_results_is_its_team(found):
    assert found("Lisbon 2 Norway 1", "builtin") == ["Lisbon/ORG", "Norway/LOC"]
    assert found("We left Lisbon 2 days and 3 hours ago.", "builtin") == ["Lisbon/LOC"]


def test_evidence_stays_within_its_document_and_window(found):
    full, bare = "We saw Maria Zorbak. ", "We saw Zorbak. "
    assert found([Document(full, 0), Document(bare, 1)], "builtin") == ["Maria Zorbak/PER"]
    assert len(found(full + "It rained. " * (document.WINDOW - 1) + bare, "builtin")) == 2
    assert len(found(full + "It rained. " * 2 * document.WINDOW + bare, "builtin")) == 1


def test_patterns_find_numbers_and_dates(found):
    text = "On 3 May 2021 it paid $4.5 million, 12% more, for the third time."
    expected = ["3 May 2021/DATE", "$4.5 million/MONEY", "12%/PERCENT", "third/ORDINAL"]
    assert found(text, "builtin", types=TypeSet.load("ontonotes")) == expected


@pytest.fixture(scope="module")
def labeller():
    with Labeller(LabelOptions(candidates="shape", types=TypeSet.load("ontonotes"))) as opened:
        yield opened


PARTS = st.text(max_size=4) | st.sampled_from(
    ["Oslo", "Maria", "New York", " ", " ", ". ", "\n", "Mr.", " of ", "-", "Inc", "The", "'s", "3"]
)


@given(st.lists(PARTS, max_size=20).map("".join))
def test_any_text_keeps_its_characters_and_offsets(labeller, text):
    sentences = list(labeller.label([Document(text)]))
    for sentence in sentences:
        assert text[sentence.offset :].startswith(sentence.text)
        assert all(map(sentence.text.startswith, sentence.tokens, sentence.starts))
        extents = sorted((s.start, s.end) for s in (*sentence.spans, *sentence.undecided))
        assert all(a[0] < a[1] <= b[0] for a, b in pairwise([*extents, (len(sentence.tokens), 0)]))

    def visible(string):
        return "".join(string.replace("\u200b", "").replace("\ufeff", "").split())

    assert visible("".join(t for s in sentences for t in s.tokens)) == visible(text)


@given(st.lists(PARTS, max_size=12))
def test_any_tokens_are_kept(labeller, tokens):
    (sentence,) = labeller.label([Sentence.from_tokens(tokens)])
    assert sentence.tokens == tuple(tokens)


def test_a_long_line_is_labelled_in_pieces_with_true_offsets(labeller):
    text = "They flew to Oslo and met friends there. " * 3000
    spans = [(s.offset, s.characters(p)) for s in labeller.label([Document(text)]) for p in s.spans]
    assert [text[at + start : at + end] for at, (start, end) in spans] == ["Oslo"] * 3000


@pytest.mark.parametrize(
    ("text", "tokens"), [("Big Word " * 5000, 10_000), ("!" * 50_000, 3)], ids=["words", "marks"]
)
def test_long_runs_are_taken_whole(labeller, text, tokens):
    assert sum(len(s.tokens) for s in labeller.label([Document(text)])) >= tokens


def test_more_jobs_give_the_same_labels(labelled, monkeypatch):
    monkeypatch.setattr(segmenting, "CHUNK_CHARACTERS", 50)
    text = "We saw Maria Zorbak in Lisbon.|It rained on Zembla.|Then Zorbak left Peru.|" * 10
    passages = [Sentence.from_tokens(part.replace(".", " .").split()) for part in text.split("|")]
    assert labelled(passages, "builtin", jobs=2) == labelled(passages, "builtin", jobs=1)


def test_a_language_without_a_tagger_is_told_of_shape(found):
    with pytest.raises(BondnerError, match="--candidates shape"):
        found("Wir fahren nach Lisbon.", "builtin", language="de", candidates="pos")
    assert found("Wir fahren nach Lisbon.", "builtin", language="de") == ["Lisbon/LOC"]


@pytest.mark.parametrize("model", [None, "en_core_web_sm"])
def test_plain_labels_get_their_doubts_marked(model):
    tokens = ["He", "met", "Dr.", "Ada", "Zorbak", "in", "Oslo", "and", "Zembla", "in", "June"]
    spans = [Span(0, 1, "ORG"), Span(3, 4, "PER"), Span(6, 7, "LOC"), Span(10, 11, "ORG")]
    (marked,) = mark_doubts([Sentence.from_tokens(tokens, spans)], "en", model)
    assert marked.spans == (Span(6, 7, "LOC"),)
    assert [marked.text_of(doubt) for doubt in marked.undecided] == ["Ada Zorbak", "Zembla"]


def test_where_entities_are_common_nouns_other_nouns_are_doubted():
    sentence = Sentence.from_tokens(["aspirin", "caused", "the", "nausea"], [Span(0, 1, "X")])
    (marked,) = mark_doubts([sentence], "en", "en_core_web_sm")
    assert [marked.text_of(doubt) for doubt in marked.undecided] == ["nausea"]


@pytest.mark.parametrize(
    ("text", "listed", "typed"),
    [
        ("an acute renal failure", 3, ["renal failure"]),
        ("the surgeon 's failure", 3, ["surgeon 's failure"]),
        ("the surgeon ' s failure", 3, ["surgeon ' s failure"]),
        ("a drug and its failure", 3, []),
        ("an acute renal failure", 2, []),
    ],
)
def test_a_last_word_that_listed_terms_share_types_other_terms(text, listed, typed):
    organs = ["heart", "liver", "lung"][:listed] * 2
    terms = [Sentence.from_tokens([organ, "failure"], [Span(0, 2, "X")]) for organ in organs]
    *_, marked = mark_doubts([*terms, Sentence.from_tokens(text.split())], "en", "en_core_web_sm")
    assert [marked.text_of(d) for d in marked.undecided if d.types == ("X",)] == typed


def test_the_corpus_tells_a_capitalised_word_from_a_name():
    texts = ["a new fax", "the fax", "She left New Vesk by Fax", "NEW VESK 1996-08-30"]
    sentences = [Sentence.from_tokens(text.split()) for text in texts]
    marked = mark_doubts(sentences, "en", "en_core_web_sm")
    assert [s.text_of(doubt) for s in marked for doubt in s.undecided] == ["New Vesk", "NEW VESK"]
