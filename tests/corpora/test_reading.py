import bz2
import gzip
import json
import textwrap

import pytest

from corpora import BondnerError, ReadOptions, Span, read_corpus, read_labels
from corpora.io import decoding
from corpora.io.streams import zstd

TEXT = "Zoë said “hi” in São Paulo.\nThen she left.\n"
PROSE = "The committee met in the old town hall and argued for most of the afternoon about it. " * 4


def texts(path, **options):
    return [passage.text for passage in read_corpus(path, ReadOptions(**options))]


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r")),
        *(module.compress(TEXT.encode(), *level) for module, *level in ((bz2,), (zstd,))),
        gzip.compress(TEXT.encode()[:9], mtime=0) + gzip.compress(TEXT.encode()[9:], mtime=0),
    ],
    ids=range(10),
)
def test_a_file_reads_the_same_however_it_was_saved(write, content):
    assert texts(write("a.txt", content)) == TEXT.splitlines()


def test_a_cyrillic_code_page_is_not_read_as_a_western_one(write):
    assert texts(write("a.txt", "Иван живёт в Москве".encode("cp1251"))) == ["Иван живёт в Москве"]


def test_windows_1252_is_noticed_late_in_a_file(write, caplog):
    assert texts(write("a.txt", b"Plain.\n" * 30_000 + b"Jos\xe9.\n"))[-1] == "José."
    assert "Windows-1252" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"%PDF-1.7 ...", "as a PDF file"),
        ("a.txt", bytes(range(256)) * 4, "a binary file"),
        (
            "a.txt",
            b"Plain.\n" * 200_000 + b"Jos\xe9.\n",
            "line 200001: not valid utf-8.*--encoding",
        ),
        (
            "a.txt",
            "Zoë née Müller\nmet José and Åse in Málaga\n".encode() + b"\xff\n",
            "line 3: not valid utf-8",
        ),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0)[:-9], "truncated"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
        ("a.jsonl", '{"words": 3}', "line 1: 'words' must be a list"),
        ("a.jsonl", '{"text": ' + "[" * 5000, "nested deeper"),
        ("a.json", '[{"text": "a"},\n{"text"', "line 2: the JSON is truncated"),
        ("a.csv", "id,words\n1,a\n", "--text-column"),
        ("a.csv", "id,text\n1,a\n2,b\n3,c, d\n", "line 4: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: broken quoting"),
    ],
    ids=range(12),
)
def test_bad_input_is_named(write, name, content, message):
    with pytest.raises(BondnerError, match=f"{name}.*{message}"):
        texts(write(name, content))


def test_a_line_over_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_LINE_CHARACTERS", 100_000)
    with pytest.raises(BondnerError, match="line 2: the line is longer"):
        texts(write("a.txt", "a\n" + "b" * 300_000))


def test_an_empty_file_is_an_empty_corpus(write, caplog):
    assert texts(write("a.csv", "")) == []
    assert "is empty" in caplog.text


def test_wrapped_paragraphs_are_told_from_lines(write, caplog):
    paragraph = textwrap.fill(PROSE, 72)
    wrapped = write("a.txt", f"{paragraph}\n\n{paragraph}\n")
    assert texts(wrapped) == [paragraph, paragraph]
    assert "each paragraph" in caplog.text
    assert texts(wrapped, split="line") == paragraph.splitlines() * 2
    assert len(texts(wrapped, split="file")) == 1
    headlines = ["Storm closes the harbour in Oslo", "Ada Quill wins the chess final"]
    assert texts(write("b.txt", "\n".join(headlines))) == headlines
    assert "each line" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"a, b\nc"\n2,d\n'),
        ("a.csv", 'My export\n\nID;Text\n1;"a, b\nc"\n2;d\n'),
        ("a.csv", 'sep=;\nid;TEXT\n1;"a, b\nc"\n2;d'),
        ("a.tsv", 'text\tid\n"a, b\nc"\t1\n\nd\t2\n'),
    ],
)
def test_tables(write, name, content):
    assert texts(write(name, content)) == ["a, b\nc", "d"]


def test_a_tsv_may_hold_bare_quotes(write):
    assert texts(write("a.tsv", 'id\tsaid\n1\t"No" he said\n'), text_column="SAID") == [
        '"No" he said'
    ]


def test_a_folder_is_read_in_order_without_hidden_files(write, tmp_path):
    for name in ("c/b.txt", "c/a/z.txt", "c/.hidden"):
        write(name, name)
    assert [(d.id, d.text) for d in read_corpus(tmp_path / "c")] == [
        (0, "c/a/z.txt"),
        (1, "c/b.txt"),
    ]


@pytest.mark.parametrize(
    "marker", ["-DOCSTART- -X- -X- O", "-docstart-\tO", "DOCSTART", "# newdoc"]
)
@pytest.mark.parametrize("row", ["{}\t{}", "{} {}", "{}  NN {} ", "{}\tNN\tB-NP\t{}"])
def test_conll_layouts(write, marker, row):
    lines = ["# a comment", row.format("#", "O"), row.format("Oslo", "B-LOC"), "", "", marker]
    path = write("a.txt", "\n".join([*lines, row.format("#tag", "O"), row.format("a", "O")]))
    first, second = read_labels(path)
    assert (first.tokens, first.spans) == (("#", "Oslo"), (Span(1, 2, "LOC"),))
    assert (second.tokens, second.doc, second.after_marker) == (("#tag", "a"), 1, True)


def test_tags_matter_only_in_label_files(write):
    path = write("a.conll", "a\tB-X\nb\tPER\n")
    assert texts(path) == ["a b"]
    with pytest.raises(BondnerError, match="line 2: 'PER' is not a tag"):
        list(read_labels(path))


def test_bond_json_takes_its_tags_from_the_table_beside_it(write):
    path = write(
        "train.json", json.dumps([{"str_words": ["in", "Oslo"], "tags": [0, 1]}], indent=1)
    )
    with pytest.raises(BondnerError, match="tag_to_id"):
        list(read_labels(path))
    write("tag_to_id.json", '{"O": 0, "B-LOC": 1}')
    assert next(read_labels(path)).spans == (Span(1, 2, "LOC"),)


def test_character_spans_need_no_tokens(write):
    record = {"text": "Near Oslofjord.", "spans": [{"start": 5, "end": 9, "label": "LOC"}]}
    (sentence,) = read_labels(write("a.jsonl", json.dumps(record)))
    assert sentence.tokens == ("Near", "Oslo", "fjord", ".")
    assert sentence.spans == (Span(1, 2, "LOC"),)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"ner_tags": ["O"]}, "2 tokens but 1 tags"),
        ({"ner_tags": [0, 1]}, "--tags"),
        ({"spans": [{"start": 1, "end": 9, "label": "X"}]}, "not lie on tokens"),
        ({"spans": [{"start": 0, "end": 2, "label": "X", "text": "c"}]}, "should be 'c'"),
        ({"spans": [], "ner_tags": ["B-X", "O"]}, "disagree"),
        ({}, "no labels"),
    ],
)
def test_bad_labels_are_named(write, labels, message):
    with pytest.raises(BondnerError, match=f"line 1: .*{message}"):
        list(read_labels(write("a.jsonl", json.dumps({"tokens": ["ab", "c"], **labels}))))


def test_an_array_named_jsonl_and_a_null_text_are_read(write):
    assert texts(write("a.jsonl", '[\n{"text": "a"},\n{"text": null}\n]')) == ["a", ""]
