"""What becomes of a teacher's answers: in batch files, in the labels, and in training."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bondner import Found, Sentence, Span, Tagger, read_labels, score, write_labels
from kbmatch.evidence.chat import placed
from kbmatch.model.teacher import TeacherErrors, corrected
from tests.support.chat import ChatServer, asked, completion, entities_for, knowing
from tests.support.toy import PEOPLE, PLACES, toy_sentences

FACTS = [*((name, "who") for name in PEOPLE), *((name, "where") for name in PLACES)]
OPTIONS = "--types", "who, where", "--candidates", "shape"


@pytest.fixture
def truth(tmp_path, monkeypatch):
    """Distinct sentences, which are in `corpus.txt`."""
    monkeypatch.setattr("gazetteers.store.answers.cache_folder", lambda: tmp_path)
    names = {"PER": "who", "LOC": "where"}
    sentences = [
        Sentence.from_tokens(
            (*s.tokens[:-1], str(n), "."), [Span(p.start, p.end, names[p.label]) for p in s.spans]
        )
        for n, s in enumerate(toy_sentences(240))
    ]
    Path("corpus.txt").write_text("\n".join(s.text for s in sentences))
    return sentences


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("Lee met Lee", [("Lee", "A")], "A - A"),
        ("Lee met Lee", [("Lee", "A"), ("Lee", "B")], "A - B"),
        ("Lee met Lee", [("Lee", "A", 2)], "- - A"),
        ("Lee met Lee", [("Lee", "A", 2), ("Lee", "B", 1)], "B - A"),
        ("Paris Roe saw Paris", [("Paris", "B"), ("Paris Roe", "A")], "A A - B"),
        ("Apple sells apple pie", [("Apple", "A")], "A - - -"),
        ("in OSLO", [("Oslo", "A")], "- A"),
    ],
)
def test_a_name_that_occurs_twice_is_placed_rightly(text, answer, expected):
    found = [Found(name, label, occurrence=sum(nth)) for name, label, *nth in answer]
    tags = ["-"] * len(text.split())
    for span in placed(Sentence.from_tokens(text.split()), found):
        tags[span.start : span.end] = [span.label] * (span.end - span.start)
    assert " ".join(tags) == expected


def test_the_correction_is_bayes_rule():
    """The teacher says type 1 of the first span, and nothing of the second."""
    said = np.array([1, 2])
    candidates = [SimpleNamespace(place=0, start=n, end=n + 1) for n in range(2)]
    block = SimpleNamespace(
        taught_labels=said,
        trusted_labels=said,
        labels="abO",
        candidates=candidates,
        rows_of=[range(2)],
    )
    # A teacher that is right 8 times in 10 turns (0.7, 0.1) into about these chances.
    observed = np.array([[0.57, 0.15, 0.28], [0.72, 0.09, 0.19]])
    result = corrected(block, observed, TeacherErrors(missed=0.1, retyped=0.1))
    a, b = (0.57 - 0.15 / 8) / 0.8, (0.15 - 0.57 / 8) / 0.8
    first = np.array([a * 0.1, b * 0.8, (1 - a - b) * 0.1 * 0.02])
    a = (0.72 - 0.09 / 8) / 0.8
    second = np.array([a * 0.1, 0, 1 - a])
    assert result == pytest.approx(np.array([first / first.sum(), second / second.sum()]), abs=1e-9)


def test_the_other_evidence_corrects_a_weak_teacher(truth, bondner):
    def careless(body):
        found = entities_for(body, FACTS)
        for entity in found:
            if random.Random(asked(body)[entity["id"]]["text"] + entity["text"]).random() < 0.15:
                entity["type"] = "who" if entity["type"] == "where" else "where"
        return completion(json.dumps({"entities": found}))

    with ChatServer(careless) as server:
        bondner("label", "corpus.txt", *OPTIONS, "--guesser", server.url, "-o", "x.jsonl")
    pairs = list(zip(truth, read_labels("x.jsonl"), strict=True))
    assert score(pair for pair in pairs if pair[1].teacher == "held out").f1 < 0.9
    assert score(pair for pair in pairs if pair[1].teacher == "taught").f1 > 0.94


def test_a_teachers_longer_name_takes_in_an_example_but_no_listed_term(truth, bondner, write):
    types = write("types.toml", '[types.dish]\nexamples = ["pizza", "soup"]\n[types.shop]\n')
    corpus = write("meals.txt", "We had soup at pizza palace and beer garden.\n")
    facts = ("soup", "shop"), ("pizza palace", "shop"), ("beer garden", "shop")
    options = "--types", types, "--kb", f"dish={write('dishes.txt', 'beer')}", "-o", "x.jsonl"
    with ChatServer(knowing(*facts)) as server:
        bondner("label", corpus, *options, "--guesser", server.url)
    (sentence,) = read_labels("x.jsonl")
    found = {sentence.text_of(span): span.label for span in sentence.spans}
    assert found == {"soup": "dish", "pizza palace": "shop", "beer": "dish"}


def answered(requests):
    for line in Path(requests).read_text().splitlines():
        request = json.loads(line)
        assert (request["method"], request["url"]) == ("POST", "/v1/chat/completions")
        body = json.loads(knowing(*FACTS)(request["body"]).body)
        response = {"status_code": 200, "body": body}
        yield {"custom_id": request["custom_id"], "response": response, "error": None}


def test_batch_answers_count_in_any_order_with_some_missing(truth, bondner, write):
    local = *OPTIONS, "--guesser", "off"
    bondner("ask", "corpus.txt", *local, "-n", 40, "--model", "m", "-o", "ask.jsonl")
    _, failed, *rest = answered("ask.jsonl")
    failed |= {"response": None, "error": {"code": "server_error"}}
    write("answers.jsonl", "\r\n".join(map(json.dumps, [*reversed(rest), failed])))
    given = *local, "--answers", "answers.jsonl"
    assert "1 requests that failed" in bondner("label", "corpus.txt", *given, "-o", "x.jsonl").err
    labels = list(read_labels("x.jsonl"))
    taught = {sentence.text for sentence in labels if sentence.teacher}
    assert len(taught) == 24
    assert score(zip(truth, labels, strict=True)).f1 > 0.9
    more = bondner("ask", "corpus.txt", *given, "-n", 20).out.splitlines()
    texts = {row["text"] for line in more for row in asked(json.loads(line)["body"])}
    assert (len(texts), texts & taught) == (20, set())


def test_the_wrong_batch_file_is_named_as_such(truth, bondner, write):
    local = *OPTIONS, "--guesser", "off"
    bondner("ask", "corpus.txt", *local, "-n", 8, "-o", "ask.jsonl")
    write("answers.jsonl", "\n".join(map(json.dumps, answered("ask.jsonl"))))
    assert (
        "line 1: this is a request"
        in bondner("label", "corpus.txt", *local, "--answers", "ask.jsonl").err
    )
    other = bondner("label", write("other.txt", "Hello."), *local, "--answers", "answers.jsonl")
    assert (other.code, "8 sentences that are not in the corpus" in other.err) == (1, True)


def test_a_run_learns_from_the_teacher_and_reports_their_agreement(truth, bondner, encoder):
    training = "--encoder", encoder, "--max-steps", 200
    with ChatServer(knowing(*FACTS)) as server:
        teacher = "--guesser", server.url, "--guesser-budget", 100
        done = bondner("run", "corpus.txt", *OPTIONS, *teacher, *training, "-o", "out")
    assert len(server.texts) == 100
    assert "on 15 of its sentences that were held out" in done.err
    assert "Agreement with the teacher" in Path("out/report.html").read_text()
    assert score(zip(truth, Tagger.load("out").tag(truth), strict=True)).f1 > 0.95
    write_labels(read_labels("out/labels.jsonl"), "copy.jsonl")
    bondner("train", "copy.jsonl", *training, "-o", "again")
    weights = (Path(name, "model.safetensors").read_bytes() for name in ("out/model", "again"))
    assert len(set(weights)) == 1
