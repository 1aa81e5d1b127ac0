"""`serve`, as a real process and in its parts."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import requests

from bondner import BondnerError, Tagger
from pipelines.serving.batching import Batcher, QueueFullError
from tests.support.commands import start
from tests.support.toy import toy_sentences

TEXTS = [f"😀 {sentence.text}" for sentence in toy_sentences(40)]


def test_a_server_answers_refuses_and_finishes_its_requests(model, terms):
    options = "--port", 0, "--max-bytes", 200_000, "--kb", terms("early=TIME"), "--no-builtin"
    with start("serve", model, *options) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")

            def post(**body):
                return requests.post(f"{url}entities", json=body)

            assert requests.get(f"{url}health").json() == {"status": "ok", "types": ["LOC", "PER"]}
            with ThreadPoolExecutor(8) as clients:
                answers = list(clients.map(lambda text: post(texts=[text, ""]).json(), TEXTS))
            for text, answer, expected in zip(
                TEXTS, answers, Tagger.load(model).pipe(TEXTS), strict=True
            ):
                found, empty = answer["entities"]
                named = [(e["start"], e["text"], e["label"]) for e in found if e["label"] != "TIME"]
                assert (named, empty) == ([(e.start, e.text, e.label) for e in expected], [])
                assert (len(found) > len(named)) == ("early" in text)
            assert post(texts=["it rains in Lima ."], min_score=1).json() == {"entities": [[]]}
            refusals = post(text="Secret"), post(texts=["Secret" * 40_000])
            assert [(r.status_code, "error" in r.json()) for r in refusals] == [
                (400, True),
                (413, True),
            ]
            described = requests.get(f"{url}openapi.json").json()
            assert set(described["components"]["schemas"]["Entity"]["required"]) == set(found[0])

            def half_sent():
                yield b'{"texts": ["it rains in '
                assert requests.get(f"{url}health").ok
                server.send_signal(signal.SIGTERM)
                yield b'Lima ."]}'

            assert "Lima" in requests.post(f"{url}entities", data=half_sent()).text
            assert server.wait(30) == 0
        finally:
            server.kill()
        assert not any(word in server.stderr.read() for word in ("Secret", "Lima"))


def test_waiting_requests_share_a_batch_but_not_an_error_and_the_queue_has_an_end():
    batches, is_busy, may_go = [], threading.Event(), threading.Event()

    def pipe(texts):
        batches.append(texts)
        is_busy.set()
        may_go.wait()
        if "bad" in texts:
            raise BondnerError("bad")
        return [[text.upper()] for text in texts]

    with Batcher(lambda: nullcontext(pipe), workers=1, most_waiting=3) as batcher:
        batcher.submit(["first"])
        is_busy.wait()
        good, bad, gone = (batcher.submit(texts) for texts in (["a", "b"], ["bad"], ["gone"]))
        with pytest.raises(QueueFullError):
            batcher.submit(["one too many"])
        gone.cancel()
        may_go.set()
    assert batches[1] == ["a", "b", "bad"]
    assert (good.result(), type(bad.exception())) == ([["A"], ["B"]], BondnerError)
