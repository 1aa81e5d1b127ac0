"""Labelling through a real SPARQL engine, and every way in which the service fails."""

import re
import socket
from dataclasses import replace

import pytest

from corpora import BondnerError
from gazetteers import TypeSet, WikidataOptions
from gazetteers.sources.wikidata import service
from tests.support.servers import Reply

TEXT = "Then Ada Quill left Oslo for Larkfield."
RIGHT = ["Ada Quill/PER", "Oslo/LOC", "Larkfield/ORG"]
HALF = b'{"head": {"vars": ["item"]}, "results": {"bindings": [{"item": {"ty'
TIMEOUTS = {
    "500": Reply(500, b"java.util.concurrent.TimeoutException"),
    "mid-stream": Reply(
        200, HALF + b"SPARQL-QUERY: queryStr=\njava.util.concurrent.TimeoutException"
    ),
    "cut silently": Reply(200, HALF),
    "empty": Reply(200),
    "504": Reply(504, b'{"errorType": "timeout"}'),
    "QLever 429": Reply(429, b'{"exception": "Operation timed out."}'),
    "QLever partial": Reply(200, HALF + b"\n!!!!>># An error has occurred"),
    "short body": Reply(200, HALF, length=9999),
    "dropped": Reply(None),
}
MALFORMED = {
    "HTML": Reply(200, b"<html>Sorry</html>", {"Content-Type": "text/html"}),
    "other JSON": Reply(200, b'{"error": "no"}'),
    "nested": Reply(200, b"[" * 100_000),
    "500": Reply(500, b"oops"),
    "503": Reply(503),
}


@pytest.fixture
def ask(found, wikidata, pauses):
    return lambda text=TEXT, **more: found(text, "wikidata", **{"wikidata": wikidata} | more)


def names_in(query):
    return set(re.findall(r'"([^"]+)"@en', query))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, RIGHT),
        ("A Norwegian saw Norge.", ["Norwegian/MISC", "Norge/LOC"]),
        ("We saw Back in Blue twice.", ["Back in Blue/MISC"]),
        ("RAIN IN OSLO", ["OSLO/LOC"]),
        ("He left Acme Inc today.", ["Acme Inc/ORG"]),
        ("We like Brindle, Starfall and Marlow.", []),
    ],
)
def test_namesakes_are_weighed(ask, text, expected):
    assert ask(text) == expected


def test_ambiguity_is_recorded_and_a_famous_rival_is_not(labelled, wikidata):
    (sentence,) = labelled("We like Brindle, Starfall and Oslo.", "wikidata", wikidata=wikidata)
    assert [(u.start, u.reason, u.types) for u in sentence.undecided] == [
        (2, "ambiguous", ("ORG", "LOC"))
    ]
    assert [(span.qid, span.source) for span in sentence.spans] == [("Q1001", "wikidata")]


def test_a_second_run_asks_nothing_not_even_for_misses(ask, server):
    first = ask(TEXT + " So did Zorbak.")
    server.queries.clear()
    assert ask(TEXT + " So did Zorbak.") == first
    assert server.queries == []


def test_a_changed_type_set_asks_for_no_name_again(ask, server, write):
    ask()
    server.queries.clear()
    types = write("t.toml", '[types.mp]\ninstance_of = ["Q5"]\nwhere = { P106 = ["Q82955"] }')
    assert ask(types=TypeSet.load(types)) == ["Ada Quill/mp"]
    assert server.queries
    assert not any(map(names_in, server.queries))


def test_the_cache_keeps_languages_and_endpoints_apart(ask, server, wikidata):
    assert ask("in Wien") == []
    assert ask("in Wien", language="de") == ["Wien/LOC"]
    server.queries.clear()
    ask("in Wien", wikidata=replace(wikidata, endpoint=server.url + "2"))
    assert server.queries


def test_offline_uses_the_cache_and_counts_what_it_lacks(ask, labelled, server, wikidata, caplog):
    ask("in Oslo")
    server.queries.clear()
    (sentence,) = labelled(
        "in Oslo or Norway", "wikidata", wikidata=replace(wikidata, offline=True)
    )
    assert [span.label for span in sentence.spans] == ["LOC"]
    assert [doubt.reason for doubt in sentence.undecided] == ["not in the cache"]
    assert "lacks 1 names" in caplog.text
    assert server.queries == []


def test_a_cache_serves_as_a_gazetteer(ask, found, wikidata):
    ask()
    assert found(TEXT, wikidata.cache) == RIGHT


