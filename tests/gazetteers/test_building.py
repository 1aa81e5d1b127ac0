import bz2
import gzip
import json
import os
import sqlite3
from contextlib import closing

import pytest

from corpora import BondnerError
from corpora.io.streams import zstd
from gazetteers import Gazetteer, TypeSet, build_gazetteer
from gazetteers.sources.dumps import reading
from gazetteers.sources.wikidata import listing
from gazetteers.store.database import Store
from tests.support import facts
from tests.support.servers import Reply, Server

TEXT = "Then Ada Quill, a Norwegian, left Oslo and Sao Paulo for Starfall, Marlow and Brindle."
RIGHT = ["Ada Quill/PER", "Norwegian/MISC", "Oslo/LOC", "Sao Paulo/LOC"]
PARTIES = '[types.party]\ninstance_of = ["Q7278"]\n[types.town]\ninstance_of = ["Q486972"]\n'


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return [db.execute(f"SELECT * FROM {t}").fetchall() for t in ("names", "facts", "items")]


@pytest.fixture
def dump(write):
    return write("dump.json", facts.json_dump())


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("gazetteers.build.work_file.BLOCK_BYTES", 2000)
    monkeypatch.setattr("gazetteers.build.work_file.BLOCKS_A_COMMIT", 2)


@pytest.mark.parametrize("types", [None, "conll", "politics"])
def test_json_and_n_triples_give_the_same_gazetteer(write, dump, types, small_blocks):
    types = types and TypeSet.load(types)
    triples = write("dump.nt", "".join(sorted(facts.n_triples().splitlines(True), key=hash)))
    from_json = rows(build_gazetteer("a.db", [dump], types, jobs=1))
    assert from_json == rows(build_gazetteer("b.db", [triples], types, jobs=2))
    assert all(from_json)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("zst", zstd)])
def test_a_compressed_dump_labels_directly(write, found, suffix, module):
    assert (
        found(TEXT, write(f"d.json.{suffix}", module.compress(facts.json_dump().encode()))) == RIGHT
    )


def test_a_domain_gazetteer_keeps_its_types_and_each_strongest_rival(write, dump, found):
    path = build_gazetteer("a.db", [dump], TypeSet.load(write("t.toml", PARTIES)))
    assert found("The HL met in Oslo and Starfall.", path) == ["HL/party", "Oslo/town"]
    with Gazetteer(path) as gazetteer:
        assert [entry.qid for entry in gazetteer.lookup("oslo")] == ["Q1001", "Q1002"]
        assert gazetteer.lookup("Oslo")[0].path[:2] == ("Q9001 port city", "Q9002 harbour town")
        assert gazetteer.lookup("Ada Quill") == []


def test_a_type_set_that_needs_more_is_told(write, dump, found, caplog):
    path = build_gazetteer("a.db", [dump], TypeSet.load(write("t.toml", PARTIES)))
    wanted = '[types.city]\ninstance_of=["Q515"]\n[types.film]\ninstance_of=["Q11424"]\n'
    wanted += '[types.native]\nwhere={P27=["Q20"]}'
    found("in Oslo", path, types=TypeSet.load(write("u.toml", wanted)))
    assert "lacks names of film" in caplog.text
    assert "lacks the property P27" in caplog.text
    assert "names of city" not in caplog.text
    with pytest.raises(BondnerError, match="holds names in en, not in de"):
        found("in Wien", path, language="de")


@pytest.mark.parametrize("indent", [None, 2])
def test_a_small_extract_may_be_one_json_document(write, found, indent):
    entities = list(map(facts.entity, facts.WORLD))
    for document in (entities, {"entities": {entity["id"]: entity for entity in entities}}):
        assert found(TEXT, write("d.json", json.dumps(document, indent=indent))) == RIGHT


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_dump_may_have_any_line_end(write, found, end):
    assert found(TEXT, write("d.nt", facts.n_triples().replace("\n", end))) == RIGHT


