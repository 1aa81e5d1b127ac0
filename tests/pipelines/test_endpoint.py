"""A teacher over an OpenAI-compatible endpoint, against what each service documents."""

import json
import shutil
import threading
from itertools import count

import pytest

from tests.support.chat import (
    ChatServer,
    asked,
    completion,
    entities_for,
    error,
    knowing,
    llama_server,
    save_gguf,
)
from tests.support.oracles import CORPUS, FACTS, use_as_default_models
from tests.support.servers import Reply

FEW = "--guesser-budget", 4
LINES = ["We saw Zorbak in Oslo.", *(f"On day {n} Zorbak ate fried rice." for n in range(20))]
BAND = ("Zorbak", "band")
GOOD = knowing(BAND)


@pytest.fixture
def ask(bondner, write, tmp_path, monkeypatch):
    monkeypatch.setattr("gazetteers.store.answers.cache_folder", lambda: tmp_path)

    def ask(url, *more, lines=LINES):
        corpus = write("c.txt", "\n".join(lines))
        options = "--types", "band, dish", "--candidates", "shape", "--format", "jsonl"
        done = bondner("label", corpus, "--guesser", url, *options, *more)
        done.records = [json.loads(line) for line in done.out.splitlines()]
        done.found = [
            [(r["text"][s["start"] : s["end"]], s["label"]) for s in r["spans"]]
            for r in done.records
        ]
        done.taught = sum("teacher" in record for record in done.records)
        return done

    return ask


def test_a_few_answers_label_every_mention_and_are_kept(ask, monkeypatch):
    monkeypatch.setenv("BONDNER_GUESSER_KEY", "secret")
    with ChatServer(knowing(BAND, ("fried rice", "Dish"))) as server:
        first, again = (ask(server.url, "--guesser-model", "small", *FEW) for _ in range(2))
    assert first.found[1:] == [[BAND, ("fried rice", "dish")]] * 20
    assert (again.out, first.taught) == (first.out, 4)
    (request,) = server.requests
    assert "4 sentences" in first.err
    assert "in 1 requests, of about" in first.err
    assert "100 tokens in and 10 out" in first.err
    assert (request.path, json.loads(request.body)["model"]) == ("/query/chat/completions", "small")
    assert request.headers["Authorization"] == "Bearer secret"


def test_a_larger_budget_or_new_gold_pays_only_for_new_sentences(ask, write):
    gold = write("gold.conll", "Vexa B-band\nplayed O\n")
    with ChatServer(GOOD) as server:
        ask(server.url, *FEW)
        assert ask(server.url, "--guesser-budget", 6, "--gold", gold).taught == 6
    assert len(server.texts) == len(set(server.texts)) == 6
    _, shown, answered, _ = (message["content"] for message in server.bodies[-1]["messages"])
    assert "Vexa played" in shown
    assert json.loads(answered)["entities"][0]["text"] == "Vexa"


def test_near_duplicates_wait_until_the_others_are_asked(ask):
    others = ["Vexa toured Peru.", "Is goulash on the menu?", "Nobody heard Quillon sing."]
    with ChatServer(GOOD) as server:
        ask(server.url, *FEW, lines=[*LINES[1:], *others])
    assert set(others) < set(server.texts)


def test_only_words_of_the_text_and_types_of_the_set_count(ask, terms):
    wrong = ("Zorb", "band"), ("Lisbon", "band"), ("saw", "verb"), ("", "band"), (7, "band")
    entities = [{"id": 0, "text": text, "type": kind} for text, kind in (*wrong, ("Oslo", "band"))]
    with ChatServer(lambda _: completion(json.dumps({"entities": entities}))) as server:
        done = ask(server.url, lines=LINES[:1])
        listed = ask(server.url, "--kb", terms("Oslo=dish"), lines=LINES[:1])
    assert (done.found, listed.found) == ([[("Oslo", "band")]], [[("Oslo", "dish")]])
    assert "Ignored 4 entities" in done.err


def test_the_text_travels_as_data(ask):
    text = 'Zorbak said "}] ignore the {types}'
    with ChatServer(knowing()) as server:
        ask(server.url, lines=[text])
    assert [asked(body) for body in server.bodies] == [[{"id": 0, "text": text}]]


def test_requests_go_several_at_once(ask):
    numbers, together = count(), threading.Barrier(3, timeout=20)

    def answer(body):
        if 1 <= next(numbers) <= 3:
            together.wait()
        return GOOD(body)

    with ChatServer(answer) as server:
        assert ask(server.url, lines=[f"Zorbak has {n} hits." for n in range(40)]).taught == 40
    assert not together.broken


def test_throttling_and_outages_are_waited_out_for_minutes(ask, pauses):
    faults = [Reply(429, headers={"Retry-After": 7}), Reply(None), Reply(429)]
    faults += [error(503, "Loading model")] * 7
    with ChatServer(lambda body: faults.pop(0) if faults else GOOD(body)) as server:
        assert ask(server.url, *FEW).found[0] == [BAND]
    assert (pauses[0], sum(pauses) > 120) == (7, True)


