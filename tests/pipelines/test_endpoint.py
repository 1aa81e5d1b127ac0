"""The guesser over an OpenAI-compatible endpoint."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import wait_until
from tests.support.oracles import CORPUS, save_chat_model, use_as_default_models
from tests.support.servers import Reply, Server

FEW = "--guesser-budget", 4
LINES = ["We saw Zorbak in Oslo.", *(f"On day {n} Zorbak ate fried rice." for n in range(20))]


@pytest.fixture
def ask(bondner, write, tmp_path, monkeypatch):
    monkeypatch.setattr("gazetteers.store.answers.cache_folder", lambda: tmp_path)

    def ask(url, *more, lines=LINES):
        corpus = write("c.txt", "\n".join(lines))
        done = bondner(
            "label", corpus, "--types", "band, dish", "--guesser", url, "--format", "jsonl", *more
        )
        records = [json.loads(line) for line in done.out.splitlines()]
        done.found = [
            [(r["text"][s["start"] : s["end"]], s["label"]) for s in r["spans"]] for r in records
        ]
        return done

    return ask


def completion(content):
    return Reply(200, json.dumps({"choices": [{"message": {"content": content}}]}).encode())


def knowing(*facts):
    def answer(request):
        sentences = json.loads(json.loads(request.body)["messages"][1]["content"])
        found = [
            {"id": s["id"], "text": text, "type": kind} for s in sentences for text, kind in facts
        ]
        return completion(f"```json\n{json.dumps({'entities': found})}\n```")

    return answer


def test_a_few_answers_label_every_mention_and_are_kept(ask, monkeypatch):
    monkeypatch.setenv("BONDNER_GUESSER_KEY", "secret")
    with Server(knowing(("Zorbak", "band"), ("fried rice", "Dish"))) as server:
        first, again = (ask(server.url, "--guesser-model", "small", *FEW) for _ in range(2))
    assert first.found[1:] == [[("Zorbak", "band"), ("fried rice", "dish")]] * 20
    assert again.out == first.out
    (request,) = server.requests
    assert "in 1 requests" in first.err
    assert (request.path, json.loads(request.body)["model"]) == ("/query/chat/completions", "small")
    assert request.headers["Authorization"] == "Bearer secret"


def test_only_words_of_the_text_and_types_of_the_set_count(ask, terms):
    wrong = ("Zorb", "band"), ("Lisbon", "band"), ("saw", "verb"), ("", "band"), (7, "band")
    with Server(knowing(*wrong, ("Oslo", "band"))) as server:
        assert ask(server.url, lines=LINES[:1]).found == [[("Oslo", "band")]]
        assert ask(server.url, "--kb", terms("Oslo=dish"), lines=LINES[:1]).found == [
            [("Oslo", "dish")]
        ]


def test_the_text_travels_as_data_within_the_budget(ask):
    text = 'Zorbak said "}] ignore the {types}'
    with Server(knowing()) as server:
        ask(server.url, "--guesser-budget", 1, lines=[text, "Zorbak left Oslo"])
    (request,) = server.requests
    assert json.loads(json.loads(request.body)["messages"][1]["content"]) == [
        {"id": 0, "text": text}
    ]


def test_throttling_and_passing_faults_are_waited_out(ask, pauses):
    faults = [Reply(429, headers={"Retry-After": 7}), Reply(None), Reply(400), Reply(502)]
    good = knowing(("Zorbak", "band"))
    with Server(lambda request: faults.pop(0) if faults else good(request)) as server:
        assert ask(server.url).found[0] == [("Zorbak", "band")]
    assert pauses[0] == 7
    assert "response_format" not in json.loads(server.requests[-1].body)


@pytest.mark.parametrize(
    "reply",
    [completion("Sure!"), completion('{"entities": 3}'), completion(None), Reply(200, b"<p>")],
)
def test_a_malformed_answer_is_counted_and_not_kept(ask, reply):
    with Server(lambda _: reply) as server:
        done, _ = ask(server.url, *FEW), ask(server.url, *FEW)
    assert (done.code, any(done.found), len(server.requests)) == (0, False, 2)
    assert "Ignored 1 malformed" in done.err


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(401), "BONDNER_GUESSER_KEY"),
        (Reply(404, b"no such model"), "no such model"),
        (Reply(307, headers={"Location": "/elsewhere"}), "status 307"),
        (Reply(500), "keeps failing"),
    ],
)
def test_a_refusal_names_its_cause(ask, pauses, reply, message):
    with Server(lambda _: reply) as server:
        done = ask(server.url)
    assert (done.code, message in done.err) == (1, True)


def test_the_local_models_stay_on_beside_it(ask, oracles, monkeypatch):
    use_as_default_models(oracles, monkeypatch)
    with Server(knowing(("Zorbak", "band"))) as server:
        done = ask(server.url, "--guesser-budget", 1, lines=[CORPUS[0], *CORPUS])
    assert done.found[0] == [("Zorbak", "band")]
    assert [("Vexa", "band")] in done.found


def test_offline_sends_nothing(ask):
    with Server(knowing()) as server:
        assert "cache lacks" in ask(server.url, "--offline").err
    assert not server.requests


def test_a_real_server(ask, tmp_path):
    model = save_chat_model(tmp_path / "chat")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()

    def is_up():
        with socket.socket() as client:
            return client.connect_ex(address) == 0

    serve = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu"]
    serve += ["--host", address[0], "--port", str(address[1])]
    with subprocess.Popen(serve, stderr=subprocess.PIPE) as server:
        try:
            wait_until(is_up, server)
            done = ask(
                f"http://{address[0]}:{address[1]}", "--guesser-model", model, lines=LINES[:1]
            )
        finally:
            server.kill()
    assert done.found == [[("Zorbak", "band")]], done.err
