"""What a first run meets on the real service: crowds, outages, huge types and another engine."""

import gzip
import os
import re
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from bondner import BondnerError, TypeSet, WikidataOptions, build_gazetteer, export_gazetteer
from gazetteers.sources import spellings
from gazetteers.sources.wikidata import client, listing, service
from tests.support import facts
from tests.support.facts import kind, thing
from tests.support.servers import Reply, Server, SparqlServer

TEXT = "Then Ada Quill left Oslo for Larkfield."
RIGHT = ["Ada Quill/PER", "Oslo/LOC", "Larkfield/ORG"]
SONG, CHEMICAL = 7366, 113145171
KNOWN = [thing(20, "Norway", 6256, 400)]


@pytest.fixture
def ask(found, pauses):
    def ask(url, text=TEXT, most=None, cache="c.db", **more):
        return found(
            text, "wikidata", wikidata=WikidataOptions(url, cache=cache, max_requests=most), **more
        )

    return ask


def serving(*more):
    return SparqlServer(facts.n_triples([*facts.WORLD, *more]))


def items_described(server):
    return {
        own
        for q in server.queries
        if "wdt:P31 ?value BIND" in q
        for own in re.findall(r"wd:Q\d+", q)
    }


def test_facts_are_fetched_for_few_of_a_crowd(ask):
    with serving(*(thing(500_000 + n, "Oslo", SONG, n % 3) for n in range(3_000))) as server:
        assert ask(server.url) == RIGHT
    assert len(items_described(server)) < 20
    assert server.requests[0].headers["Accept-Encoding"] == "gzip"


def test_an_obscure_work_loses_to_the_common_noun(ask):
    songs = [
        thing(500_000 + n, name, SONG, 2) for n, name in enumerate(["Police", "Gravel", "Zorbak"])
    ]
    with serving(*songs, replace(kind(35535, "police", 35120), sitelinks=150)) as server:
        assert ask(server.url, "We saw Police, Gravel and Zorbak on gravel.") == ["Zorbak/MISC"]


def test_tables_and_guessed_stops_are_not_asked_for(ask, server):
    ask(server.url, "So Oslo 3 Lima 1 Cairo 2 ended.\n\nWe like Apollo 11, and Acme Inc too.")
    asked = set(re.findall(r'"([^"]+)"@en', "".join(server.queries)))
    assert {name for name in asked if re.search(r"[\d.]", name)} == {"Apollo 11", "Acme Inc."}
    assert spellings("Bo Tern") == {"Bo Tern"}


def test_the_commonest_names_come_first_and_a_limit_keeps_them(ask, server, caplog):
    rare = " ".join(
        f"We met Aa{'bcdefghijklmnopqrstu'[n // 20]}{'bcdefghijklmnopqrstu'[n % 20]} then."
        for n in range(400)
    )
    text = f"{rare} We like Oslo. We left Oslo. We met Ada Quill."
    assert ask(server.url, text, most=9) == ["Oslo/LOC"] * 2
    assert len(server.queries) == 9
    assert re.search(r"(?s)about \d+ requests.*Stopping at --max-requests", caplog.text)
    assert ask(server.url, text)[-1] == "Ada Quill/PER"


def test_an_outage_in_mid_run_is_waited_out(ask, server, pauses, caplog):
    server.faults += [None, *[Reply(502), Reply(503)] * 5]
    assert ask(server.url) == RIGHT
    assert sum(pauses) > 180
    assert "The service is down (status 502)" in caplog.text


def test_after_a_long_outage_the_corpus_is_not_tagged_again(ask, server, pauses, monkeypatch):
    server.sabotage = lambda _: Reply(503)
    with pytest.raises(BondnerError, match="keeps failing"):
        ask(server.url, candidates="pos")
    assert 600 <= sum(pauses) < 700
    server.sabotage = lambda _: None
    monkeypatch.setattr("kbmatch.text.spool.PosTagger", None)
    assert ask(server.url, candidates="pos") == RIGHT


def test_a_stall_is_reported_and_outlasted(ask, server, monkeypatch, caplog):
    monkeypatch.setattr(client, "_TIMEOUT_SECONDS", 0.3)
    server.sabotage = lambda _: (
        (time.sleep(0.5) or Reply(None)) if len(server.queries) < 5 else None
    )
    assert ask(server.url) == RIGHT
    assert "at a time, after this: no answer in time" in caplog.text
    assert "down (no answer in time)" in caplog.text


def test_a_refusals_words_and_a_closed_endpoints_successor_are_shown(ask, server, monkeypatch):
    server.faults += [
        Reply(403, gzip.compress(b"<p>Set an agent</p>"), {"Content-Encoding": "gzip"}),
        Reply(410),
    ]
    with pytest.raises(BondnerError, match="It said: 'Set an agent'"):
        ask(server.url)
    monkeypatch.setattr(service, "ENDPOINT", server.url)
    with pytest.raises(BondnerError, match="its successor is --endpoint"):
        ask(server.url)


