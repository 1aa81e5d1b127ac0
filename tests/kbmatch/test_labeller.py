from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora import BondnerError, Document, Sentence, Span, read_corpus
from corpora.text import segmenting
from gazetteers import TypeSet
from kbmatch import Labeller, LabelOptions
from kbmatch.evidence.names.rules import RULES
from kbmatch.imported.names import mark_undecided
from kbmatch.model import document
from tests.support import facts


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dear Maria Zorbak, it has shipped.", ["Maria Zorbak/PER"]),
        ("Patient Maria Zorbak was seen.", ["Maria Zorbak/PER"]),
        ("We took the Sofia-Milan train.", []),
        ("The South American Branch met.", []),
    ],
)
def test_what_is_no_part_of_a_persons_name(found, text, expected):
    assert [span for span in found(text, "builtin") if span.endswith("/PER")] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two gall stones, three potatoes and berries", ["gall stones", "potatoes", "berries"]),
        ("a man-in-the-middle and a gall-stone", ["man-in-the-middle", "gall-stone"]),
        ("a beta blocker for two GPUs", ["beta blocker", "GPUs"]),
        ("we met Williams", []),
        ("He takes vitamin K. She has none.", ["vitamin K"]),
        ("Present:\nAda Quill\nBo Tern\nWilliam", ["Ada Quill", "Bo Tern", "William"]),
        ("The talk that she gave was by Ada\nQuill, who had come from afar.", ["Ada\nQuill"]),
    ],
)
def test_listed_terms_as_text_has_them(found, terms, text, expected):
    listed = "gall stone; potato; berry; man in the middle; beta-blocker; GPU; William; vitamin K"
    source = terms(";".join(f"{term}=X" for term in f"{listed}; Ada Quill; Bo Tern".split(";")))
    assert found(text, source) == [f"{words}/X" for words in expected]


def test_a_line_break_in_a_page_parts_names(found, write):
    page = read_corpus(write("a.html", "<p>Maria Zorbak<br>Peter Ulu<br>Lisbon</p>"))
    assert found(page, "builtin") == ["Maria Zorbak/PER", "Peter Ulu/PER", "Lisbon/LOC"]


def test_the_calendar_is_plain_o_and_an_unknown_name_is_not(labelled):
    (sentence,) = labelled("On Monday in March we saw Zorbak.", "builtin", candidates="pos")
    assert sentence.spans == ()
    assert [(sentence.text_of(u), u.reason, u.types) for u in sentence.undecided] == [
        ("Zorbak", "unknown name", ())
    ]


def test_a_town_is_its_team_only_on_request(found, write):
    weather = "Highs today: Lisbon 24, Madrid 31, Oslo 12. I love Lisbon in spring."
    assert {span.rpartition("/")[2] for span in found(weather, "builtin")} == {"LOC"}
    toml = '[types.LOC]\nextends = "conll.LOC"\n[types.club]\nteams = true'
    types = TypeSet.load(write("t.toml", toml))
    assert found("Lisbon 2 Norway 1", "builtin", types=types) == ["Lisbon/club", "Norway/LOC"]
    assert found("We left Lisbon 2 days and 3 hours ago.", "builtin", types=types) == ["Lisbon/LOC"]


@pytest.mark.parametrize("candidates", ["shape", "pos"])
def test_a_title_that_also_opens_names_needs_a_person_after_it(labelled, candidates):
    text = "We saw General Foods, Duke Energy, General Maria Zorbak and Major General Ulu."
    (sentence,) = labelled(text, "builtin", candidates=candidates)
    assert list(map(sentence.text_of, sentence.spans)) == ["Maria Zorbak", "Ulu"]
    assert list(map(sentence.text_of, sentence.undecided)) == ["General Foods", "Duke Energy"]


@pytest.mark.parametrize(
    ("preset", "text", "expected"),
    [
        ("conll", "Then Ada Quill left Oslo.", ["Ada Quill/PER", "Oslo/LOC"]),
        ("wnut", "Then Bo Tern saw Back in Blue.", ["Bo Tern/person", "Back in Blue/movie"]),
        ("ontonotes", "A Norwegian left Oslo today.", ["Norwegian/NORP", "Oslo/GPE", "today/DATE"]),
        ("biomedical", "He caught marsh fever.", ["marsh fever/Disease"]),
        ("politics", "Then Ada Quill left the HL.", ["Ada Quill/politician", "HL/politicalparty"]),
    ],
)
def test_each_preset_labels_a_sentence(found, write, preset, text, expected):
    assert found(text, write("d.nt", facts.n_triples()), types=TypeSet.load(preset)) == expected


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_any_rule_can_be_taken_out(found, monkeypatch, rule):
    monkeypatch.setattr("kbmatch.labeller.RULES", tuple(r for r in RULES if r is not rule))
    spans = found("We saw Dr. Ulu at Zorvex Inc. in Lisbon.", "builtin")
    lost = {"Ulu/PER", "Zorvex Inc./ORG", "Lisbon/LOC"} - set(spans)
    needed = {"around_title": "Ulu/PER", "after_title": "Ulu/PER", "head_word": "Zorvex Inc./ORG"}
    assert lost == {needed.get(rule.__name__)} - {None}


