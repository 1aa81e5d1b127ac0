"""Kills, full disks, closed pipes and shared caches, with the real command."""

import json
import os
import random
import resource
import signal
import time
from pathlib import Path

import pytest

from corpora import write_labels
from gazetteers import Gazetteer
from tests.support import facts
from tests.support.commands import finish, start, wait_until
from tests.support.toy import toy_sentences

LABEL = ["label", "corpus.conll", "--kb", "LOC=places.txt", "--guesser", "off"]


@pytest.fixture
def jobs(write, encoder):
    """Each command, the file that shows it at work, and the file that it makes."""
    write_labels(toy_sentences(15_000), "corpus.conll")
    write_labels(toy_sentences(100), "small.conll")
    write("places.txt", "Oslo\nLima\n")
    towns = [facts.thing(10_000 + n, f"Town {n}", 515, 9) for n in range(20_000)]
    write("dump.json", facts.json_dump(list(map(facts.entity, towns))))
    training = ["--encoder", encoder, "--method", "coca", "--max-steps", 120, "--device", "cpu"]
    return {
        "label": ([*LABEL, "-o", "out/a.jsonl"], ".bondner/*.partial", "a.jsonl"),
        "build": (["gazetteer", "build", "out/a.db", "--from", "dump.json"], "*.building", "a.db"),
        "train": (
            ["train", "small.conll", "-o", "out", "--resume", *training],
            "checkpoint.pt",
            "model.safetensors",
        ),
        "run": (
            ["run", "small.conll", "-o", "out", "--kb", "LOC=places.txt", *training],
            "model/checkpoint.pt",
            "model/model.safetensors",
        ),
    }


def content(path):
    if path.suffix != ".db":
        return path.read_bytes()
    with Gazetteer(path) as gazetteer:
        return list(gazetteer.entries())


def with_little_room():
    """Make writes fail past a small size, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))


@pytest.mark.parametrize("name", ["label", "build", "train", "run"])
def test_after_a_full_disk_and_a_kill_a_rerun_gives_the_same_result(bondner, jobs, name):
    command, sign_of_work, product = jobs[name]
    out = Path("out")
    assert bondner(*command).code == 0
    expected = content(out / product)
    out.rename("first")

    full = finish(*command, preexec_fn=with_little_room)
    assert full.returncode == 1
    assert "Error: " in full.stderr
    assert "Traceback" not in full.stderr
    assert not (out / product).exists()

    (out / "a.db.building").unlink(missing_ok=True)
    with start(*command) as process:
        wait_until(lambda: any(out.glob(sign_of_work)), process)
        time.sleep(random.Random(name).uniform(0, 0.3))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (out / product).exists()

    assert bondner(*command).code == 0
    assert content(out / product) == expected
    assert not list(out.rglob("*.partial"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_quiet_and_keeps_the_earlier_file(jobs, write, stop):
    earlier = write("out/a.jsonl", "earlier")
    reset = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start(
        *jobs["label"][0], "--jobs", 2, "--force", start_new_session=True, **reset
    ) as process:
        wait_until(lambda: any(Path("out").glob(".bondner/*.partial")), process)
        process.send_signal(stop)
        assert process.communicate()[1].strip() == ""
    assert process.returncode == 128 + stop
    assert os.listdir("out") == ["a.jsonl"]
    assert earlier.read_text() == "earlier"


def test_a_closed_pipe_is_quiet(jobs):
    with start(*LABEL) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_two_processes_share_one_cache(server, write):
    words = [f"Name{n}" for n in range(1500)]
    write("a.jsonl", "\n".join(json.dumps({"tokens": ["in", w, "or", "Oslo"]}) for w in words))
    command = ["label", "a.jsonl", "--kb", "wikidata", "--candidates", "shape", "--cache", "c.db"]
    processes = [start(*command, "--endpoint", server.url) for _ in range(2)]
    first, second = (process.communicate()[0] for process in processes)
    assert first == second
    assert first.count("B-LOC") == len(words)