def test_only_the_best_rank_counts(write, found):
    def entity(number, name, *statements):
        return {
            "id": f"Q{number}",
            "labels": {"en": {"value": name}},
            "claims": {"P31": statements},
        }

    entities = [
        entity(1, "Aaa", facts.statement(5), facts.statement(515, "preferred")),
        entity(2, "Bbb", facts.statement(5, "deprecated"), facts.statement(515)),
        entity(
            3, "Ccc", facts.statement(5), {"mainsnak": {"snaktype": "novalue"}, "rank": "preferred"}
        ),
        {"id": "P31", "labels": [], "claims": []},
    ]
    dump = write("d.json", facts.json_dump(entities))
    assert found("in Aaa, Bbb, Ccc", dump) == ["Aaa/LOC", "Bbb/LOC"]


def test_redirects_escapes_and_the_full_dumps_sitelinks(write):
    item, data = f"<{facts.ENTITY}Q1>", "<https://www.wikidata.org/wiki/Special:EntityData/Q1>"
    triples = f"""
        {item} <http://www.w3.org/2000/01/rdf-schema#label> "Troms\\u00F8 \\"\\U0001F3D4\\" é"@en .
        {item} <{facts.DIRECT}P31> <{facts.ENTITY}Q2> .
        {item} <{facts.DIRECT}P31> _:unknown .
        <{facts.ENTITY}Q2> <http://www.w3.org/2002/07/owl#sameAs> <{facts.ENTITY}Q515> .
        {data} <http://wikiba.se/ontology#sitelinks> "77"^^<http://x.example/integer> .
    """
    with Gazetteer(build_gazetteer("a.db", [write("d.nt", triples)])) as gazetteer:
        (entry,) = gazetteer.entries()
    assert (entry.name, entry.type, entry.sitelinks) == ('Tromsø "🏔" é', "LOC", 77)


def test_sources_mix_and_each_name_keeps_its_own(write, dump, labelled):
    first = build_gazetteer("a.db", [dump, f"drug={write('drugs.txt', 'aspirin')}"])
    merged = build_gazetteer("b.db", [first, "builtin"])
    (sentence,) = labelled("We sent aspirin from Oslo to Lisbon.", merged)
    assert [span.source for span in sentence.spans] == ["drugs.txt", "dump.json", "builtin"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.json", facts.json_dump()[:-2], "truncated"),
        ("d.json", facts.json_dump().replace('"Q1002"', '"Q1002'), "line 3: not a whole"),
        ("d.json.gz", gzip.compress(facts.json_dump().encode(), mtime=0)[:-40], "truncated"),
        ("d.nt", facts.n_triples()[:300], "line 3: .*truncated"),
        ("d.nt", "%PDF-1.4", "a PDF"),
        ("d.json", "", "empty"),
    ],
    ids=range(6),
)
def test_a_failed_build_leaves_the_earlier_gazetteer(write, dump, name, content, message):
    earlier = build_gazetteer("a.db", [dump]).read_bytes()
    with pytest.raises(BondnerError, match=message):
        build_gazetteer("a.db", [write(name, content)])
    with open("a.db", "rb") as file:
        assert file.read() == earlier
    assert set(os.listdir()) == {".bondner", "a.db", "dump.json", name}