def test_a_type_too_large_to_list_is_found_from_the_corpus(ask, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_ROWS", 50)
    monkeypatch.setattr(listing, "_WORTH_LISTING", 50)
    names = ["folic acid", "zorbamycin", *(f"compound{n}" for n in range(99))]
    text, types = "Zorbamycin and folic acid eased marsh fever.", TypeSet.load("biomedical")
    with serving(*(thing(600_000 + n, name, CHEMICAL) for n, name in enumerate(names))) as server:
        found = ask(server.url, text, types=types)
        assert found == ["Zorbamycin/Chemical", "folic acid/Chemical", "marsh fever/Disease"]
        assert len(items_described(server)) < 10
        server.queries.clear()
        assert (ask(server.url, text, types=types), server.queries) == (found, [])


@pytest.fixture
def virtuoso(write):
    if not shutil.which("virtuoso-t"):
        pytest.skip("no Virtuoso")
    ports = []
    for _ in range(2):
        with socket.create_server(("127.0.0.1", 0)) as free:
            ports.append(f"127.0.0.1:{free.getsockname()[1]}")
    write("world.nt", facts.n_triples([*facts.WORLD, *KNOWN]))
    write(
        "virtuoso.ini",
        f"[Parameters]\nServerPort={ports[0]}\nDisableUnixSocket=1\nDirsAllowed=.\n[HTTPServer]\nServerPort={ports[1]}\nServerThreads=2\n",
    )
    with subprocess.Popen(
        ["virtuoso-t", "+foreground"], stderr=subprocess.PIPE, text=True
    ) as engine:
        try:
            next(line for line in engine.stderr if "Server online" in line)
            load = "exec=DB.DBA.TTLP(file_to_string('world.nt'), '', 'urn:world');"
            subprocess.run(
                ["isql-vt", ports[0], "dba", "dba", load], check=True, capture_output=True
            )
            yield f"http://{ports[1]}/sparql"
        finally:
            engine.kill()


def test_every_query_passes_on_a_second_engine(ask, virtuoso, bondner, encoder):
    assert ask(virtuoso) == RIGHT
    assert ask(virtuoso, "It is marsh fever.", types=TypeSet.load("biomedical")) == [
        "marsh fever/Disease"
    ]
    done = bondner("doctor", "--encoder", encoder, "--kb", "wikidata", "--endpoint", virtuoso)
    assert (done.code, done.out.count("ok ")) == (0, 11), done.out


def test_the_doctor_asks_only_when_told_and_names_each_fault(bondner, encoder, server):
    assert bondner("doctor", "--encoder", encoder, "--endpoint", server.url).code == 0
    assert not server.queries
    done = bondner(
        "doctor",
        "--encoder",
        "absent",
        "--device",
        "cuda:9",
        "--kb",
        "wikidata",
        "--endpoint",
        server.url,
    )
    failed = re.findall(r"FAIL (?:http\S+ )?(.*?):", done.out)
    assert (done.code, failed) == (
        1,
        ["encoder", "device", "items by name", "names of items", "facts"],
    )


def test_a_dumps_articles_stars_and_overlong_names_are_passed_over(write, found):
    things = [
        thing(700, "Zorbak", 13442814, 1),
        kind(13442814, "scholarly article", 17537576),
        thing(701, "Vexa", 523, 20),
        kind(523, "star", 17334923),
        thing(702, "x" * 2_000, 515),
    ]
    dump = write("d.nt", facts.n_triples([*facts.WORLD, *things]))
    assert found("We saw Zorbak, Vexa and Oslo.", dump) == ["Oslo/LOC"]
    assert b"Zorbak" not in build_gazetteer("all.db", [dump]).read_bytes()
    wanted = TypeSet.load(write("t.toml", '[types.paper]\ninstance_of = ["Q13442814"]'))
    assert found("We saw Zorbak.", dump, types=wanted) == ["Zorbak/paper"]


def test_patterns_are_what_label_would_decide_and_types_show_members(write, bondner):
    build_gazetteer(
        "a.db", [write("d.nt", facts.n_triples([*facts.WORLD, thing(700, "It", 11424, 50)]))]
    )
    export_gazetteer("a.db", "p.jsonl")
    patterns = re.findall(
        r'"(\w+)", "pattern": "(Oslo|It|Brindle|Starfall)"', Path("p.jsonl").read_text()
    )
    assert patterns == [("LOC", "Oslo")]
    assert re.search(
        r"2 names in a.db, such as Ada Quill, Bo Tern",
        bondner("types", "show", "conll", "--kb", "a.db").out,
    )


def test_a_download_checks_for_room_and_says_when_it_starts_again(pauses, caplog):
    content = facts.n_triples().encode() + b"\n" * 200_000
    replies = [
        Reply(200, content[:100_000], {"ETag": "1"}, len(content)),
        Reply(200, content, {"ETag": "2"}),
        Reply(200, length=10**16),
    ]
    with Server(lambda _: replies.pop(0)) as server:
        build_gazetteer("a.db", [f"{server.url}/one.nt"])
        assert "has changed" in caplog.text
        with pytest.raises(BondnerError, match="GB free"):
            build_gazetteer("b.db", [f"{server.url}/two.nt"])


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs a list of open files")
def test_no_list_is_open_when_its_folder_goes(found, terms):
    found("in Oslo", terms("Oslo=LOC"))
    assert not [fd for fd in Path("/proc/self/fd").iterdir() if "terms.db" in os.path.realpath(fd)]
