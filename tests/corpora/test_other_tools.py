"""Label files as other tools write them, and corpora that a guess would misread."""

import gzip
import json
from pathlib import Path

import pytest

import bondner
from bondner import BondnerError, ReadOptions, Sentence, Span, Undecided, read_corpus
from corpora.formats.source import Source
from pipelines.files import labels_in

TEXT = "Bo Tern saw Lima"
CLEAN = ["Bo Tern/PER", "Lima/LOC"]
ROWS = [("Bo", "B-PER"), ("Tern", "I-PER"), ("saw", "O"), ("Lima", "B-LOC")]
WORDS = [word for word, _ in ROWS]
SPANS = [{"start": 0, "end": 7, "label": "PER"}, {"start": 12, "end": 16, "label": "LOC"}]
VALUES = [{**s, "text": TEXT[s["start"] : s["end"]], "labels": [s["label"]]} for s in SPANS]
FLAT = [{key: own for key, own in value.items() if key != "label"} for value in VALUES]
DONE = {"result": [{"type": "labels", "value": value} for value in FLAT]}


def columns(row, head=""):
    return head + "".join(row.format(n=n, w=w, t=t) + "\n" for n, (w, t) in enumerate(ROWS, 1))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def spans(path, **options):
    sentences = labels_in(path, ReadOptions(**options))
    return [f"{s.text_of(span)}/{span.label}" for s in sentences for span in s.spans]


def texts(path, **options):
    return [passage.text for passage in read_corpus(path, ReadOptions(**options))]


