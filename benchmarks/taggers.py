"""The taggers that `benchmarks.end_to_end` left: their scores, their card, and their students."""

import argparse
import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from pathlib import Path

import bondner
from benchmarks.common import WORK, publish, record, results
from benchmarks.tasks import TASKS
from bondner import Tagger

EDGES = (0.5, 0.8, 0.95, 0.99)


def scores(name: str, data: Path) -> None:
    task, found, right = TASKS[name], Counter[int](), Counter[int]()
    truth = list(bondner.read_labels(task.file(data, "dev")))[:1_000]
    for gold, tagged in zip(truth, Tagger.load(WORK / "runs" / name).tag(truth), strict=True):
        wanted = {(span.start, span.end, span.label) for span in gold.spans}
        for span in (span for span in tagged.spans if span.label not in task.unscored):
            found[place := bisect_right(EDGES, span.score)] += 1
            right[place] += (span.start, span.end, span.label) in wanted
    cells = [
        f"{100 * right[n] / max(1, found[n]):.0f}% of {found[n]:,}" for n in range(len(EDGES) + 1)
    ]
    record("scores", name, {"cells": cells})


def card(name: str, data: Path) -> None:
    """How many spans the card's recipe and `Tagger` have in common."""
    folder = WORK / "runs" / name / "model"
    (recipe,) = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.S)
    exec(recipe.replace("THIS_FOLDER", folder.as_posix()), names := {})
    lines = (data / "raw" / "computer.txt").read_text("utf-8").splitlines()
    found = enumerate(Tagger.load(folder).pipe(lines))
    ours = {(n, e.start, e.end, e.label) for n, own in found for e in own}
    piped = enumerate(map(names["tagger"], lines))
    theirs = {(n, e["start"], e["end"], e["entity_group"]) for n, own in piped for e in own}
    print(f"{name}: {len(ours & theirs):,} of {len(ours | theirs):,} spans agree")


def distil(name: str, data: Path) -> None:
    task, run = TASKS[name], WORK / "runs" / name
    corpus = [*task.corpus(data), *(data / "raw").glob(f"{task.dataset}.txt")]
    teacher = bondner.export_onnx(run, run / "int8", force=True)
    student = bondner.distil(teacher, corpus, run / "student", resume=True)
    fast, test = bondner.export_onnx(student, run / "fast", force=True), task.file(data, "test")
    figures = {"teacher": results("end_to_end")[name]["tagger"]["f1"]}
    record("distilled", name, figures | {"student": task.score_model(fast, test)["f1"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["scores", "card", "distil"])
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True)
    chosen = parser.parse_args()
    for task_name in chosen.tasks:
        globals()[chosen.what](task_name, chosen.data)
    bins = [f"{low} to {high}" for low, high in pairwise([0, *EDGES, 1])]
    rows = [[name, *own["cells"]] for name, own in results("scores").items()]
    publish("quality.md", "scores", ["Task", *bins], rows)
    rows = [[name, *own.values()] for name, own in results("distilled").items()]
    publish("speed.md", "distilled", ["Task", "Teacher's test F1", "Its int8 student's"], rows)