def test_an_interrupted_build_resumes_where_it_stopped(dump, monkeypatch, small_blocks):
    parse, blocks = reading.EntityParser.parse, []

    def interrupted_once(self, block):
        blocks.append(block)
        if len(blocks) == 5:
            raise KeyboardInterrupt
        return parse(self, block)

    monkeypatch.setattr(reading.EntityParser, "parse", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        build_gazetteer("a.db", [dump], jobs=1)
    assert not os.path.exists("a.db")
    build_gazetteer("a.db", [dump], jobs=1)
    assert b"".join(blocks[:4] + blocks[5:]) == dump.read_bytes()
    assert rows("a.db") == rows(build_gazetteer("b.db", [dump]))
    assert sorted(os.listdir()) == [".bondner", "a.db", "b.db", "dump.json"]


def test_a_broken_download_continues(found, pauses):
    content = gzip.compress(facts.json_dump().encode() + b" " * 10) + gzip.compress(
        b" " * 200_000, 0
    )

    def answer(request):
        if "Range" not in request.headers:
            return Reply(200, content[:100_000], {"ETag": '"v1"'}, length=len(content))
        assert request.headers["If-Range"] == '"v1"'
        return Reply(206, content[int(request.headers["Range"][6:-1]) :])

    with Server(answer) as server:
        assert found(TEXT, build_gazetteer("a.db", [f"{server.url}/d.json.gz"])) == RIGHT
    assert len(server.requests) == 2


@pytest.mark.parametrize("page_rows", [2, 1000])
def test_building_from_sparql_lists_each_type(write, wikidata, found, monkeypatch, page_rows):
    monkeypatch.setattr(listing, "PAGE_ROWS", page_rows)
    types = PARTIES + '[types.mp]\ninstance_of=["Q5"]\nwhere={P106=["Q82955"]}\n'
    types += '[types.illness]\nsubclass_of=["Q12136"]\nmatch="anywhere"'
    path = build_gazetteer(
        "a.db", ["wikidata"], TypeSet.load(write("t.toml", types)), wikidata=wikidata
    )
    text = "Then Ada Quill, Bo Tern and the HL caught marsh fever in Oslo, São Paulo and Starfall."
    expected = ["Ada Quill/mp", "HL/party", "marsh fever/illness", "Oslo/town", "São Paulo/town"]
    assert found(text, path) == expected


def test_an_anywhere_type_is_listed_before_labelling(wikidata, found):
    types = TypeSet.load("biomedical")
    assert found("a marsh fever", "wikidata", wikidata=wikidata, types=types) == [
        "marsh fever/Disease"
    ]


def test_too_large_a_type_is_refused_early(write, wikidata, server, monkeypatch):
    with pytest.raises(BondnerError, match=r"PER is too large.*dump"):
        build_gazetteer("a.db", ["wikidata"], TypeSet.load("conll"), wikidata=wikidata)
    assert server.queries == []
    monkeypatch.setattr(listing, "PAGE_ROWS", 2)
    monkeypatch.setattr(listing, "MAX_MEMBERS", 3)
    with pytest.raises(BondnerError, match="town is too large"):
        build_gazetteer(
            "a.db", ["wikidata"], TypeSet.load(write("t.toml", PARTIES)), wikidata=wikidata
        )


def test_a_corrupt_foreign_or_newer_file_is_named(write, dump, found):
    whole = build_gazetteer("a.db", [dump]).read_bytes()
    for content in (
        b"not a database at all",
        whole[:5000],
        whole[:4096] + b"\xff" * (len(whole) - 4096),
    ):
        with pytest.raises(BondnerError, match=r"bad.db is corrupt"):
            found(TEXT, write("bad.db", content))
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE t (x)")
    with pytest.raises(BondnerError, match="not a bondner gazetteer"):
        Store(write("other.db", open("other.db", "rb").read()), writable=True)  # noqa: SIM115
    with closing(sqlite3.connect("a.db")) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(BondnerError, match=r"format 99.*Upgrade"):
        found(TEXT, "a.db")


def test_a_cache_built_into_a_gazetteer_still_knows_what_it_never_asked(found, labelled, wikidata):
    found("in Oslo or Zembla", "wikidata", wikidata=wikidata)
    path = build_gazetteer("a.db", [wikidata.cache], TypeSet.load("conll"))
    (sentence,) = labelled("in Oslo, Zembla or Norway", path)
    assert [span.qid for span in sentence.spans] == ["Q1001"]
    assert [doubt.reason for doubt in sentence.undecided] == ["unknown name", "not in the cache"]
