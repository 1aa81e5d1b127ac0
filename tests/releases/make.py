"""Store one of everything with the code of a release. Run once for each, never again.

python -m tests.releases.make tests/releases/COMMIT

It is written against the latest release; the scripts for earlier ones are in their commits.
"""

import json
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import torch

import bondner
from gazetteers.store import AnswerCache
from pipelines.reviewing.decisions import Decision, Decisions
from tests.support import toy
from tests.support.servers import Reply, Server

ROOT = Path.cwd()
CONFIG = 'encoder = "encoder"\nseed = 3\n\n[stage1]\nsteps = 80\n\n[stage2]\nsteps = 20\n'
PATTERNS = r"""[types.ticket]
patterns = ['INC-\d+', '# \d+']

[types.amount]
patterns = ['\$ \d+(\.\d\d)?', '\d+ (euros|pounds)']

[types.call]
patterns = ['\w+ \( \)']
"""
VALUES = "INC-204 and #77 cost $12.50, not 0 euros or 9 pounds. Call close() for INC-9b.\n"
BANDS = "We saw Zorbak in Oslo.\nZorbak ate fried rice.\n"


def stopped_at(step):
    """Interrupt training at a step, with a clock so slow that every step is saved."""
    steps, update = iter(range(step)), torch.optim.AdamW.step

    def counted(self, *arguments):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return update(self, *arguments)

    return patch.object(torch.optim.AdamW, "step", counted), patch("time.monotonic", lambda: 0.0)


def store_examples():
    """Keep the code blocks of the user docs."""
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    blocks = {
        p.name: re.findall(r"```(?:sh|python|toml)\n.*?```\n", p.read_text(), re.S) for p in pages
    }
    text = "\n".join(f"# {name}\n\n{''.join(own)}" for name, own in blocks.items() if own)
    Path("examples.txt").write_text(text, "utf-8")


def store_runs(config):
    options = bondner.LabelOptions(sources=["PER=people.txt", "LOC=places.txt"], candidates="shape")
    shared = {"reading": bondner.ReadOptions(), "guesser": bondner.GuesserOptions("off")}
    bondner.run("corpus.txt", "run", options, config, device="cpu", **shared)
    interrupt, clock = stopped_at(90)
    with interrupt, clock, suppress(KeyboardInterrupt):
        bondner.run("corpus.txt", "unfinished", options, config, device="cpu", **shared)
    bondner.distil("run", ["corpus.txt"] * 8, "small", encoder="run/model", layers=1, device="cpu")
    bondner.export_onnx("small", "onnx")
    shutil.rmtree("small")


def store_training_on_plain_labels(config):
    """`robust` marks doubts in plain BIO labels, and a checkpoint belongs to those marks."""
    odd = ["we O", "met O", "May B-PER", ". O", "", "we O", "met O", "Ada B-PER", "Quill O", ""]
    bondner.write_labels(toy.toy_sentences(60), "plain.conll")
    with open("plain.conll", "a", encoding="utf-8") as file:
        file.write("\n".join(odd).replace(" ", "\t"))
    whole = bondner.train("plain.conll", "whole", config, device="cpu")
    (whole / "model.safetensors").rename("plain.safetensors")
    shutil.rmtree(whole)
    interrupt, clock = stopped_at(60)
    with interrupt, clock, suppress(KeyboardInterrupt):
        bondner.train("plain.conll", "plain", config, device="cpu")


def store_answers():
    found = [("Zorbak", "band"), ("fried rice", "dish")]
    entities = [{"id": n, "text": text, "type": kind} for n in (0, 1) for text, kind in found]
    reply = {"choices": [{"message": {"content": json.dumps({"entities": entities})}}]}
    options = bondner.LabelOptions(types=bondner.TypeSet.load("band, dish"))
    with Server(lambda _: Reply(200, json.dumps(reply).encode())) as server:
        bondner.label(
            "bands.txt", "bands.jsonl", options, guesser=bondner.GuesserOptions(server.url)
        )
    Path("endpoint.txt").write_text(server.url)
    answers = AnswerCache()
    answers.ask(repr("some/model"), [("Oslo is a", ".")], lambda _: [b"\x00\x3c\x00\x40"], 1)
    answers.close()
    shutil.copy(Path(os.environ["BONDNER_CACHE_DIR"], "guesses.db"), ".")


def main():
    texts = {
        "config.toml": CONFIG,
        "patterns.toml": PATTERNS,
        "values.txt": VALUES,
        "bands.txt": BANDS,
        "people.txt": "\n".join(toy.PEOPLE) + "\n",
        "places.txt": "\n".join(toy.PLACES) + "\n",
        "corpus.txt": "".join(f"{sentence.text}\n" for sentence in toy.toy_sentences(60)),
    }
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")
    toy.save_encoder(Path("encoder"))
    config = bondner.TrainingConfig.load("config.toml")
    store_examples()
    store_runs(config)
    store_training_on_plain_labels(config)
    store_answers()
    options = bondner.LabelOptions(types=bondner.TypeSet.load("patterns.toml"))
    bondner.label("values.txt", "values.jsonl", options)
    decisions = Decisions(Path("mends.tsv"))
    decisions.decide(Decision("Oslo", "LOC", "Q585", "Oslo"))
    decisions.decide(Decision("Lima", "O", "", "Lima"))
    decisions.decide(Decision("Zorbak", "ORG", "", "Big Zorbak"))


if __name__ == "__main__":
    torch.set_num_threads(1)
    os.chdir(sys.argv[1])
    main()
