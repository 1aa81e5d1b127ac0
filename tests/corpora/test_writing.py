import os
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora import BondnerError, Sentence, Span, Undecided, read_labels, write_labels
from corpora.formats import tsv_line, unguarded
from corpora.outputs import check_output
from corpora.tags import tags_from_spans
from pipelines import Output
from pipelines.files import labels_in

ANY_TOKEN = st.text(min_size=1, max_size=5) | st.sampled_from(["#", "San Jose", " ", '"', "{"])
WORD = ANY_TOKEN.filter(lambda token: token.split() == [token])


@st.composite
def sentences(draw, token=ANY_TOKEN):
    tokens = draw(st.lists(token, min_size=1, max_size=6))
    edges = sorted(draw(st.sets(st.integers(0, len(tokens)))))
    labels = st.sampled_from(["A", "geo-loc", None])
    spans = [Span(a, b, label) for a, b in pairwise(edges) if (label := draw(labels))]
    return Sentence.from_tokens(tokens, spans)


@pytest.mark.parametrize(
    ("name", "token"),
    [
        ("a.jsonl", ANY_TOKEN),
        ("a.jsonl.gz", ANY_TOKEN),
        ("a.json", ANY_TOKEN),
        ("a.spacy", ANY_TOKEN),
        ("a.conll", WORD),
    ],
    ids=["jsonl", "gzip", "label-studio", "spacy", "conll"],
)
@given(st.data())
def test_every_format_round_trips(name, token, data):
    written = data.draw(st.lists(sentences(token), min_size=1, max_size=3))
    Output(name).write(written)
    assert [(s.tokens, s.spans) for s in labels_in(name)] == [(s.tokens, s.spans) for s in written]


@given(sentences(ANY_TOKEN | st.just("")))
def test_jsonl_keeps_even_empty_tokens(sentence):
    write_labels([sentence], "a.jsonl")
    (read,) = read_labels("a.jsonl")
    assert (read.tokens, read.spans) == (sentence.tokens, sentence.spans)


@given(sentences())
def test_conll_loses_no_word_and_is_valid_iob2(sentence):
    write_labels([sentence], "a.conll")
    with open("a.conll", encoding="utf-8") as file:
        rows = [line.split() for line in file if line.strip()]
    assert [word for word, _ in rows] == sentence.text.split()
    tags = ["O", *(tag for _, tag in rows)]
    assert all(b[0] != "I" or a[2:] == b[2:] for a, b in pairwise(tags))


def test_jsonl_keeps_everything():
    sentence = replace(
        Sentence("Oslo,  Zed", ("Oslo", ",", "Zed"), (0, 4, 7), doc="d1", offset=40, lines=(1,)),
        spans=(Span(0, 1, "LOC", "Q585", "wikidata", 0.5),),
        undecided=(Undecided(2, 3, "ambiguous", ("LOC", "ORG")),),
    )
    write_labels([sentence], "a.jsonl")
    assert list(read_labels("a.jsonl")) == [sentence]


def test_a_token_with_a_space_is_one_token_but_two_rows(write, capsys):
    (sentence,) = read_labels(write("a.conll", "San Jose\tB-LOC\n \tO\n"))
    assert tags_from_spans(len(sentence.tokens), sentence.spans)[0] == "B-LOC"
    assert sentence.tokens[0] == "San Jose"
    write_labels([sentence])
    assert capsys.readouterr().out == "San\tB-LOC\nJose\tI-LOC\n\n"


def test_markers_appear_where_the_input_had_them_or_on_request(write, capsys):
    path = write("a.conll", "a\tO\n\n-DOCSTART-\n\nb\tO\n")
    write_labels(read_labels(path))
    assert capsys.readouterr().out == "a\tO\n\n-DOCSTART- -X- O O\n\nb\tO\n\n"
    write_labels(read_labels(path), markers=True)
    assert capsys.readouterr().out.count("-DOCSTART-") == 2


def test_a_failed_write_leaves_the_earlier_file(write):
    path = write("a.conll", "earlier")

    def failing():
        yield Sentence.from_tokens(["a"])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_labels(failing(), path, force=True)
    assert path.read_text() == "earlier"
    assert os.listdir() == ["a.conll"]


def test_an_input_is_not_overwritten_under_another_name(write):
    os.symlink(write("a.txt", "text"), "link.conll")
    with pytest.raises(BondnerError, match="also an input"):
        check_output(Path("link.conll"), "label", ["a.txt"], force=True)


def test_html_escapes_text_labels_and_ids(capsys):
    span = Span(0, 1, '"><b>', qid='"><i>', source="<u>")
    write_labels([Sentence.from_tokens(["<script>"], [span])], format="html")
    page = capsys.readouterr().out
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<b>", "<i>", "<u>"))


@pytest.mark.parametrize("cell", ["=1+1", "+a", "-a", "@a", "'=a"])
def test_a_spreadsheet_sees_no_formula(cell):
    written = tsv_line([cell]).rstrip("\n")
    assert written.startswith("'")
    assert unguarded(written) == cell


def test_a_terminal_gets_no_control_codes(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_labels([Sentence.from_tokens(["\x1b[2J"])])
    assert capsys.readouterr().out == "\\x1b[2J\tO\n\n"
