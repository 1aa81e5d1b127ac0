"""Term lists as other tools write them."""

import json
import sys

import pytest

from bondner import BondnerError, EntityType, TypeSet, build_gazetteer

SKOS = "http://www.w3.org/2004/02/skos/core#"
TEXT = "We grow marsh cress, or bog rocket, by Wrenton."
FILES = {
    "plants.jsonl": (
        '{"label": "plants", "pattern": "marsh cress", "id": "P:1"}\n'
        '{"label": "plants", "pattern": [{"LOWER": "bog"}, {"lower": "rocket"}], "id": "P:1"}\n'
        '{"label": "plants", "pattern": [{"POS": "PROPN"}]}\n'
    ),
    "plants.obo": (
        "format-version: 1.2\n\n[Term]\nid: P:1\nname: marsh cress\n"
        'synonym: "bog rocket" EXACT []\n'
        'synonym: "grow" BROAD []\n\n[Term]\nid: P:2\nname: Wrenton\nis_obsolete: true\n'
    ),
    "plants.nt": f'<P:1> <{SKOS}prefLabel> "marsh cress"@en .\n'
    f'<P:1> <{SKOS}altLabel> "bog rocket" .\n',
    "plants.ttl": f'@prefix s: <{SKOS}> .\n<P:1> s:prefLabel "marsh cress"@en-GB, '
    '"Wrenton"@de ;\n s:altLabel "bog rocket"@en .\n',
    "plants.csv": "id,name,type,synonyms\nP:1,marsh cress,plants,bog rocket|swamp cress\n",
}


def linked(sentences):
    return [(s.text_of(span), span.label, span.qid) for s in sentences for span in s.spans]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_ids_and_synonyms_are_kept_also_in_a_gazetteer(write, labelled, name, end, encoding):
    path = write(name, FILES[name].replace("\n", end).encode(encoding))
    for source in (path, build_gazetteer("g.db", [path])):
        assert linked(labelled(TEXT, source)) == [
            (n, "plants", "P:1") for n in ("marsh cress", "bog rocket")
        ]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("q.csv", "item,itemLabel\n{0}Q7,Wrenton\n{0}Q8,Q8\n"),
        ("q.tsv", '?item\t?itemLabel\n<{0}Q7>\t"Wrenton"@en\n'),
    ],
)
def test_the_query_services_download_needs_a_type(write, labelled, name, rows):
    write(name, rows.format("http://www.wikidata.org/entity/"))
    assert linked(labelled(f"{TEXT} Q8", f"LOC={name}")) == [("Wrenton", "LOC", "Q7")]
    with pytest.raises(BondnerError, match="TYPE="):
        labelled(TEXT, name)


@pytest.mark.parametrize(
    ("name", "content"), [("a.obo", "format-version: 1.2\n"), ("a.nt", "<a:b> <a:c> <a:d> .\n")]
)
def test_a_source_with_no_name_is_an_error(write, labelled, name, content):
    with pytest.raises(BondnerError, match="gives no name"):
        labelled(TEXT, write(name, content))


def test_an_item_whose_class_the_dump_lacks_is_undecided(write, labelled, caplog):
    claim = {"mainsnak": {"datavalue": {"value": {"id": "Q99"}}}}
    item = {"id": "Q7", "labels": {"en": {"value": "Wrenton"}}, "claims": {"P31": [claim]}}
    (sentence,) = labelled(TEXT, write("a.ndjson", json.dumps(item)))
    assert [sentence.text_of(doubt) for doubt in sentence.undecided] == ["Wrenton"]
    assert "lacks the classes" in caplog.text
    with pytest.raises(BondnerError, match="--simplify"):
        labelled(TEXT, write("b.ndjson", json.dumps({"id": "Q7", "labels": {"en": "Wrenton"}})))


def test_a_pattern_that_does_not_end_is_named(labelled, monkeypatch):
    monkeypatch.setattr("values.patterns.SECONDS_A_SENTENCE", 0.05)
    types = TypeSet({"Firm": EntityType(patterns=(r"(a|aa)+b",))})
    with pytest.raises(BondnerError, match=r"the pattern .* of Firm took over"):
        labelled("a" * 60 + "cb", "builtin", types=types)


def test_a_type_with_a_space_is_not_taken_for_the_term(found, write):
    with pytest.raises(BondnerError, match="cannot tell which column"):
        found("in Lima", write("t.tsv", "Lima\tport town\n"))


@pytest.mark.parametrize(("name", "library"), [("x.obo", "obonet.read"), ("x.ttl", "rdflib")])
def test_a_missing_extra_gives_its_install_command(found, write, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(BondnerError, match=r"pip install 'bondner\[ontologies\]'"):
        found("in Lima", write(name, ""))
