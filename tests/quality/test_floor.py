"""The real models and the shipped weights still label three unlike texts, and the demo's."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bondner

HERE = Path(__file__).parent
FLOORS = {"films": 0.78, "garden": 0.75, "tickets": 0.85}
ENTITY = re.compile(r"\[(.*?)\]\((\w+)\)")
LABELLING = """
import sys, bondner
for name in sys.argv[2:]:
    options = bondner.LabelOptions(types=bondner.TypeSet.load(f"{sys.argv[1]}/{name}.toml"), jobs=1)
    assert not bondner.label(f"{name}-gold.jsonl", f"{name}.jsonl", options).missing
for types in ("dish, ingredient, city", "city,"):
    options = bondner.LabelOptions(types=bondner.TypeSet.load(types), jobs=1)
    demo = bondner.label(f"{sys.argv[1]}/../../examples/kitchen.txt", "demo.jsonl", options)
    assert min(demo.spans.values()) >= 10, demo.spans
"""


def record(line):
    spans = []
    while found := ENTITY.search(line):
        spans.append(
            {"start": found.start(), "end": found.start() + len(found[1]), "label": found[2]}
        )
        line = line[: found.start()] + found[1] + line[found.end() :]
    return json.dumps({"text": line, "spans": spans})


@pytest.mark.models
def test_label_f1_is_above_its_floor(write):
    for name in FLOORS:
        lines = (HERE / f"{name}.txt").read_text("utf-8").splitlines()
        write(f"{name}-gold.jsonl", "\n".join(map(record, lines)))
    # The user's own caches make a second run quick.
    command = [sys.executable, "-c", LABELLING, HERE, *FLOORS]
    subprocess.run(command, env=json.loads(os.environ["USERS_ENVIRONMENT"]), check=True)
    scores = {name: bondner.evaluate(f"{name}-gold.jsonl", f"{name}.jsonl").f1 for name in FLOORS}
    assert all(scores[name] >= floor for name, floor in FLOORS.items()), scores