def test_evidence_stays_within_its_document_and_window(found):
    full, bare = "We saw Maria Zorbak. ", "We saw Zorbak. "
    assert found([Document(full, 0), Document(bare, 1)], "builtin") == ["Maria Zorbak/PER"]
    assert len(found(full + "It rained. " * (document.WINDOW - 1) + bare, "builtin")) == 2
    assert len(found(full + "It rained. " * 2 * document.WINDOW + bare, "builtin")) == 1


def test_patterns_find_numbers_and_dates(found):
    values = found("It cost EUR 12.50 or £3k on 28/02/2023.", types=TypeSet.load("ontonotes"))
    assert values == ["EUR 12.50/MONEY", "£3k/MONEY", "28/02/2023/DATE"]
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
        found("Ons ry na Lisbon.", "builtin", language="af", candidates="pos")
    assert found("Ons ry na Lisbon.", "builtin", language="af") == ["Lisbon/LOC"]


def test_plain_labels_get_their_doubts_marked_and_counted(caplog):
    tokens = ["He", "met", "Dr.", "Ada", "Zorbak", "in", "Oslo", "and", "Zembla", "in", "June"]
    spans = [Span(0, 1, "LOC"), Span(3, 4, "PER"), Span(6, 7, "LOC"), Span(10, 11, "LOC")]
    places = [Sentence.from_tokens(["in", "Lima"], [Span(1, 2, "LOC")])] * 2
    marked, *_ = mark_undecided([Sentence.from_tokens(tokens, spans), *places])
    assert marked.spans == (Span(6, 7, "LOC"),)
    assert {marked.text_of(doubt): doubt.types for doubt in marked.undecided} == {
        "Ada Zorbak": ("LOC", "PER"),
        "Zembla": (),
        "He": ("O", "LOC"),
        "June": ("O", "LOC"),
    }
    assert "Doubting 2 labels" in caplog.text
    assert "He/LOC, June/LOC" in caplog.text
    assert "Doubting 1 labels" in caplog.text


def test_types_of_dates_and_titles_keep_their_labels():
    spans = (Span(1, 2, "DATE"), Span(3, 4, "TITLE"), Span(5, 6, "PER"))
    sentence = Sentence.from_tokens(["On", "Friday", "the", "Mayor", "met", "April"], spans)
    assert next(mark_undecided([sentence])).spans == spans


def test_where_entities_are_common_nouns_other_nouns_are_doubted():
    sentence = Sentence.from_tokens(["aspirin", "caused", "the", "nausea"], [Span(0, 1, "X")])
    (marked,) = mark_undecided([sentence])
    assert [marked.text_of(doubt) for doubt in marked.undecided] == ["nausea"]


def test_doubted_nouns_need_not_be_entities_though_the_types_cover_every_name():
    sentence = Sentence.from_tokens(["oslo", "has", "a", "harbour"], [Span(0, 1, "LOC")])
    (marked,) = mark_undecided([replace(sentence, exhaustive=True)])
    assert [marked.text_of(doubt) for doubt in marked.undecided] == ["harbour"]
    assert marked.exhaustive is False


@pytest.mark.parametrize(
    ("language", "text"), [("ja", "東京 の 図書館"), ("hi", "दिल्ली का मौसम"), ("ar", "بيروت مدينة")]
)
def test_names_in_a_script_without_capitals_are_not_taken_for_common_nouns(language, text):
    sentence = Sentence.from_tokens(text.split(), [Span(0, 1, "LOC")])
    sentence = replace(sentence, language=language, exhaustive=True)
    assert list(mark_undecided([sentence])) == [sentence]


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
    *_, marked = mark_undecided([*terms, Sentence.from_tokens(text.split())])
    assert [marked.text_of(d) for d in marked.undecided if d.types == ("X",)] == typed


def test_the_corpus_tells_a_capitalised_word_from_a_name():
    texts = ["a new fax", "the fax", "She left New Vesk by Fax", "NEW VESK 1996-08-30"]
    sentences = [Sentence.from_tokens(text.split()) for text in texts]
    marked = mark_undecided(sentences)
    assert [s.text_of(doubt) for s in marked for doubt in s.undecided] == ["New Vesk", "NEW VESK"]