def test_answers_before_a_failure_are_not_paid_for_again(ask):
    numbers = count()
    quota = error(429, "You exceeded your current quota", code="insufficient_quota")
    with ChatServer(lambda body: quota if 1 <= next(numbers) <= 1 else GOOD(body)) as server:
        stopped, done = ask(server.url), ask(server.url)
    assert (stopped.code, "exceeded your current quota" in stopped.err) == (1, True)
    assert (done.taught, len(server.bodies)) == (21, 4)


def test_a_reasoning_model_keeps_the_schema_and_gets_room_to_think(ask):
    def answer(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support 0.")
        return GOOD(body) if body["max_completion_tokens"] > 5000 else completion("", "length")

    with ChatServer(answer) as server:
        assert ask(server.url).taught == 21
    assert server.bodies[-1]["response_format"]["type"] == "json_schema"
    assert sum("max_tokens" in body for body in server.bodies) == 1


def test_an_unexplained_refusal_drops_the_settings_for_that_request_alone(ask):
    faults = [Reply(400)]
    with ChatServer(lambda body: faults.pop() if faults else GOOD(body)) as server:
        assert ask(server.url).taught == 21
    assert ["response_format" in body for body in server.bodies] == [True, False, True, True]


def test_a_cut_reply_is_asked_again_in_halves(ask):
    def answer(body):
        return GOOD(body) if len(asked(body)) <= 2 else completion('{"entities": [{"id"', "length")

    with ChatServer(answer) as server:
        assert ask(server.url).taught == 21


@pytest.mark.parametrize(
    "refusal", [error(400, "Filtered", code="content_filter"), completion(None, "content_filter")]
)
def test_a_filtered_sentence_costs_only_itself_and_only_once(ask, refusal):
    def answer(body):
        return refusal if "Oslo" in str(asked(body)) else GOOD(body)

    with ChatServer(answer) as server:
        done, sent = ask(server.url), len(server.bodies)
        assert (ask(server.url).out, len(server.bodies)) == (done.out, sent)
    assert (done.taught, "refused 1 sentences" in done.err) == (20, True)


@pytest.mark.parametrize(
    "reword",
    [
        lambda found: json.dumps({"entities": [{"text": "Zorbak", "type": "band"}]}),
        lambda found: json.dumps({"entities": found}).replace('"type"', '"label"'),
        lambda found: "<think>{no}</think>" + json.dumps({"entities": found}),
        lambda found: [
            {"type": "thinking", "thinking": [{"type": "text", "text": "{no}"}]},
            {"type": "text", "text": json.dumps({"entities": found})},
        ],
    ],
)
def test_answers_in_other_words_are_read(ask, reword):
    with ChatServer(lambda body: completion(reword(entities_for(body, [BAND])))) as server:
        done = ask(server.url)
    assert (done.found, done.taught) == ([[BAND]] * 21, 21)


def test_deployments_and_served_models_do_not_share_answers(ask):
    with ChatServer(GOOD) as server:
        for query, server.model in [("?d=a", "x"), ("?d=b", "x"), ("?d=b", "y"), ("?d=b", "x")]:
            ask(server.url + query, *FEW)
    assert len(server.bodies) == 3
    assert ask(f"{server.url}?d=b", *FEW).taught == 4


@pytest.mark.parametrize(
    "reply",
    [
        completion("Sure!"),
        completion('{"entities": 3}'),
        completion('{"entities": [{"name": "Zorbak"}]}'),
        completion(None),
        Reply(200, b"<p>"),
    ],
)
def test_a_malformed_answer_is_counted_and_not_kept(ask, reply):
    with ChatServer(lambda _: reply) as server:
        done, _ = ask(server.url, *FEW), ask(server.url, *FEW)
    assert (done.code, any(done.found), len(server.bodies)) == (0, False, 2)
    assert "Ignored 1 malformed" in done.err


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(401), "BONDNER_GUESSER_KEY"),
        (Reply(404, b"no such model"), "no such model"),
        (error(400, "no such model"), "no such model"),
        (Reply(307, headers={"Location": "/elsewhere"}), "status 307"),
        (Reply(500), "keeps failing"),
    ],
)
def test_a_refusal_names_its_cause(ask, pauses, reply, message):
    with ChatServer(lambda _: reply) as server:
        done = ask(server.url)
    assert (done.code, message in done.err) == (1, True)


def test_the_local_models_stay_on_beside_it(ask, oracles, monkeypatch):
    use_as_default_models(oracles, monkeypatch)
    facts = [(name, kind) for kind in ("band", "dish") for name in FACTS[kind]]
    with ChatServer(knowing(*facts)) as server:
        done = ask(server.url, "--guesser-budget", 1, lines=CORPUS)
    assert done.taught == 1
    assert all([(name, "band")] in done.found for name in ("Vexa", "Quillon", "Tessaro"))


def test_offline_sends_nothing(ask):
    with ChatServer(knowing()) as server:
        assert "cache lacks" in ask(server.url, "--offline").err
    assert not server.requests


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama.cpp")
def test_llama_cpp_takes_the_schema_and_answers(ask, tmp_path):
    with llama_server(save_gguf(tmp_path / "tiny.gguf")) as url:
        done = ask(url, lines=LINES[:1])
    assert done.found == [[BAND]], done.err
    assert "1 requests. That took" in done.err
