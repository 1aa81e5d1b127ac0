"""Documents in, and their own records out."""

import csv
import json
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bondner
from bondner import BondnerError, LabelOptions, Output, ReadOptions, read_corpus
from tests.support.documents import pdf_of

PARAGRAPHS = ["Bo Tern left Oslo.", "Lima is dry."]


def texts(path):
    return [passage.text for passage in read_corpus(path)]


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n")[:-1]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.html",
            "<title>T</title><script>Cairo</script><p>Bo&nbsp;Tern left <b>Os</b>lo."
            "<p hidden>Quito</p><pre>Perth</pre><ul><li>Lima is\n dry.</ul>",
        ),
        (
            "a.md",
            "---\ntitle: Cairo\n---\nBo *Tern* left [Oslo](https://a.example/Quito).\n\n"
            "```\nPerth\n```\n\n# Lima is dry.\n",
        ),
    ],
)
def test_markup_gives_its_visible_prose(write, name, content):
    assert texts(write(name, content)) == ["\n\n".join(PARAGRAPHS)]


def test_word_and_pdf(write):
    import docx

    document = docx.Document()
    document.add_paragraph(PARAGRAPHS[0])
    document.add_table(1, 1).cell(0, 0).text = PARAGRAPHS[1]
    document.save("a.docx")
    assert (
        texts("a.docx") == texts(write("a.pdf", pdf_of(*PARAGRAPHS))) == ["\n\n".join(PARAGRAPHS)]
    )
    with pytest.raises(BondnerError, match="no text layer"):
        texts(write("b.pdf", pdf_of("")))


def test_workbooks_and_parquet_keep_their_fields(monkeypatch):
    import openpyxl
    import pyarrow.parquet

    rows = [{"id": "a", "day": date(2024, 1, 2), "text": text} for text in (*PARAGRAPHS, None)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "a.dat", compression="none")
    book = openpyxl.Workbook()
    for cells in (["My notes"], list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(cells)
    book.save("a.xlsx")
    for name in ("a.dat", "a.xlsx"):
        bondner.label(name, Output("o.jsonl", "documents"), LabelOptions(candidates="shape"))
        found = [(r["day"], [e["text"] for e in r["entities"]][-1:]) for r in records("o.jsonl")]
        assert found == [("2024-01-02", own) for own in (["Oslo"], ["Lima"], [])]
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(BondnerError, match=r"pip install 'bondner\[documents\]'"):
        texts("a.xlsx")


def test_a_hugging_face_data_set_names_its_own_tags():
    from datasets import ClassLabel, Dataset, Features, List, Value

    features = Features(
        tokens=List(Value("string")), ner_tags=List(ClassLabel(names=["O", "B-LOC"]))
    )
    Dataset.from_dict({"tokens": [["in", "Oslo"]], "ner_tags": [[0, 1]]}, features).to_parquet(
        "a.parquet"
    )
    assert next(bondner.read_labels("a.parquet")).spans == (bondner.Span(1, 2, "LOC"),)


pieces = st.sampled_from(["Oslo", "Bo Tern", " ", ". ", "\n\n", "🦉", '"', ",", "é", "=", "in "])
cells = st.lists(pieces, max_size=8).map("".join)
tables = st.lists(
    st.fixed_dictionaries({"id": st.sampled_from(["", "1", "b"]), "title": cells, "text": cells}),
    min_size=1,
    max_size=6,
)


@settings(max_examples=12)
@given(tables, st.sampled_from(["csv", "jsonl"]), st.booleans())
def test_every_row_comes_out_once_and_every_offset_cuts_its_text(
    model, terms, rows, kind, by_model
):
    with open(f"in.{kind}", "w", encoding="utf-8", newline="") as file:
        if kind == "csv":
            csv.writer(file).writerows(
                [list(rows[0]), *([row[key] for key in rows[0]] for row in rows)]
            )
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    output, reading = Output("o.jsonl", "documents"), ReadOptions(text_column=["title", "text"])
    options = LabelOptions(sources=[terms("Oslo=LOC")], jobs=1)
    if by_model:
        bondner.predict(model, f"in.{kind}", output, reading=reading, linking=options, force=True)
    else:
        bondner.label(f"in.{kind}", output, options, reading=reading, force=True)
    for row, record in zip(rows, records("o.jsonl"), strict=True):
        entities = record.pop("entities")
        assert record == row
        assert all(row[e["column"]][e["start"] : e["end"]] == e["text"] for e in entities)
        assert row["text"] != "Oslo" or entities[-1]["text"] == "Oslo"


def test_csv_has_a_row_for_each_entity(bondner, write):
    write("a.csv", "id,label,text\nT1,=1+1,To Oslo or Lima.\nT2,x,\nT3,-5,In Cairo.\n")
    write("b.txt", "In Quito.")
    for _ in range(2):
        assert bondner("label", "a.csv", "b.txt", "--candidates", "shape", "-o", "o.csv").code == 0
    with open("o.csv", encoding="utf-8", newline="") as file:
        rows = [
            (r["id"], r["input_label"], r["file"], r["start"], r["text"])
            for r in csv.DictReader(file)
        ]
    assert rows == [
        ("T1", "'=1+1", "a.csv", "3", "Oslo"),
        ("T1", "'=1+1", "a.csv", "11", "Lima"),
        ("T3", "-5", "a.csv", "3", "Cairo"),
        ("", "", "b.txt", "3", "Quito"),
    ]
    assert "Choose another name" in bondner("label", "b.txt", "-o", "a.csv").err


def test_an_empty_row_keeps_its_number_and_an_id_is_the_doc(write):
    assert [d.id for d in read_corpus(write("a.csv", "n,text\n1,a\n2,\n3,b\n"))] == [0, 1, 2]
    assert [d.id for d in read_corpus(write("b.csv", "ID,text\nT7,a\n"))] == ["T7"]


def test_lower_case_text_gets_a_hint(found, caplog):
    found("we flew to oslo", "builtin")
    assert "in lower case" in caplog.text


def test_a_term_list_with_no_terms_labels_nothing(write):
    options = LabelOptions(sources=[write("terms.csv", "term,type\n")], builtin=False)
    bondner.label(write("c.txt", "\n".join(PARAGRAPHS)), "l.jsonl", options)
    assert [record["spans"] for record in records("l.jsonl")] == [[], []]