def test_names_stay_text_inside_queries(ask, server):
    from corpora import Sentence

    hostile = ['X"@en}DROP{"', "Back\\slash", "A\\u0022B", "New\nLine"]
    assert (
        ask([Sentence.from_tokens(["in", word, "or", "Oslo"]) for word in hostile])
        == ["Oslo/LOC"] * 4
    )
    assert not any(re.search(r"FILTER|REGEX|SERVICE|\*", query) for query in server.queries)


def test_the_contact_goes_in_the_user_agent_on_one_line(ask, server, wikidata):
    ask(wikidata=replace(wikidata, contact="zoë@example.org\r\nX-Evil: 1"))
    headers = server.requests[0].headers
    assert re.fullmatch(
        r"bondner/\S+ \(zo%C3%AB@example.org%0D%0AX-Evil: 1\)", headers["User-Agent"]
    )
    assert "X-Evil" not in headers


def test_a_missing_contact_is_mentioned_once(ask, monkeypatch, caplog):
    monkeypatch.delenv("BONDNER_CONTACT")
    service._warn_of_missing_contact.cache_clear()
    assert ask() == RIGHT
    assert caplog.text.count("--contact") == 1


@pytest.mark.parametrize("fault", TIMEOUTS.values(), ids=TIMEOUTS)
def test_a_timeout_halves_the_batch(ask, server, pauses, fault):
    server.faults.append(fault)
    assert ask() == RIGHT
    whole, half = map(names_in, server.queries[:2])
    assert len(half) == (len(whole) + 1) // 2
    assert pauses == []


@pytest.mark.parametrize("fault", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_answer_is_asked_again(ask, server, fault):
    server.faults += [fault, fault]
    assert ask() == RIGHT
    assert server.queries[0] == server.queries[2]


@pytest.mark.parametrize("fault", [TIMEOUTS["mid-stream"], MALFORMED["HTML"]], ids=["cut", "HTML"])
@pytest.mark.parametrize("stage", ['"Oslo"', "wd:Q1001", "wd:Q9002"])
def test_a_lasting_failure_stops_the_run_and_is_not_cached(ask, server, pauses, fault, stage):
    server.sabotage = lambda query: fault if stage in query else None
    with pytest.raises(BondnerError, match="keeps failing"):
        ask()
    assert len(pauses) == 3
    server.sabotage = lambda query: None
    assert ask() == RIGHT


def test_an_interrupted_run_keeps_its_answers(ask, labelled, server, wikidata):
    server.sabotage = lambda query: Reply(403) if "wd:Q9002" in query else None
    with pytest.raises(BondnerError):
        ask("in Oslo")
    (sentence,) = labelled("in Oslo", "wikidata", wikidata=replace(wikidata, offline=True))
    assert [doubt.reason for doubt in sentence.undecided] == ["not in the cache"]
    server.sabotage = lambda query: None
    server.queries.clear()
    assert ask("in Oslo") == ["Oslo/LOC"]
    assert not any("Oslo" in names_in(query) for query in server.queries)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": 9}, 9),
        ({"Retry-After": 0}, 0),
        ({"Retry-After": "Wed, 01 Jan 2020 00:00:00 GMT"}, 0),
        ({}, 60),
    ],
)
def test_retry_after_is_obeyed(ask, server, pauses, headers, wait):
    server.faults.append(Reply(429, b"<html>Too many requests</html>", headers))
    assert ask() == RIGHT
    assert pauses == [wait]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Reply(403, b"Please set a user-agent"), "--contact or BONDNER_CONTACT"),
        (Reply(429, headers={"Retry-After": 1000}), "wait of 1000 seconds"),
        (Reply(400, b"bad query"), "rejected the query"),
        (Reply(308, headers={"Location": "/new"}), "has moved; pass --endpoint .*/new"),
    ],
)
def test_some_answers_get_no_retry(ask, server, fault, message):
    server.faults.append(fault)
    with pytest.raises(BondnerError, match=message):
        ask()
    assert len(server.queries) == 1


def test_a_redirect_that_loses_the_query_is_not_taken_for_an_answer(ask, server):
    server.faults.append(Reply(302, headers={"Location": "/new"}))
    with pytest.raises(BondnerError, match="has moved"):
        ask()


def test_an_answer_over_the_limit_is_refused(ask, monkeypatch):
    monkeypatch.setattr(service, "MAX_ANSWER_BYTES", 50)
    with pytest.raises(BondnerError, match="over the limit"):
        ask()


def test_with_no_network_the_offline_choices_are_named(ask, tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{reserved.getsockname()[1]}/query"
        with pytest.raises(BondnerError, match=r"cannot reach .*--offline.*builtin"):
            ask(wikidata=WikidataOptions(closed, cache=tmp_path / "c.db"))
