"""Any sequence of commands, with hand edits between them, keeps every edit."""

import random
import shutil
from pathlib import Path

import pytest

from corpora import write_labels
from pipelines.reviewing.decisions import Decision, Decisions
from tests.support.toy import toy_sentences

NAMES = ["a.jsonl", "b.conll", "c.tsv", "d.html", "out/labels.jsonl", "out/report.html"]
NAMES += ["out/model/README.md", "out/model/config.json", "corpus/e.txt"]
QUICK = "--encoder encoder --max-steps 1 --device cpu"
LISTS = "--kb LOC=places.txt --guesser off --candidates shape"
COMMANDS = [
    f"label corpus {LISTS} -o FILE",
    "predict model corpus -o FILE",
    "convert gold.jsonl FILE",
    "sample gold.jsonl -n 3 -o FILE",
    "suggest --labels gold.jsonl -o FILE",
    "report gold.jsonl -o FILE",
    "gazetteer build FILE --from LOC=places.txt",
    f"run corpus {LISTS} {QUICK} -o out",
    f"run corpus {LISTS} {QUICK} -o out --seed 1",
    f"train gold.jsonl {QUICK} -o out/model",
    f"train gold.jsonl {QUICK} -o out --resume",
]


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_is_lost(bondner, write, encoder, model, seed):
    chance, edits, successes = random.Random(seed), [], 0
    write("corpus/text.txt", "\n".join(sentence.text for sentence in toy_sentences(20)))
    write("places.txt", "Oslo\nLima\n")
    write_labels(toy_sentences(20), "gold.jsonl")
    shutil.copytree(encoder, "encoder")
    shutil.copytree(model, "model")
    for step in range(50):
        path, mark = Path(chance.choice(NAMES)), f"Edit{step}x"
        if (action := chance.random()) < 0.7:
            command = chance.choice(COMMANDS).replace("FILE", str(path))
            successes += bondner(*command.split()).code == 0
        elif action < 0.8:
            path.unlink(missing_ok=True)
            edits = [edit for edit in edits if edit[0] != path]
        elif path.suffix == ".tsv" and not path.exists():
            Decisions(path).decide(Decision(mark, "LOC", "", mark))
            edits.append((path, mark))
        else:
            write(path, (path.read_bytes() if path.exists() else b"") + f"{mark}\tLOC\n".encode())
            edits.append((path, mark))
        assert [
            (path, mark) for path, mark in edits if mark.encode() not in path.read_bytes()
        ] == []
    assert successes >= 5