LABEL_FILES = {
    "tag-first.bio": columns("{t}\t{w}"),
    "layers.tsv": columns("{n}\t{w}\t{t}\tO", "#\tsource\t[2020]\n"),
    "chunks.txt": columns("{w} NN B-NP {t}"),
    "ids.conll": columns("doc7\t{n}\t{w}\t{t}\t-\treader"),
    "commas.csv": columns("Sentence: 1,{w},NN,{t}", "Sentence #,Word,POS,Tag\n"),
    "lower.conll": columns("{w} {t}").replace("B-", "b_").replace("I-", "i_"),
    "io.txt": columns("{w}\t{t}").replace("B-", "").replace("I-", "") + "\nso\tO\n",
    "a.conllu": columns(
        "{n}\t{w}\t_\t_\t_\t_\t0\t_\t_\tNE={t}", "# text = x\n1-2" + "\t_" * 9 + "\n"
    ),
    "a.conllup": columns("{n}\t{w}\t{t}", "# global.columns = ID FORM X:NER\n"),
    "pubtator.txt": "7|t|Bo Tern\n7|a|saw Lima\n"
    "7\t0\t7\tBo Tern\tPER\tD1\n7\t12\t16\tLima\tLOC\n"
    "7\tCID\tD1\tD2\n",
    "studio.json": lines(
        [{"data": {"text": TEXT}, "annotations": [DONE]}, {"data": {"text": "a"}}]
    ),
    "studio-min.json": lines([{"text": TEXT, "ner": FLAT, "annotation_id": 1}]),
    "studio.csv": 'annotation_id,label,text\n1,"{}",{}\n'.format(
        json.dumps(FLAT).replace('"', '""'), TEXT
    ),
    "prodigy.jsonl": lines(
        {"text": "a", "spans": [{"start": 0, "end": 1, "label": "X"}], "answer": "reject"},
        {
            "text": TEXT,
            "tokens": [{"text": word} for word in WORDS],
            "spans": [*SPANS, {"start": 8, "end": 11, "label": "X", "answer": "reject"}],
            "answer": "accept",
        },
    ),
    "doccano.jsonl": lines({"data": TEXT, "label": [[*span.values()] for span in SPANS]}),
    "relations.jsonl": lines(
        {
            "text": TEXT,
            "entities": [
                {f"{k}_offset": s[k] for k in ("start", "end")} | {"label": s["label"]}
                for s in SPANS
            ],
        }
    ),
    "gliner.json": lines([{"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}]),
    "nested.jsonl": lines({"text": TEXT, "spans": [{"start": 3, "end": 7, "label": "X"}, *SPANS]}),
}


@pytest.mark.parametrize("name", LABEL_FILES)
@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16"), ("\r", "utf-8-sig")]
)
def test_each_tools_file_gives_the_same_spans(write, name, end, encoding):
    path = write(
        name.upper() if end == "\r" else name, LABEL_FILES[name].replace("\n", end).encode(encoding)
    )
    assert spans(path) == CLEAN
    assert TEXT in " ".join(" ".join(texts(path)).split())


def test_what_was_assumed_or_left_out_is_said_once(write, caplog):
    for number in range(3):
        write(f"c/{number}.tsv", LABEL_FILES["layers.tsv"])
        write(f"c/{number}.jsonl", LABEL_FILES["nested.jsonl"])
    assert spans("c") == CLEAN * 6
    assert caplog.text.count("tokens are in column 2, and tags in column 3") == 1
    assert caplog.text.count("overlaps a longer one (3 in all)") == 1


def test_two_opinions_need_a_choice_and_no_entity_gets_a_warning(write, caplog):
    path = write("a.conll", columns("{w} {t} {t}").replace("B-LOC\n", "B-ORG\n"))
    with pytest.raises(BondnerError, match=r"columns 2 and 3 hold tags.*--tag-column"):
        spans(path)
    assert spans(path, tag_column=2) == CLEAN
    assert spans(write("b.tsv", LABEL_FILES["layers.tsv"]), tag_column=4) == []
    assert "holds no entity" in caplog.text


def test_odd_tags(write):
    assert spans(write("a.conll", "Bo -X- _ B-Full Name\nsaw -X- _ O\n")) == ["Bo/Full Name"]
    assert spans(write("b.conll", "Bo\tB\nTern\tI\nsaw\tO\n")) == ["Bo Tern/ENTITY"]
    assert spans(write("c.conll", "San Jose B-LOC\nis O\nbig O\n")) == ["San Jose/LOC"]
    (sentence,) = labels_in(write("d.conll", "Bo\tU-PER\nsaw\tO\nxq\t-\n"))
    assert [sentence.text_of(doubt) for doubt in sentence.undecided] == ["xq"]


@pytest.mark.parametrize(
    "content", ["Bo\t1\nsaw\t0\n", '{"tokens": ["Bo", "saw"], "ner_tags": [1, 0]}']
)
def test_numbered_tags_are_named_by_an_option(bondner, write, content):
    assert "--tags" in bondner("convert", write("a.txt", content), "-").err
    assert bondner("convert", "a.txt", "-", "--tags", "O,B-PER").out == "Bo\tB-PER\nsaw\tO\n\n"


@pytest.mark.parametrize("shift", [0, 1, 3])
def test_offsets_are_checked_against_the_spans_own_text(write, shift):
    moved = [{**v, "start": v["start"] + 2 + shift, "end": v["end"] + 2 + shift} for v in FLAT]
    assert spans(write("a.json", lines([{"text": f"🦉 {TEXT}", "label": moved}]))) == CLEAN


def test_a_span_splits_a_token(write):
    record = {"tokens": ["os.path"], "spans": [{"start": 0, "end": 2, "label": "X"}]}
    assert next(labels_in(write("a.jsonl", lines(record)))).tokens == ("os", ".path")


def test_brat(write, caplog):
    write("b/annotation.conf", "[entities]")
    write("b/one.txt", "Bo Tern saw Lima.\r\nUp and away in Oslo.")
    rows = [
        "T1\tPER 0 7\tBo Tern",
        "T2\tLOC 34 38\tOslo",
        "T3\tX 19 21;26 30\tUp away",
        "R1\tIn Arg1:T1 Arg2:T2",
        "N1\tReference T2 Wikidata:Q585\tOslo",
    ]
    write("b/one.ann", "\n".join(rows))
    _, second = labels_in("b")
    assert spans("b") == spans("b/one.ann") == ["Bo Tern/PER", "Oslo/LOC"]
    assert (second.spans[0].qid, [second.text_of(u) for u in second.undecided]) == (
        "Q585",
        ["Up", "away"],
    )
    assert len(texts("b")) == 2


@pytest.mark.parametrize("name", ["a.spacy", "a.json"])
def test_doubts_and_items_survive_a_round_trip(name):
    plain = Sentence.from_tokens(WORDS, [Span(3, 4, "LOC", "Q2868")])
    doubts = (Undecided(0, 2, "unknown name", ("PER",)),)
    bondner.write_labels(
        [Sentence(plain.text, plain.tokens, plain.starts, plain.spans, doubts)], "l.jsonl"
    )
    bondner.convert("l.jsonl", name)
    bondner.convert(name, "back.jsonl")
    assert Path("back.jsonl").read_text() == Path("l.jsonl").read_text()


def test_a_conversion_says_what_it_drops(bondner, write):
    write("l.jsonl", lines({"text": TEXT, "spans": [SPANS[0] | {"qid": "Q1"}]}))
    done = bondner("convert", "l.jsonl", "-", "--format", "gliner")
    assert json.loads(done.out) == [
        {"tokenized_text": WORDS, "ner": [[0, 1, "PER"]], "ner_labels": ["PER"]}
    ]
    assert "drops 1 Q-ids" in done.err


def test_span_groups_of_a_docbin():
    from spacy.tokens import Doc, DocBin
    from spacy.tokens import Span as Group
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), WORDS)
    doc.spans["sc"] = [Group(doc, 0, 2, "PER"), Group(doc, 1, 2, "X"), Group(doc, 3, 4, "LOC")]
    DocBin(docs=[doc]).to_disk("a.spacy")
    assert spans("a.spacy") == CLEAN


def test_evaluate_aligns_by_characters(write):
    write("gold.jsonl", lines({"text": f"{TEXT}. It's Oslo.", "spans": SPANS}))
    write("found.conll", columns("{w} {t}") + ". O\n\nIt's O\nOslo. B-LOC\n")
    scores = bondner.evaluate("gold.jsonl", "found.conll")
    assert (scores.correct, scores.predicted, scores.gold) == (2, 3, 2)


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("a.csv", "n,kind,body\n1,image,a\n2,text,b\n", ["a", "b"]),
        ("a.tsv", 'n\ttext\n1\t"a\n2\tb\n3\tc"\n', ['"a', "b", 'c"']),
        ("a.tsv", "n\ttext\n" + "1\ta\n" * 400 + '2\t"b" c\n', ["a"] * 400 + ['"b" c']),
        ("a.tsv", 'n\ttext\n1\t"a\n\nb ""c"""\n2\td\n', ['a\n\nb "c"', "d"]),
        (
            "a.tsv",
            "text\tgrade\nIt rains here.\tO\nIt is dry.\tO\n",
            ["It rains here.", "It is dry."],
        ),
        (
            "a.txt",
            "Read E-books\nTake I-95\nLima rocks\n",
            ["Read E-books", "Take I-95", "Lima rocks"],
        ),
        ("a.conll", "DocStart\tO\nruns\tO\n", ["DocStart runs"]),
        ("a.jsonl", '{"text": "a b c", "words": ["b"]}', ["a b c"]),
        ("a.jsonl", '{"text": "NaN \\ud83e", "tokens": 3, "x": NaN}', ["NaN \ufffd"]),
        ("a.json", '[{"text": "a", "x": -Infinity}]', ["a"]),
    ],
)
def test_no_word_of_a_corpus_is_lost(write, name, content, wanted):
    assert texts(write(name, content)) == wanted


def test_a_choice_of_column_is_said_and_two_formats_that_fit_stop_the_reading(write, caplog):
    assert texts(write("a.csv", "sentence,body\na,b\n")) == ["a"]
    assert "the column 'sentence'" in caplog.text
    with pytest.raises(BondnerError, match=r"as tsv or as conll.*--input-format"):
        texts(write("a.tsv", columns("{w}\t{t}", "text\ttag\n")))


def test_every_unreadable_file_is_listed_before_any_is_used(write, caplog):
    for name, content in {
        "a.txt": "fine",
        "b.png": b"\x89PNG",
        "c.jsonl": '{"text": "a"}\n{',
    }.items():
        write(f"c/{name}", content)
    with pytest.raises(BondnerError, match=r"(?s)--skip-unreadable.*b\.png.*c\.jsonl, line 2"):
        next(read_corpus("c"))
    assert texts("c", skip_unreadable=True) == ["fine"]
    assert "Skipping 2 of 3" in caplog.text


def test_detection_holds_few_long_lines(write):
    path = write("a.txt.gz", gzip.compress((b"a " * 150_000 + b"\n") * 20))
    assert len(Source(path).head) == 1
